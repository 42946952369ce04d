"""Models of labelled tables and traces."""

from collections.abc import Sequence
from typing import Unpack

from . import _core
from ._classifiers import Classifier, is_classifier
from ._commands import documented, run
from ._data import Data, Path
from ._options import Cluster, Learning, Reading
from ._results import Evaluation, Model, Result


@documented("train")
def train(
    data: Data,
    *,
    model: str | Classifier | None = None,
    output: Path | None = None,
    select: str | None = None,
    no_validation: bool = False,
    stream: bool = False,
    weights: Path | None = None,
    checkpoint: Path | None = None,
    resume: bool = False,
    cluster: Cluster = None,
    **options: Unpack[Learning],
) -> Model:
    """Fit a model to labelled rows or traces, and test it on chips that it has not seen."""
    return Model(run("train", locals(), "data"))


def load_model(path: Path) -> Model:
    """Read a model file. That never runs code."""
    return Model(_core.Output.load_model(path))


@documented("predict")
def predict(
    model: Model | Path | Classifier,
    data: Data,
    *,
    channel: str | None = None,
    raw: str | None = None,
    trace_length: int | None = None,
    **options: Unpack[Reading],
) -> Result:
    """Label each row or trace with a trained model."""
    return Result(run("predict", locals(), "data", model="model"))


@documented("evaluate")
def evaluate(
    data: Data,
    *,
    model: str | Classifier | Sequence[str | Classifier] | None = None,
    folds: int | None = None,
    test_share: float | None = None,
    repeats: int | None = None,
    learning_curve: bool = False,
    predictions: Path | None = None,
    stream: bool = False,
    select: str | None = None,
    cluster: Cluster = None,
    **options: Unpack[Learning],
) -> Evaluation:
    """Measure how models do on chips that they were not trained on."""
    return Evaluation(run("evaluate", locals(), "data"))


@documented("select")
def select(
    data: Data,
    *,
    method: str | None = None,
    folds: int | None = None,
    no_validation: bool = False,
    stream: bool = False,
    output: Path | None = None,
    model: str | Classifier | None = None,
    **options: Unpack[Learning],
) -> Result:
    """Find the columns or trace samples that tell the labels apart. Their names are the result's `selected`.

    A classifier given as `model` also scores the subsets, unless there is an `evaluator`.
    """
    if is_classifier(model) and options.get("evaluator") is None:
        options["evaluator"] = model
    return Result(run("select", locals(), "data"))


@documented("augment")
def augment(
    data: Data,
    *,
    method: str | None = None,
    rows: int | None = None,
    steps: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    label: str | None = None,
    output: Path | None = None,
    checkpoint: Path | None = None,
    resume: bool = False,
    **options: Unpack[Reading],
) -> Result:
    """Make synthetic rows like those of a labelled table, with a GAN or SMOTE. `to_frame` gives them."""
    return Result(run("augment", locals(), "data"))


@documented("harden")
def harden(
    data: Data,
    *,
    model: str | Classifier | None = None,
    like: Model | Path | None = None,
    budget: float | None = None,
    select: str | None = None,
    output: Path | None = None,
    **options: Unpack[Learning],
) -> Result:
    """Attack a detector, retrain it on the attacks, and report before and after."""
    return Result(run("harden", locals(), "data", model="like"))
