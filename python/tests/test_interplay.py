"""scikit-learn's classifiers as models, held-out predictions, and figures."""

import pickle

import matplotlib
import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import laocoon
from laocoon.estimators import Selector, Svm, TracePreprocessor

matplotlib.use("agg")
RINGS = [f"ro{ring}" for ring in range(1, 7)]


def lot(chips, infected, seed):
    """Three readings a chip. The last chips are slower at `ro2`."""
    is_infected = np.repeat(np.arange(chips) >= chips - infected, 3)
    frame = pd.DataFrame(np.random.default_rng(seed).normal(200, 0.1, (3 * chips, 6)), columns=RINGS)
    frame["ro2"] -= is_infected
    names = np.repeat([f"c{seed}-{chip}" for chip in range(chips)], 3)
    return frame.assign(chip=names, label=np.where(is_infected, "bad", "clean"))


def scaled_logistic():
    return make_pipeline(StandardScaler(), LogisticRegression())


def test_held_out_predictions_are_those_of_a_refit(tmp_path):
    table = lot(20, 8, 0)
    table.loc[4, "label"] = ""
    result = laocoon.evaluate(table, model=[GaussianNB(), scaled_logistic(), "knn"], predictions=tmp_path / "p.csv")
    assert [model.model for model in result.models] == ["GaussianNB", "Pipeline", "knn"]
    predictions = result.predictions.query("model == 'Pipeline'")
    assert sorted(predictions.row) == [row for row in range(1, 61) if row != 5]
    for _, fold in predictions.groupby("split"):
        tested = table.iloc[fold.row - 1]
        assert list(tested.chip) == list(fold.chip)
        others = table[~table.chip.isin(fold.chip) & (table.label != "")]
        refit = scaled_logistic().fit(others[RINGS], others.label == "bad")
        np.testing.assert_allclose(fold.score, refit.decision_function(tested[RINGS]), atol=1e-6)
    np.testing.assert_allclose(pd.read_csv(tmp_path / "p.csv").score, result.predictions.score)
    assert pickle.loads(pickle.dumps(result)).predictions.equals(result.predictions)


def test_an_unseeded_classifier_repeats_and_takes_steps_before_it():
    def scores():
        forest = ExtraTreesClassifier(5)
        return laocoon.evaluate(lot(20, 8, 0), model=forest, set={"pca": 3}, class_weight={"bad": 2}).predictions.score

    assert scores().equals(scores())


def test_select_and_harden_take_a_classifier():
    table = lot(30, 12, 0)
    selection = laocoon.select(table, model=GaussianNB())
    assert "ro2" in selection.selected
    assert list(laocoon.predict(selection.to_model(), lot(2, 1, 1)).to_frame().predicted) == ["clean"] * 3 + ["bad"] * 3
    assert laocoon.harden(table, model=scaled_logistic()).before.true_positive_rate == 1


@pytest.mark.parametrize("how", ["trained here", "fitted to a frame", "fitted to an array"])
def test_screen_takes_a_classifier(how):
    table = lot(60, 20, 0)
    if how == "trained here":
        model = laocoon.train(table, model=scaled_logistic())
    else:
        model = scaled_logistic().fit(table[RINGS] if "frame" in how else table[RINGS].to_numpy(), table.label)
    result = laocoon.screen(lot(4, 1, 1).drop(columns="label"), golden=lot(60, 0, 2), model=model, false_alarm=0.02)
    assert result.suspects == ["c1-3"]


class Failing(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        raise RuntimeError("no luck")


def test_what_a_classifier_cannot_do_is_refused(tmp_path):
    table = lot(20, 8, 0)
    with pytest.raises(laocoon.Error, match="no luck"):
        laocoon.evaluate(table, model=Failing())
    with pytest.raises(laocoon.Error, match="not fitted"):
        laocoon.screen(table, model=GaussianNB())
    with pytest.raises(laocoon.Error, match="another library"):
        laocoon.train(table, model=GaussianNB(), output=tmp_path / "m")
    with pytest.raises(laocoon.Error, match="another library"):
        laocoon.train(table, model=GaussianNB()).save(tmp_path / "m")
    assert not (tmp_path / "m").exists()


def test_groups_reach_the_inner_splits_of_the_manuals_pipeline(monkeypatch):
    seen = []
    labelled = Svm._labelled

    def watched(self, X, y, groups):
        seen.append((type(self), len(X) == len(groups)))
        return labelled(self, X, y, groups)

    for estimator in (Selector, Svm):
        monkeypatch.setattr(estimator, "_labelled", watched)
    traces = np.random.default_rng(0).normal(size=(60, 32))
    pipeline = make_pipeline(TracePreprocessor(steps="align,spectrum"), Selector(method="mrmr"), Svm())
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(pipeline, {"svm__c": [1]}, cv=GroupKFold(), error_score="raise")
        search.fit(traces, np.arange(60) % 2, groups=np.arange(60) % 20)
    assert set(seen) == {(Selector, True), (Svm, True)}


def test_a_ring_screening_holds_and_plots_its_maps():
    result = laocoon.screen(lot(4, 1, 1).drop(columns="label"), golden=lot(60, 0, 2), grid=(2, 3))
    worst = result.die_maps.query("chip == 'c1-3'").nlargest(1, "value").iloc[0]
    assert (worst.ring, worst.x, worst.y, worst.unit) == ("ro2", 2, 1, "%")
    assert worst.value == pytest.approx(0.5, abs=0.15)
    assert result.difference_curves is None
    place = next(place for place, figure in enumerate(result.figures) if figure.kind == "heat-map")
    drawn = pickle.loads(pickle.dumps(result)).plot(place).axes[0].collections[0].get_array()
    assert drawn.max() == worst.value
    assert result.plot(0).axes[0].get_yticklabels()[0].get_text() == "1"


def test_a_trace_screening_holds_and_plots_its_curves():
    random = np.random.default_rng(0)

    def chips(count):
        return np.sin(np.arange(200) / 3) + random.normal(0, 0.1, (count, 30, 200))

    suspect = chips(2)
    suspect[1, :, 90:100] += 0.5
    result = laocoon.screen(laocoon.Traces(suspect), golden=laocoon.Traces(chips(24), chip=np.arange(24) + 10))
    peak = result.difference_curves.query("chip == '2'").nlargest(1, "difference").iloc[0]
    assert 90 <= peak["sample"] < 100
    assert peak.difference == pytest.approx(0.5, abs=0.15)
    assert len(result.plot().axes) >= len(result.figures) > 0
    with pytest.raises(laocoon.Error, match="no figure"):
        result.plot("none such")
