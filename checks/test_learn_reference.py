"""laocoon-learn against scikit-learn, XGBoost and Qhull on the same inputs."""

import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import ConvexHull
from scipy.special import softmax
from sklearn import (
    cluster,
    datasets,
    decomposition,
    ensemble,
    linear_model,
    metrics,
    naive_bayes,
    neighbors,
    preprocessing,
    svm,
    tree,
)
from sklearn.utils.class_weight import compute_sample_weight
from xgboost import XGBClassifier

sys.path.append(str(Path(__file__).parent.parent / "bench"))
from learn_driver import as_array, bare, drive  # noqa: E402


def simulated(rows, columns, shares):
    values, labels = datasets.make_classification(
        rows, columns, n_informative=columns // 2, n_classes=len(shares), weights=shares, flip_y=0.05, random_state=1
    )
    return values, labels


def prepared(values, labels):
    """Standardised, shuffled and split. scikit-learn's trees round to single precision, so the values are."""
    order = np.random.default_rng(0).permutation(len(labels))
    values = preprocessing.scale(values[order]).astype(np.float32).astype(float)
    cut = len(labels) * 2 // 3
    return values[:cut], labels[order][:cut], values[cut:], labels[order][cut:]


SETS = {
    "cancer": prepared(*datasets.load_breast_cancer(return_X_y=True)),
    "wine": prepared(*datasets.load_wine(return_X_y=True)),
    "imbalanced": prepared(*simulated(3000, 12, [0.1, 0.9])),
    "four-classes": prepared(*simulated(2400, 10, [0.1, 0.2, 0.3, 0.4])),
}
every_set = pytest.mark.parametrize("name", SETS)
large_sets = pytest.mark.parametrize("name", ["imbalanced", "four-classes"])
both_weightings = pytest.mark.parametrize("weighting", ["none", "balanced"])


def both(name, weighting, peer, method, **settings):
    """Our predictions, scores and importances on the test rows; fits the peer, and returns those rows."""
    rows, labels, test, _ = SETS[name]
    weights = {"sample_weight": compute_sample_weight("balanced", labels)} if weighting == "balanced" else {}
    peer.fit(rows, labels, **weights)
    (predicted, scores, importance), _ = drive(bare(method, class_weight=weighting, **settings), rows, labels, test)
    return np.array(predicted), as_array(scores), importance, test


def decisions(scores):
    return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores


@every_set
@pytest.mark.parametrize(("k", "weighting"), [(1, "uniform"), (2, "uniform"), (15, "uniform"), (7, "distance")])
def test_knn(name, k, weighting):
    rows, labels, test, _ = SETS[name]
    peer = neighbors.KNeighborsClassifier(k, weights=weighting).fit(rows, labels)
    (predicted, scores, _), _ = drive(bare("knn", k=k, weighting=weighting), rows, labels, test)
    assert_allclose(as_array(scores), peer.predict_proba(test), atol=1e-9)
    assert_array_equal(predicted, peer.predict(test))


@every_set
@both_weightings
@pytest.mark.parametrize("kernel", ["linear", "polynomial", "rbf", "sigmoid"])
def test_svm(name, weighting, kernel):
    # The sigmoid kernel's problem has one optimum only while gamma is small.
    gamma = 0.003 if kernel == "sigmoid" else None
    peer = svm.SVC(kernel=kernel.replace("polynomial", "poly"), gamma=gamma or "scale", tol=1e-6, break_ties=True)
    predicted, scores, _, test = both(name, weighting, peer, "svm", kernel=kernel, gamma=gamma)
    # We stop, as LIBSVM does by default, at violations of 1e-3. A pair's vote may flip within that.
    close = np.abs(decisions(scores) - peer.decision_function(test)) < 0.02
    assert close.mean() > 0.995
    assert np.mean(predicted == peer.predict(test)) > 0.995


@every_set
@both_weightings
def test_linear_svm(name, weighting):
    # LIBLINEAR penalises the intercept, unless it is scaled up.
    peer = svm.LinearSVC(C=0.1, dual=False, intercept_scaling=100, tol=1e-10, max_iter=100_000)
    _, scores, _, test = both(name, weighting, peer, "linear-svm", c=0.1)
    assert_allclose(decisions(scores), peer.decision_function(test), atol=2e-3)


@every_set
@both_weightings
@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
def test_logistic(name, weighting, l1_ratio):
    solver = "saga" if l1_ratio else "newton-cholesky"
    peer = linear_model.LogisticRegression(
        C=0.1, l1_ratio=l1_ratio, solver=solver, tol=1e-8, max_iter=20_000, random_state=0
    )
    _, scores, _, test = both(name, weighting, peer, "logistic", c=0.1, l1_ratio=l1_ratio)
    assert_allclose(softmax(scores, axis=1), peer.predict_proba(test), atol=1e-3)


@pytest.mark.parametrize("classes", [2, 3])
def test_more_columns_than_rows(classes):
    rows, labels, test, _ = prepared(*simulated(150, 700, [1 / classes] * classes))

    def ours(method, **settings):
        return decisions(as_array(drive(bare(method, **settings), rows, labels, test)[0][1]))

    linear = svm.LinearSVC(C=0.01, dual=False, intercept_scaling=100, tol=1e-10, max_iter=100_000)
    assert_allclose(ours("linear-svm", c=0.01), linear.fit(rows, labels).decision_function(test), atol=5e-3)
    assert_allclose(ours("svm"), svm.SVC(tol=1e-6).fit(rows, labels).decision_function(test), atol=5e-3)
    assert_allclose(drive("silhouettes", rows, labels)[0], metrics.silhouette_samples(rows, labels), atol=1e-9)


@every_set
@both_weightings
def test_naive_bayes(name, weighting):
    peer = naive_bayes.GaussianNB()
    _, scores, _, test = both(name, weighting, peer, "naive-bayes")
    # Our smoothing is a share of the weighted variance, theirs of the unweighted.
    assert_allclose(scores, peer.predict_joint_log_proba(test), rtol=1e-6)


# Small leaves tie between columns, and each library settles ties by its own random numbers.
@large_sets
@both_weightings
def test_decision_tree(name, weighting):
    peer = tree.DecisionTreeClassifier(max_depth=4, min_samples_leaf=40, random_state=0)
    _, scores, importance, test = both(name, weighting, peer, "decision-tree", max_depth=4, min_leaf=40)
    assert_allclose(scores, peer.predict_proba(test), atol=1e-9)
    assert_allclose(importance, peer.feature_importances_, atol=1e-9)


@large_sets
@both_weightings
def test_adaboost(name, weighting):
    peer = ensemble.AdaBoostClassifier(random_state=0)
    predicted, scores, importance, test = both(name, weighting, peer, "ada-boost")
    assert_allclose(softmax(scores, axis=1), peer.predict_proba(test), atol=1e-9)
    assert_allclose(importance, peer.feature_importances_, atol=1e-9)
    assert_array_equal(predicted, peer.predict(test))


@large_sets
@both_weightings
def test_gradient_boosting(name, weighting):
    peer = ensemble.GradientBoostingClassifier(n_estimators=20, min_samples_leaf=40, random_state=0)
    _, scores, importance, test = both(name, weighting, peer, "gradient-boosting", rounds=20, min_leaf=40)
    assert_allclose(softmax(scores, axis=1), peer.predict_proba(test), atol=1e-9)
    assert_allclose(importance, peer.feature_importances_, atol=1e-9)


@large_sets
@pytest.mark.parametrize("alpha", [0, 2])
def test_regularised_boosting_is_xgboost_where_bins_lose_nothing(name, alpha):
    rows, labels = np.round(SETS[name][0] * 8), SETS[name][1]
    prior = np.bincount(labels) / len(labels)
    start = np.tile(np.log(prior / prior[0])[int(len(prior) == 2) :], (len(rows), 1)).squeeze()
    peer = XGBClassifier(n_estimators=10, max_depth=3, reg_alpha=alpha, min_child_weight=3, n_jobs=1)
    peer.fit(rows, labels, base_margin=start)
    task = bare("regularised-boosting", rounds=10, max_depth=3, alpha=alpha, min_child_weight=3)
    (_, scores, _), _ = drive(task, rows, labels)
    # XGBoost keeps its gradients in single precision.
    assert_allclose(softmax(as_array(scores), axis=1), peer.predict_proba(rows, base_margin=start), atol=1e-4)


@every_set
def test_hard_voting(name):
    peers = [neighbors.KNeighborsClassifier(), naive_bayes.GaussianNB()]
    peer = ensemble.VotingClassifier([(str(member), member) for member in peers])
    members = [bare(method)["classify"] for method in ["knn", "naive-bayes"]]
    predicted, _, _, test = both(name, "none", peer, "voting", members=members)
    assert_array_equal(predicted, peer.predict(test))


@every_set
@pytest.mark.parametrize("components", [2, 3, 4])
def test_pca_hull(name, components):
    rows, labels, test, _ = SETS[name]
    pca = decomposition.PCA(components, svd_solver="full").fit(rows)
    facets = ConvexHull(pca.transform(rows[labels == 0])).equations
    outside = (pca.transform(test) @ facets[:, :-1].T + facets[:, -1]).max(axis=1) > 0
    (predicted, _, _), _ = drive(bare("pca-hull", components=components), rows, labels, test)
    assert_array_equal(np.array(predicted) > 0, outside)


def assert_within_spread(ours, theirs, floor):
    """Means over seeds differ by less than two of the peer's standard deviations, or `floor`."""
    assert abs(np.mean(ours) - np.mean(theirs)) <= max(2 * np.std(theirs, ddof=1), floor), (ours, theirs)


@every_set
@both_weightings
@pytest.mark.parametrize("method", ["decision-tree", "random-forest"])
def test_randomised_classifiers(name, weighting, method):
    rows, labels, test, truth = SETS[name]
    weights = compute_sample_weight("balanced", labels) if weighting == "balanced" else None
    peer, settings = (
        (ensemble.RandomForestClassifier(30), {"trees": 30})
        if "forest" in method
        else (tree.DecisionTreeClassifier(), {})
    )
    task, seeds = bare(method, class_weight=weighting, **settings), range(8)
    ours = [np.mean(drive(task, rows, labels, test, seed)[0][0] == truth) for seed in seeds]
    theirs = [peer.set_params(random_state=seed).fit(rows, labels, weights).score(test, truth) for seed in seeds]
    assert_within_spread(ours, theirs, floor=1 / len(truth))


@pytest.mark.parametrize(
    ("scaling", "peer"), [("standard", preprocessing.StandardScaler()), ("min-max", preprocessing.MinMaxScaler())]
)
def test_scaling(scaling, peer):
    rows = np.c_[datasets.load_wine().data, np.full(178, 0.1)]
    found, _ = drive({"scale": scaling}, rows[:100], test_rows=rows[100:])
    assert_allclose(as_array(found), peer.fit(rows[:100]).transform(rows[100:]), atol=1e-10)


@pytest.mark.parametrize("shape", [(400, 20), (18, 624), (150, 3000)])
@pytest.mark.parametrize("keep", [0.95, 3])
def test_pca(shape, keep):
    rows = datasets.make_low_rank_matrix(shape[0] + 5, shape[1], random_state=0) + 100
    found, _ = drive({"pca": keep}, rows[5:], test_rows=rows[:5])
    assert_allclose(
        as_array(found), decomposition.PCA(keep, svd_solver="full").fit(rows[5:]).transform(rows[:5]), atol=1e-8
    )


@every_set
@pytest.mark.parametrize("linkage", ["ward", "average", "complete", "single"])
def test_agnes(name, linkage):
    rows = SETS[name][0]
    found, _ = drive({"agnes": {"clusters": 6, "linkage": linkage}}, rows)
    assert (
        metrics.adjusted_rand_score(found, cluster.AgglomerativeClustering(6, linkage=linkage).fit_predict(rows)) == 1
    )


@every_set
@pytest.mark.parametrize("start", ["random", "k-means++"])
def test_k_means(name, start):
    rows, task = SETS[name][0], {"k_means": {"clusters": 5, "plus_plus": start != "random"}}
    ours = [drive(task, rows, seed=seed)[0][1] for seed in range(6)]
    theirs = [cluster.KMeans(5, init=start, n_init=10, random_state=seed).fit(rows).inertia_ for seed in range(6)]
    assert_within_spread(ours, theirs, floor=1e-3 * np.mean(theirs))


@pytest.mark.parametrize(
    ("rows", "clusters", "gamma"),
    [
        (SETS["wine"][0], 3, 0.05),
        (SETS["cancer"][0], 2, 0.01),
        (datasets.make_moons(500, noise=0.06, random_state=0)[0], 2, 40),
    ],
    ids=["wine", "cancer", "moons"],
)
def test_spectral(rows, clusters, gamma):
    found, _ = drive({"spectral": {"clusters": clusters, "gamma": gamma}}, rows)
    expected = cluster.SpectralClustering(clusters, gamma=gamma, random_state=0).fit_predict(rows)
    assert metrics.adjusted_rand_score(found, expected) > 0.97


def test_self_organising_map_ends_near_k_means():
    """scikit-learn has no map. As its neighbourhood fades, a map becomes online k-means."""
    rows = SETS["wine"][0]
    expected = cluster.KMeans(3, n_init=10, random_state=0).fit_predict(rows)
    found = [drive({"som": {"clusters": 3}}, rows, seed=seed)[0] for seed in range(5)]
    assert np.mean([metrics.adjusted_rand_score(labels, expected) for labels in found]) > 0.9


@every_set
def test_silhouettes(name):
    rows, labels, _, _ = SETS[name]
    assert_allclose(drive("silhouettes", rows, labels)[0], metrics.silhouette_samples(rows, labels), atol=1e-9)


@pytest.mark.parametrize("classes", [2, 4])
def test_metrics(classes):
    random = np.random.default_rng(0)
    truth = random.integers(classes, size=500)
    scores = np.round(random.normal(size=(500, classes)) * 2) + 2 * np.eye(classes)[truth]
    predicted, margin = scores.argmax(axis=1), scores[:, 1:].max(axis=1) - scores[:, 0]
    sides = truth > 0, predicted > 0
    recall, specificity = metrics.recall_score(*sides), metrics.recall_score(*sides, pos_label=False)
    assert dict(drive("metrics", scores, truth)[0]) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(truth, predicted),
            "balanced_accuracy": metrics.balanced_accuracy_score(truth, predicted),
            "macro_f1": metrics.f1_score(truth, predicted, average="macro"),
            "precision": metrics.precision_score(*sides),
            "recall": recall,
            "specificity": specificity,
            "f1": metrics.f1_score(*sides),
            "fpr": 1 - specificity,
            "fnr": 1 - recall,
            "auc": metrics.roc_auc_score(truth > 0, margin),
            "average_precision": metrics.average_precision_score(truth > 0, margin),
        }
    )
