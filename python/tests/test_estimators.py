import pickle

import numpy as np
import pytest
from sklearn import decomposition, preprocessing
from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

import laocoon
from laocoon import estimators
from laocoon.estimators import Clusterer, ColumnScaler, Pca, Selector, Svm, TracePreprocessor, _models

MODELS = [getattr(estimators, name)() for name in _models.__all__]
OTHERS = [
    ColumnScaler(),
    ColumnScaler(scaling="min-max"),
    Pca(),
    TracePreprocessor(),
    Selector(),
    Selector(method="mrmr"),
    Selector(method="whale"),
    *(Clusterer(method=name) for name in ("agnes", "k-means-plus-plus", "spectral", "som")),
]


@pytest.mark.parametrize("estimator", MODELS + OTHERS, ids=repr)
def test_check_estimator(estimator):
    results = check_estimator(estimator, on_skip=None, on_fail=None)
    failed = {result["check_name"]: str(result["exception"]) for result in results if result["status"] == "failed"}
    assert not failed
    assert sum(result["status"] == "passed" for result in results) >= 40


@pytest.fixture(scope="module")
def table():
    return make_classification(
        160, 12, n_informative=3, n_clusters_per_class=1, class_sep=2, shuffle=False, random_state=0
    )


def test_a_pipeline_is_tuned_in_worker_processes(table):
    pipeline = make_pipeline(ColumnScaler(), Selector(method="top-t"), Pca(), Svm())
    grid = {"selector__count": [1, 5], "svm__gamma": [None, 1e6]}
    search = GridSearchCV(pipeline, grid, cv=GroupKFold(4), n_jobs=2).fit(*table, groups=np.arange(160) % 16)
    assert search.best_params_["svm__gamma"] is None and search.best_score_ > 0.9
    assert np.array_equal(pickle.loads(pickle.dumps(search)).predict_proba(table[0]), search.predict_proba(table[0]))


def test_transforms_agree_with_scikit_learn_and_numpy(table):
    rows = table[0]
    np.testing.assert_allclose(ColumnScaler().fit_transform(rows), preprocessing.scale(rows), atol=1e-12)
    np.testing.assert_allclose(
        Pca(components=3).fit_transform(rows), decomposition.PCA(3).fit_transform(rows), atol=1e-5
    )
    spectra = TracePreprocessor(steps=["crop=2:10", "spectrum"]).fit_transform(rows)
    np.testing.assert_allclose(spectra, np.abs(np.fft.rfft(rows[:, 2:10])) / 8, atol=1e-12)


@pytest.mark.parametrize("estimator", [Svm(), Pca(), Selector(method="mrmr")], ids=repr)
def test_the_columns_of_a_frame_are_checked_by_name(estimator):
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


def test_a_bad_setting_has_the_command_lines_message(table):
    with pytest.raises(laocoon.Error, match="`c` must be a number above 0"):
        Svm(c=-1).fit(*table)
