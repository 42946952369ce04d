"""Runs jobs in laocoon-learn's driver. The learning checks use it too."""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from timing import RELEASE

Matrix = NDArray[Any]


def bare(method: str, **settings: object) -> dict[str, object]:
    """The task of fitting a classifier without scaling or class weights, as scikit-learn does."""
    return {"classify": {"method": method, "scaling": "none", "class_weight": "none", **settings}}


def drive(
    task: object,
    rows: Matrix,
    labels: Matrix | None = None,
    test_rows: Matrix | None = None,
    seed: int = 0,
    patience: float = 0.0,
    threads: int = 2,
) -> tuple[Any, float]:
    """The result, and the fastest time of the repeats that fit in `patience` seconds."""
    with tempfile.TemporaryDirectory() as folder:
        job = {"task": task, "columns": rows.shape[1], "seed": seed, "patience": patience}
        job["labels"] = [] if labels is None else labels.tolist()
        for name, matrix in [("rows", rows), ("test_rows", test_rows)]:
            if matrix is not None:
                np.asarray(matrix, dtype="<f8").tofile(Path(folder, name))
                job[name] = str(Path(folder, name))
        done = subprocess.run(
            [RELEASE / "examples" / "learn_driver"],
            input=json.dumps(job),
            stdout=subprocess.PIPE,
            text=True,
            check=True,
            env={**os.environ, "RAYON_NUM_THREADS": str(threads)},
        )
    answer = json.loads(done.stdout)
    return answer["result"], answer["seconds"]


def as_array(stored: dict[str, Any]) -> Matrix:
    """A matrix as ndarray serialises it."""
    return np.reshape(stored["data"], stored["dim"])
