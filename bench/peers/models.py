"""Methods that scikit-learn lacks, put together from its parts."""

from typing import Any

import numpy as np
from learn_driver import Matrix
from lightgbm import LGBMClassifier
from numpy.typing import NDArray
from scipy.spatial import ConvexHull
from sklearn import decomposition, ensemble, svm
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from xgboost import XGBClassifier

AGENTS = 10


def boosters(rounds: int, threads: int) -> dict[str, Any]:
    """Three libraries at the settings of `regularised-boosting`."""
    shared: dict[str, Any] = {"learning_rate": 0.3, "max_depth": 6}
    boosted = {**shared, "n_estimators": rounds, "reg_lambda": 1, "n_jobs": threads}
    own = {"max_iter": rounds, "max_leaf_nodes": None, "l2_regularization": 1, "early_stopping": False}
    return {
        "scikit-learn": ensemble.HistGradientBoostingClassifier(**shared, **own),
        "XGBoost": XGBClassifier(**boosted),
        "LightGBM": LGBMClassifier(**boosted, num_leaves=64, min_child_weight=1, min_child_samples=1, verbose=-1),
    }


class Hull:
    """PCA from scikit-learn and the hull from Qhull."""

    def fit(self, rows: Matrix, labels: Matrix) -> "Hull":
        self.pca = decomposition.PCA(3).fit(rows)
        self.facets = ConvexHull(self.pca.transform(rows[labels == 0])).equations
        return self

    def predict(self, rows: Matrix) -> Any:
        return (self.pca.transform(rows) @ self.facets[:, :-1].T + self.facets[:, -1]).max(axis=1) > 0


class Genetic:
    """The same genetic search around scikit-learn's SVM."""

    def __init__(self, population: int, generations: int) -> None:
        self.population, self.generations = population, generations

    def fit(self, rows: Matrix, labels: Matrix) -> "Genetic":
        random, columns = np.random.default_rng(0), rows.shape[1]
        known: dict[bytes, float] = {}

        def unfitness(genome: Matrix) -> tuple[float, int]:
            if genome.any() and genome.tobytes() not in known:
                sample = rows[:2000, genome], labels[:2000]
                scores = cross_val_score(svm.SVC(), *sample, cv=3, scoring="balanced_accuracy")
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


def whale(traces: NDArray[np.float32], labels: NDArray[np.int64], iterations: int, seed: int) -> float:
    """The best fitness of a binary whale search around kNN."""
    traces = (traces - traces.mean(0)) / traces.std(0)
    random = np.random.default_rng(seed)
    train, test, train_labels, test_labels = train_test_split(
        traces, labels, test_size=0.3, stratify=labels, random_state=seed
    )

    def fitness(position: NDArray[np.float64]) -> float:
        kept = position > 0.5
        if not kept.any():
            return 1.0
        model = KNeighborsClassifier(5, algorithm="brute").fit(train[:, kept], train_labels)
        return float(0.99 * (1 - model.score(test[:, kept], test_labels)) + 0.01 * kept.mean())

    agents = random.random((AGENTS, traces.shape[1]))
    best_fitness, best = np.inf, agents[0]
    for iteration in range(iterations + 1):
        scores = [fitness(agent) for agent in agents]
        if min(scores) < best_fitness:
            best_fitness, best = min(scores), agents[np.argmin(scores)]
        moved = []
        for agent in agents:
            a, c, turn = random.uniform([-2, 0, -1], [2, 2, 1]) * [1 - iteration / iterations, 1, 1]
            prey = best if abs(a) < 1 else agents[random.integers(AGENTS)]
            spiral = np.abs(best - agent) * np.exp(turn) * np.cos(2 * np.pi * turn) + best
            moved.append(spiral if random.random() < 0.5 else prey - a * np.abs(c * prey - agent))
        agents = np.clip(moved, 0, 1)
    return best_fitness
