"""Fit plus predict, in memory, beside scikit-learn, XGBoost and LightGBM at equal settings and threads.

    python bench/learn.py [--size rings designs traces large] [--only NAME ...] [--threads 2]

The data is simulated, in the shapes of the papers' sets. Quality is held-out accuracy for a
classifier, and the adjusted Rand index against the true groups for a clusterer.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from learn_driver import Matrix, bare, drive
from lightgbm import LGBMClassifier
from scipy.spatial import ConvexHull
from sklearn import cluster, datasets, decomposition, ensemble, linear_model, metrics, naive_bayes, neighbors, svm, tree
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits
from xgboost import XGBClassifier

# Training rows, columns and test rows.
SIZES = {
    "rings": (600, 8, 200),
    "designs": (704, 11, 176),
    "traces": (1050, 10_000, 450),
    "large": (100_000, 50, 20_000),
}
QUADRATIC_ROWS = 10_000
PATIENCE = 0.4
CLUSTERS = 4


class HullPeer:
    """PCA from scikit-learn and the hull from Qhull."""

    def fit(self, rows: Matrix, labels: Matrix) -> "HullPeer":
        self.pca = decomposition.PCA(3).fit(rows)
        self.facets = ConvexHull(self.pca.transform(rows[labels == 0])).equations
        return self

    def predict(self, rows: Matrix) -> Any:
        return (self.pca.transform(rows) @ self.facets[:, :-1].T + self.facets[:, -1]).max(axis=1) > 0


class GeneticPeer:
    """The same genetic search around scikit-learn's SVM."""

    def __init__(self, threads: int, population: int, generations: int) -> None:
        self.threads, self.population, self.generations = threads, population, generations

    def fit(self, rows: Matrix, labels: Matrix) -> "GeneticPeer":
        random, columns = np.random.default_rng(0), rows.shape[1]
        known: dict[bytes, float] = {}

        def unfitness(genome: Matrix) -> tuple[float, int]:
            if genome.any() and genome.tobytes() not in known:
                sample = rows[:2000, genome], labels[:2000]
                scores = cross_val_score(svm.SVC(), *sample, cv=3, scoring="balanced_accuracy", n_jobs=self.threads)
                known[genome.tobytes()] = scores.mean()
            return -known.get(genome.tobytes(), 0.0), int(genome.sum())

        def child(ranked: list[Matrix]) -> Any:
            first, second = (ranked[random.integers(len(ranked), size=2).min()] for _ in range(2))
            return np.where(random.random(columns) < 0.5, first, second) ^ (random.random(columns) < 1 / columns)

        ranked = sorted([np.ones(columns, bool), *(random.random((self.population - 1, columns)) < 0.5)], key=unfitness)
        for _ in range(self.generations - 1):
            ranked = sorted([ranked[0], *(child(ranked) for _ in ranked[1:])], key=unfitness)
        self.kept = ranked[0]
        self.svm = svm.SVC().fit(rows[:, self.kept], labels)
        return self

    def predict(self, rows: Matrix) -> Any:
        return self.svm.predict(rows[:, self.kept])


@dataclass(frozen=True)
class Case:
    name: str
    task: object
    peers: dict[str, Any]
    quadratic: bool = False


def classifiers(threads: int, rounds: int) -> list[Case]:
    def case(name: str, task: object, peer: object, quadratic: bool = False) -> Case:
        return Case(name, task, {"scikit-learn": peer}, quadratic)

    def logistic(l1_ratio: float, solver: str) -> object:
        return linear_model.LogisticRegression(l1_ratio=l1_ratio, solver=solver, max_iter=1000)

    boosted: dict[str, Any] = {
        "n_estimators": rounds,
        "learning_rate": 0.3,
        "max_depth": 6,
        "reg_lambda": 1,
        "n_jobs": threads,
    }
    boosters = {
        "scikit-learn": ensemble.HistGradientBoostingClassifier(
            max_iter=rounds,
            learning_rate=0.3,
            max_depth=6,
            max_leaf_nodes=None,
            l2_regularization=1,
            early_stopping=False,
        ),
        "XGBoost": XGBClassifier(**boosted),
        "LightGBM": LGBMClassifier(**boosted, num_leaves=64, min_child_weight=1, min_child_samples=1, verbose=-1),
    }
    voters = [neighbors.KNeighborsClassifier(), svm.SVC(), naive_bayes.GaussianNB()]
    voting = ensemble.VotingClassifier([(str(voter), voter) for voter in voters])
    members = [bare(method)["classify"] for method in ["knn", "svm", "naive-bayes"]]
    kernels = {"rbf": "rbf", "polynomial": "poly", "sigmoid": "sigmoid", "linear": "linear"}
    search = {"population": 8, "generations": 4}
    return [
        case("knn", bare("knn"), neighbors.KNeighborsClassifier(n_jobs=threads)),
        *(
            case(f"svm-{ours}-kernel", bare("svm", kernel=ours), svm.SVC(kernel=theirs), True)
            for ours, theirs in kernels.items()
        ),
        case("svm-linear", bare("linear-svm"), svm.LinearSVC()),
        case("naive-bayes", bare("naive-bayes"), naive_bayes.GaussianNB()),
        case("logistic", bare("logistic"), logistic(0, "lbfgs")),
        case("logistic-l1", bare("logistic", l1_ratio=1), logistic(1, "liblinear")),
        case("logistic-elastic-net", bare("logistic", l1_ratio=0.5), logistic(0.5, "saga")),
        case("decision-tree", bare("decision-tree"), tree.DecisionTreeClassifier(random_state=0)),
        case(
            "random-forest",
            bare("random-forest", trees=rounds),
            ensemble.RandomForestClassifier(rounds, n_jobs=threads, random_state=0),
        ),
        case("adaboost", bare("ada-boost", rounds=rounds // 2), ensemble.AdaBoostClassifier(n_estimators=rounds // 2)),
        case(
            "gradient-boosting",
            bare("gradient-boosting", rounds=rounds),
            ensemble.GradientBoostingClassifier(n_estimators=rounds),
        ),
        Case("regularised-boosting", bare("regularised-boosting", rounds=rounds), boosters),
        case("voting", bare("voting", members=members), voting, True),
        Case("pca-hull", bare("pca-hull"), {"scikit-learn, Qhull": HullPeer()}),
        case("genetic-svm", bare("genetic-svm", **search), GeneticPeer(threads, **search), True),
    ]


def unsupervised(columns: int) -> list[Case]:
    def case(name: str, task: object, peer: object, quadratic: bool = False) -> Case:
        return Case(name, task, {"scikit-learn": peer}, quadratic)

    def k_means(name: str, start: str) -> Case:
        task = {"k_means": {"clusters": CLUSTERS, "plus_plus": start != "random"}}
        return case(name, task, cluster.KMeans(CLUSTERS, init=start, n_init=10, random_state=0))

    gamma = 0.5 / columns
    spectral = cluster.SpectralClustering(CLUSTERS, gamma=gamma, eigen_solver="lobpcg", random_state=0)
    return [
        case("scaling", {"scale": "standard"}, StandardScaler()),
        case("pca", {"pca": 0.95}, decomposition.PCA(0.95)),
        k_means("k-means", "random"),
        k_means("k-means++", "k-means++"),
        case(
            "agnes",
            {"agnes": {"clusters": CLUSTERS, "linkage": "ward"}},
            cluster.AgglomerativeClustering(CLUSTERS),
            True,
        ),
        case("spectral", {"spectral": {"clusters": CLUSTERS, "gamma": gamma}}, spectral, True),
        case("silhouettes", "silhouettes", metrics.silhouette_samples, True),
    ]


def fastest(work: Callable[[], Any]) -> tuple[Any, float]:
    begun, best = time.perf_counter(), float("inf")
    while True:
        start = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - start)
        if time.perf_counter() - begun >= PATIENCE:
            return result, best


def simulate(size: str, labelled: bool) -> tuple[Matrix, Matrix]:
    """Standardised rows: two tangled classes, or groups that overlap a little."""
    rows, columns, tests = SIZES[size]
    if labelled:
        informative = min(20, columns // 2)
        values, labels = datasets.make_classification(
            rows + tests, columns, n_informative=informative, n_redundant=columns // 5, random_state=0
        )
    else:
        spread = 2.5 * columns**0.5 if columns < 1000 else 100
        values, labels = datasets.make_blobs(
            rows + tests, columns, centers=CLUSTERS, cluster_std=spread / 1.5, random_state=0
        )
    return np.ascontiguousarray(StandardScaler().fit_transform(values)), labels


def compare(case: Case, size: str, values: Matrix, labels: Matrix, threads: int, with_peers: bool) -> None:
    count = min(SIZES[size][0], QUADRATIC_ROWS) if case.quadratic else SIZES[size][0]
    tests = SIZES[size][2] * count // SIZES[size][0]
    rows, truth, test_rows = values[:count], labels[:count], values[-tests:]
    classifies = isinstance(case.task, dict) and "classify" in case.task
    transforms = case.name in ("scaling", "pca")

    def run(peer: Any) -> Any:
        if classifies:
            return peer.fit(rows, truth).predict(test_rows)
        if transforms:
            return peer.fit(rows).transform(test_rows)
        return peer(rows, truth) if callable(peer) else peer.fit_predict(rows)

    def quality(found: Any) -> str:
        if transforms or case.name == "silhouettes":
            return "-"
        return f"{np.mean(found == labels[-tests:]) if classifies else metrics.adjusted_rand_score(truth, found):.3f}"

    result, ours = drive(case.task, rows, truth, test_rows, patience=PATIENCE, threads=threads)
    found = result[0] if classifies or case.name.startswith("k-means") else result
    start = f"| {case.name} | {count} x {rows.shape[1]} | {1000 * ours:.2f} | {quality(found)} |"
    if not with_peers:
        print(start, flush=True)
    for name, peer in case.peers.items() if with_peers else []:
        theirs, seconds = fastest(lambda peer=peer: run(peer))  # type: ignore[misc]
        print(f"{start} {name} | {1000 * seconds:.2f} | {quality(theirs)} | {seconds / ours:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--only", nargs="+", metavar="NAME", default=[])
    parser.add_argument("--skip", nargs="+", metavar="NAME", default=[])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=100, help="trees in an ensemble; AdaBoost gets half")
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print("| model | size | ms | quality | peer | its ms | its quality | ratio |\n" + "| --- " * 8 + "|")
    with threadpool_limits(options.threads):
        for size in options.size:
            for labelled, cases in [
                (True, classifiers(options.threads, options.rounds)),
                (False, unsupervised(SIZES[size][1])),
            ]:
                wanted = [
                    case
                    for case in cases
                    if case.name in (options.only or [case.name]) and case.name not in options.skip
                ]
                if wanted:
                    values, labels = simulate(size, labelled)
                for case in wanted:
                    compare(case, size, values, labels, options.threads, not options.no_peers)


if __name__ == "__main__":
    main()
