"""Runs jobs in laocoon-learn's driver. The learning checks use it too."""

import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from timing import PATIENCE, RELEASE, Timing, time_command

Matrix = NDArray[Any]
DRIVER = RELEASE / "examples" / "learn_driver"


def bare(method: str, **settings: object) -> dict[str, object]:
    """The task of fitting a classifier without scaling or class weights, as scikit-learn does."""
    return {"classify": {"method": method, "scaling": "none", "class_weight": "none", **settings}}


def time_task(
    task: object,
    rows: Matrix,
    labels: Matrix | None = None,
    test_rows: Matrix | None = None,
    seed: int = 0,
    threads: int = 2,
    repeated: bool = False,
) -> Timing:
    """The time leaves out reading the matrices, while the memory includes them."""
    with tempfile.TemporaryDirectory() as folder:
        job = {"task": task, "columns": rows.shape[1], "seed": seed, "patience": PATIENCE * repeated}
        job["labels"] = [] if labels is None else labels.tolist()
        for name, matrix in [("rows", rows), ("test_rows", test_rows)]:
            if matrix is not None:
                np.asarray(matrix, dtype="<f8").tofile(Path(folder, name))
                job[name] = str(Path(folder, name))
        run = time_command(["env", f"RAYON_NUM_THREADS={threads}", DRIVER], 1, stdin=json.dumps(job))
    answer = json.loads(run.stdout)
    return Timing(answer["seconds"], run.peak_mib, result=answer["result"])


def drive(*arguments: Any, **options: Any) -> tuple[Any, float]:
    """The result of `time_task`, and its seconds."""
    timing = time_task(*arguments, **options)
    return timing.result, timing.seconds


def as_array(stored: dict[str, Any]) -> Matrix:
    """A matrix as ndarray serialises it."""
    return np.reshape(stored["data"], stored["dim"])
