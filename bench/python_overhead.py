"""What Python costs: against the Rust core on large arrays, and against scikit-learn on a table of 100 rows.

Needs the package installed, and `cargo build --release --workspace --examples`.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import decomposition, ensemble, linear_model, naive_bayes, neighbors, preprocessing, svm, tree
from sklearn.datasets import make_classification
from timing import RELEASE

import laocoon
from laocoon import estimators

Job = Callable[[], object]


def seconds(job: Job) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def settled(job: Job, repeats: int) -> float:
    """The median time, once the threads that scikit-learn leaves spinning have gone to sleep."""
    time.sleep(0.2)
    return median(seconds(job) for _ in range(repeats))


def fit_and_apply(estimator: Any, rows: Any, labels: Any) -> object:
    estimator.fit(rows, labels)
    return estimator.predict(rows) if hasattr(estimator, "predict") else estimator.transform(rows)


def large_jobs() -> Iterator[tuple[str, NDArray[Any], int, Job]]:
    """Each job's name in the Rust driver, its matrix, the matrix's equal parts, and the same job in Python."""
    simulated = laocoon.simulate_traces(chips=8, golden=0, traces=500, samples=2000, seed=9).lot.values
    chips = (100 * simulated).astype(np.int16).reshape(8, 500, 2000)
    some, many = np.tile(chips, (1, 3, 1)), np.tile(chips, (2, 8, 1)).reshape(2, -1, 2000)
    yield "statistics", many, 2, lambda: laocoon.statistics(laocoon.Traces(many))
    yield "screen-traces", some, 8, lambda: laocoon.screen(laocoon.Traces(some))
    readings = laocoon.simulate_rings(chips=500, grid=(16, 16), readings=100, seed=9).to_frame().filter(like="ro")
    lot = np.ascontiguousarray(readings).reshape(500, 100, 256)
    yield "screen-rings", lot, 500, lambda: laocoon.screen(lot)
    labels = np.arange(200_000) // 100_000
    rows = np.random.default_rng(9).normal(size=(200_000, 100)) * np.geomspace(3, 1, 100) + 0.2 * labels[:, None]
    yield "pca", rows, 2, partial(fit_and_apply, estimators.Pca(components=10), rows, labels)
    for model in (estimators.NaiveBayes(), estimators.Logistic()):
        yield model._NAME, rows, 2, partial(fit_and_apply, model, rows, labels)
    few = np.ascontiguousarray(rows[::10, :20])
    yield "random-forest", few, 2, partial(fit_and_apply, estimators.RandomForest(), few, labels[::10])


def against_the_core(repeats: int) -> None:
    print("| Job | Array | Rust core | Python | Ratio |\n| --- | --- | --- | --- | --- |")
    for name, array, parts, job in large_jobs():
        with tempfile.TemporaryDirectory() as folder:
            np.save(file := Path(folder, "matrix.npy"), array.reshape(-1, array.shape[-1]))
            command = [str(RELEASE / "examples/time_core"), name, str(file), str(parts)]
            with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as driver:
                assert driver.stdin and driver.stdout
                pairs: list[tuple[float, float]] = []
                # The shortest jobs vary the most, and get the most runs.
                while len(pairs) <= repeats or sum(core for core, _ in pairs) < 1.5:
                    print(file=driver.stdin, flush=True)
                    pairs.append((float(driver.stdout.readline()), seconds(job)))
        core, python = (median(times) for times in zip(*pairs[1:], strict=True))
        shape = f"{' x '.join(map(str, array.shape))} {array.dtype}"
        print(f"| {name} | {shape} | {1e3 * core:.0f} ms | {1e3 * python:.0f} ms | {python / core:.2f} |", flush=True)


def against_scikit_learn(repeats: int) -> None:
    rows, labels = make_classification(100, 16, random_state=9)
    pairs = [
        (estimators.ColumnScaler(), preprocessing.StandardScaler()),
        (estimators.Pca(), decomposition.PCA(0.95)),
        (estimators.NaiveBayes(), naive_bayes.GaussianNB()),
        (estimators.Knn(), neighbors.KNeighborsClassifier()),
        (estimators.Logistic(), linear_model.LogisticRegression()),
        (estimators.Svm(), svm.SVC()),
        (estimators.SvmLinear(), svm.LinearSVC()),
        (estimators.DecisionTree(), tree.DecisionTreeClassifier()),
        (estimators.RandomForest(), ensemble.RandomForestClassifier()),
        (estimators.Adaboost(), ensemble.AdaBoostClassifier()),
        (estimators.GradientBoosting(), ensemble.GradientBoostingClassifier()),
    ]
    print("| Estimator | laocoon | scikit-learn | Speed-up | On a data frame |\n| --- | --- | --- | --- | --- |")
    for pair in pairs:
        found = []
        for table in (rows, pd.DataFrame(rows).add_prefix("ro")):
            found.append([settled(partial(fit_and_apply, it, table, labels), repeats) for it in pair])
        (ours, theirs), (ours_framed, theirs_framed) = found
        times = f"{1e3 * ours:.2f} ms | {1e3 * theirs:.2f} ms"
        print(f"| {type(pair[0]).__name__} | {times} | {theirs / ours:.1f}x | {theirs_framed / ours_framed:.1f}x |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["large", "small"])
    only = parser.parse_args().only
    if only != "small":
        against_the_core(repeats=7)
    if only != "large":
        against_scikit_learn(repeats=25)
