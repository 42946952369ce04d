"""The learning commands, from a file to their result, beside scripts that read the same file."""

import json
import pickle
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from learn_driver import Matrix
from peers.models import boosters, whale
from row import Command, Job, Row, Setting, as_good, calling
from sklearn import datasets, ensemble, linear_model, neighbors
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from timing import Timing

COLUMNS, TEST_ROWS, TREES = 30, 1000, 20


def tables(setting: Setting, rows: int) -> tuple[Path, Path]:
    """A labelled CSV table of two tangled classes, and more rows like it."""

    def write(path: Path) -> None:
        values, labels = datasets.make_classification(
            rows + TEST_ROWS, COLUMNS, n_informative=12, random_state=setting.seed
        )
        table = pd.DataFrame(values.round(5)).add_prefix("x").assign(label=labels)
        table[:rows].to_csv(path, index=False)
        table[rows:].to_csv(path.with_suffix(".test.csv"), index=False)

    path = setting.file(f"table{rows}.csv", write)
    return path, path.with_suffix(".test.csv")


def traces(setting: Setting, rows: int, samples: int, draw: int = 0) -> Path:
    """Noise, with a ripple in one stretch of the traces of class 1."""

    def write(path: Path) -> None:
        random = np.random.default_rng([setting.seed, draw])
        labels, values = random.permutation(rows) % 2, random.standard_normal((rows, samples), dtype="f4")
        start, width = samples // 5, samples // 10
        values[:, start : start + width] += 9 / width**0.5 * labels[:, None] * np.sin(np.arange(width))
        np.savez(path, traces=values, label=labels)

    return setting.file(f"traces{rows}x{samples}-{draw}.npz", write)


def read(path: Path) -> tuple[Matrix, Matrix]:
    if path.suffix == ".npz":
        arrays = np.load(path)
        return arrays["traces"], arrays["label"]
    table = pd.read_csv(path)
    return table.drop(columns="label").to_numpy(), table["label"].to_numpy()


def accuracy(predictions: Any) -> float:
    return float(np.mean([row["predicted"] == row["label"] for row in predictions["rows"]]))


def models(name: str, threads: int) -> tuple[dict[str, object], dict[str, Any]]:
    """Our settings, and the peers at the same."""
    if name == "regularised-boosting":
        return {"rounds": 100}, boosters(100, threads)
    if name == "random-forest":
        return {"trees": TREES}, {"scikit-learn": ensemble.RandomForestClassifier(TREES, n_jobs=threads)}
    model = neighbors.KNeighborsClassifier() if name == "knn" else linear_model.LogisticRegression(max_iter=1000)
    return {}, {"scikit-learn": make_pipeline(StandardScaler(), model)}


def training(path: Path, name: str, settings: dict[str, object]) -> Command:
    options = {"model": name, "set": settings, "no_validation": True, "output": path.with_suffix(f".{name}")}
    return Command("train", [path], options)


def fit_and_save(model: Any, path: Path) -> Any:
    path.with_suffix(".pickle").write_bytes(pickle.dumps(model.fit(*read(path))))
    return model


def train(setting: Setting, name: str) -> Job:
    rows = setting.pick(500, 5000)
    (path, test), (settings, peers) = tables(setting, rows), models(name, setting.threads)
    ours = training(path, name, settings)

    def check(_: Timing, theirs: Timing) -> tuple[bool, str]:
        return as_good(accuracy(Command("predict", [ours.options["output"], test]).run()), theirs.result, TEST_ROWS)

    timed = {
        peer: calling(partial(fit_and_save, model, path), lambda fitted: fitted.score(*read(test)))
        for peer, model in peers.items()
    }
    return Job(f"{rows:,} x {COLUMNS}", ours, timed, check)


def train_default(setting: Setting) -> Job:
    rows = setting.pick(200, 1000)
    return Job(f"{rows:,} x {COLUMNS}", Command("train", [tables(setting, rows)[0]], {"output": "auto.model"}))


def predict(setting: Setting, name: str, on_traces: bool) -> Job:
    rows = setting.pick(500, 5000)
    known = traces(setting, 500, 1000, 1) if on_traces else tables(setting, rows)[1]
    path, (settings, peers) = (
        traces(setting, rows, 1000) if on_traces else tables(setting, rows)[0],
        models(name, setting.threads),
    )
    trained = training(known, name, settings)
    trained.run()
    calling(partial(fit_and_save, peers["scikit-learn"], known), lambda _: None)()

    def theirs() -> float:
        values, labels = read(path)
        scores = pickle.loads(known.with_suffix(".pickle").read_bytes()).predict_proba(values)[:, 1]
        pd.DataFrame({"label": labels, "predicted": scores > 0.5, "score": scores}).to_json(orient="records")
        return float(np.mean((scores > 0.5) == labels))

    def check(ours: Timing, peer: Timing) -> tuple[bool, str]:
        return as_good(accuracy(json.loads(ours.stdout)), peer.result, min(rows, TEST_ROWS))

    ours = Command("predict", [trained.options["output"], path])
    return Job(f"{rows:,} x {1000 if on_traces else COLUMNS:,}", ours, {"scikit-learn": calling(theirs)}, check)


def evaluate(setting: Setting, name: str, on_traces: bool) -> Job:
    rows = setting.pick(200, 1000) if on_traces else setting.pick(500, 5000)
    path = traces(setting, rows, 1000) if on_traces else tables(setting, rows)[0]
    settings, peers = models(name, setting.threads)

    def theirs() -> float:
        values, labels = read(path)
        folds = StratifiedKFold(5, shuffle=True, random_state=0)
        scores = cross_val_predict(peers["scikit-learn"], values, labels, cv=folds, method="predict_proba")
        return float(np.mean(scores.argmax(1) == labels))

    def check(ours: Timing, peer: Timing) -> tuple[bool, str]:
        return as_good(json.loads(ours.stdout)["models"][0]["metrics"]["accuracy"]["value"], peer.result, rows)

    ours = Command("evaluate", [path], {"model": name, "set": settings})
    return Job(f"{rows:,} x {1000 if on_traces else COLUMNS:,}", ours, {"scikit-learn": calling(theirs)}, check)


def select(setting: Setting) -> Job:
    rows, samples, iterations = 600, setting.pick(100, 1000), 5
    path = traces(setting, rows, samples)

    def check(ours: Timing, theirs: Timing) -> tuple[bool, str]:
        return as_good(1 - json.loads(ours.stdout)["convergence"][-1], 1 - theirs.result, int(0.3 * rows))

    ours = Command("select", [path], {"method": "whale", "iterations": iterations, "no_validation": True})
    peers = {"scikit-learn": calling(lambda: whale(*read(path), iterations, setting.seed))}
    return Job(f"{rows} x {samples:,}", ours, peers, check)


def harden(setting: Setting) -> Job:
    rows = setting.pick(200, 1000)
    return Job(f"{rows:,} x {COLUMNS}", Command("harden", [tables(setting, rows)[0]], {"model": "logistic"}))


ROWS = [
    Row("train-default", train_default),
    Row("train-forest", partial(train, name="random-forest")),
    Row("train-boosting", partial(train, name="regularised-boosting")),
    Row("predict-forest", partial(predict, name="random-forest", on_traces=False)),
    Row("predict-traces-logistic", partial(predict, name="logistic", on_traces=True)),
    Row("evaluate-logistic", partial(evaluate, name="logistic", on_traces=False)),
    Row("evaluate-traces-logistic", partial(evaluate, name="logistic", on_traces=True)),
    Row("evaluate-traces-knn", partial(evaluate, name="knn", on_traces=True)),
    Row("select-whale", select),
    Row("harden-logistic", harden),
]
