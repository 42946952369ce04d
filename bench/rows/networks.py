"""Networks, from a file to a file, beside PyTorch at the same batch size and number of steps."""

import importlib
import importlib.util
import json
from functools import partial
from typing import Any

import pandas as pd
from row import Command, Job, Peer, Row, Setting, as_good, calling
from timing import Timing

from rows.learning import COLUMNS, accuracy, read, tables, traces, training

# PyTorch is too large to ask of everyone.
torch: Any = importlib.util.find_spec("torch") and importlib.import_module("peers.networks")
# Traces, epochs, and the usual samples.
COURSES = {"mlp-attention": (1024, 8, 1000), "cnn-attention": (512, 3, 500)}


def with_torch(peer: Peer) -> dict[str, Peer]:
    return {"PyTorch": peer} if torch else {}


def job(setting: Setting, name: str, predicts: bool) -> Job:
    rows, epochs, usual = COURSES[name]
    samples = setting.pick(128, usual)
    path, test = traces(setting, rows, samples), traces(setting, rows, samples, 1)
    ours, stored = training(path, name, {"epochs": epochs, "patience": 0}), path.with_suffix(".pt")
    prediction = Command("predict", [ours.options["output"], test])
    fit = calling(lambda: torch.train(name, *read(path), epochs, stored))
    if not predicts:
        return Job(f"{rows:,} x {samples:,}, {epochs} epochs", ours, with_torch(fit))
    setting.file(path.with_suffix(f".{name}").name, lambda _: ours.run())
    setting.file(stored.name, lambda _: torch and fit())

    def check(found: Timing, theirs: Timing) -> tuple[bool, str]:
        # Two trainings differ by more than their tests do.
        return as_good(accuracy(json.loads(found.stdout)), theirs.result, 50)

    return Job(
        f"{rows:,} x {samples:,}", prediction, with_torch(calling(lambda: torch.accuracy(stored, *read(test)))), check
    )


def augment(setting: Setting) -> Job:
    steps, path, count, output = setting.pick(10, 50), tables(setting, 700)[0], 1296, setting.folder / "synthetic.csv"
    peer = calling(lambda: pd.DataFrame(torch.augment("wcgan", *read(path), steps, count)).to_csv(output))
    ours = Command("augment", [path], {"steps": steps, "rows": count, "output": output})
    return Job(f"700 x {COLUMNS}, {steps} steps", ours, with_torch(peer))


ROWS = [
    *(Row(f"train-{name}", partial(job, name=name, predicts=False)) for name in COURSES),
    *(Row(f"predict-{name}", partial(job, name=name, predicts=True)) for name in COURSES),
    Row("augment-wcgan", augment),
]
