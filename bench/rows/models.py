"""Each model's fit plus predict, in memory, at the settings of its peer. The check is held-out accuracy, or for a
clusterer the adjusted Rand index against the true groups."""

from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np
from learn_driver import Matrix, bare, time_task
from peers.models import Genetic, Hull, boosters
from row import Job, Row, Setting, as_good, calling, same
from sklearn import cluster, datasets, decomposition, ensemble, linear_model, metrics, naive_bayes, neighbors, svm, tree
from sklearn.preprocessing import StandardScaler
from timing import Timing

COLUMNS, CLUSTERS, TREES = 50, 4, 10
# The shape of a set of traces, at which some models are timed too.
WIDE = (1050, 10_000)


@dataclass(frozen=True)
class Case:
    task: object
    peers: dict[str, Any]
    # Time grows with the square of the rows, so it gets a tenth of them.
    quadratic: bool = False


def case(task: object, peer: object, quadratic: bool = False) -> Case:
    return Case(task, {"scikit-learn": peer}, quadratic)


def classifiers(threads: int) -> dict[str, Case]:
    def logistic(l1_ratio: float, solver: str) -> Case:
        peer = linear_model.LogisticRegression(l1_ratio=l1_ratio, solver=solver, max_iter=1000)
        return case(bare("logistic", l1_ratio=l1_ratio), peer, solver != "lbfgs")

    voters = [neighbors.KNeighborsClassifier(), svm.SVC(), naive_bayes.GaussianNB()]
    voting = ensemble.VotingClassifier([(str(voter), voter) for voter in voters])
    members = [bare(method)["classify"] for method in ["knn", "svm", "naive-bayes"]]
    kernels = {"rbf": "rbf", "polynomial": "poly", "sigmoid": "sigmoid"}
    search = {"population": 8, "generations": 4}
    forest = ensemble.RandomForestClassifier(TREES, n_jobs=threads, random_state=0)
    return {
        "knn": case(bare("knn"), neighbors.KNeighborsClassifier(n_jobs=threads)),
        **{
            f"svm-{ours}": case(bare("svm", kernel=ours), svm.SVC(kernel=theirs), True)
            for ours, theirs in kernels.items()
        },
        "svm-linear": case(bare("linear-svm"), svm.LinearSVC()),
        "naive-bayes": case(bare("naive-bayes"), naive_bayes.GaussianNB()),
        "logistic": logistic(0, "lbfgs"),
        "logistic-l1": logistic(1, "liblinear"),
        "logistic-elastic-net": logistic(0.5, "saga"),
        "decision-tree": case(bare("decision-tree"), tree.DecisionTreeClassifier(random_state=0)),
        "random-forest": case(bare("random-forest", trees=TREES), forest),
        "adaboost": case(bare("ada-boost", rounds=TREES // 2), ensemble.AdaBoostClassifier(n_estimators=TREES // 2)),
        "gradient-boosting": case(
            bare("gradient-boosting", rounds=3), ensemble.GradientBoostingClassifier(n_estimators=3)
        ),
        "regularised-boosting": Case(bare("regularised-boosting"), boosters(100, threads)),
        "voting": case(bare("voting", members=members), voting, True),
        "pca-hull": case(bare("pca-hull"), Hull()),
        "genetic-svm": case(bare("genetic-svm", **search), Genetic(**search), True),
    }


def others(columns: int) -> dict[str, Case]:
    def k_means(start: str) -> Case:
        task = {"k_means": {"clusters": CLUSTERS, "plus_plus": start != "random"}}
        return case(task, cluster.KMeans(CLUSTERS, init=start, n_init=10, random_state=0))

    gamma = 0.5 / columns
    spectral = cluster.SpectralClustering(CLUSTERS, gamma=gamma, eigen_solver="lobpcg", random_state=0)
    return {
        "scaling": case({"scale": "standard"}, StandardScaler()),
        "pca": case({"pca": 0.95}, decomposition.PCA(0.95)),
        "k-means": k_means("random"),
        "k-means++": k_means("k-means++"),
        "agnes": case(
            {"agnes": {"clusters": CLUSTERS, "linkage": "ward"}}, cluster.AgglomerativeClustering(CLUSTERS), True
        ),
        "spectral": case({"spectral": {"clusters": CLUSTERS, "gamma": gamma}}, spectral, True),
        "silhouettes": case("silhouettes", metrics.silhouette_samples, True),
    }


@lru_cache(8)
def simulate(rows: int, columns: int, tangled: bool, seed: int) -> tuple[Matrix, Matrix]:
    """Standardised rows: two tangled classes, or groups that overlap a little."""
    if tangled:
        values, labels = datasets.make_classification(
            rows, columns, n_informative=20, n_redundant=columns // 5, random_state=seed
        )
    else:
        spread = 1.5 * columns**0.5 if columns < 1000 else 40
        values, labels = datasets.make_blobs(rows, columns, centers=CLUSTERS, cluster_std=spread, random_state=seed)
    return np.ascontiguousarray(StandardScaler().fit_transform(values)), labels


def job(setting: Setting, name: str, wide: bool) -> Job:
    columns, known = WIDE[1] if wide else COLUMNS, classifiers(setting.threads)
    chosen, classifies, transforms = (known | others(columns))[name], name in known, name in ("scaling", "pca")
    count = WIDE[0] if wide else setting.pick(200, 1000) if chosen.quadratic else setting.pick(600, 10_000)
    tests = 450 if wide else count // 5
    values, labels = simulate(count + tests, columns, classifies, setting.seed)
    rows, truth, test_rows = values[:count], labels[:count], values[count:]

    def run(peer: Any) -> Any:
        if classifies:
            return peer.fit(rows, truth).predict(test_rows)
        if transforms:
            return peer.fit(rows).transform(test_rows)
        return peer(rows, truth) if callable(peer) else peer.fit_predict(rows)

    def check(ours: Timing, theirs: Timing) -> tuple[bool, str]:
        if transforms:
            # A component may point either way.
            return same(np.abs(ours.result["data"]), np.abs(theirs.result).ravel(), 1e-4)
        if name == "silhouettes":
            return same(ours.result, theirs.result, 1e-6)
        found = [ours.result[0] if classifies or name.startswith("k-means") else ours.result, theirs.result]
        if classifies:
            right = [float(np.mean(each == labels[count:])) for each in found]
            return as_good(right[0], right[1], min(tests, 1000))
        return as_good(metrics.adjusted_rand_score(truth, found[0]), metrics.adjusted_rand_score(truth, found[1]), 200)

    ours = partial(time_task, chosen.task, rows, truth, test_rows, threads=setting.threads, repeated=True)
    peers = {peer: calling(partial(run, model)) for peer, model in chosen.peers.items()}
    return Job(f"{count:,} x {columns:,}", ours, peers, check)


ROWS = [
    *(Row(f"model-{name}", partial(job, name=name, wide=False)) for name in classifiers(1) | others(1)),
    *(
        Row(f"wide-{name}", partial(job, name=name, wide=True), ["large"])
        for name in [
            "knn",
            "logistic",
            "svm-rbf",
            "naive-bayes",
            "random-forest",
            "k-means++",
            "spectral",
            "silhouettes",
        ]
    ),
]
