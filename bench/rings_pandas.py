"""The peer of `rings_speed.py`: pandas and NumPy compute what `laocoon screen` takes from each chip.

It stops at the features, and tests nothing. Usage: rings_pandas.py FILE_OR_FOLDER ROWS COLUMNS
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Matrix = NDArray[np.float64]


def chips(path: Path) -> Iterator[Matrix]:
    if path.is_dir():
        yield from (pd.read_csv(file).to_numpy() for file in sorted(path.iterdir()))
    else:
        table = pd.read_csv(path).drop(columns="label").set_index("chip")
        yield from (rows.to_numpy() for _, rows in table.groupby("chip", sort=False))


def neighbours(rows: int, columns: int) -> Matrix:
    places = np.indices((rows, columns)).reshape(2, -1).T
    nearest = np.argsort(((places[:, None] - places) ** 2).sum(2), kind="stable")[:, 1:5]
    matrix = np.zeros((len(places), len(places)))
    np.put_along_axis(matrix, nearest, 1.0, axis=1)
    return matrix


def features(readings: Matrix, around: Matrix) -> Matrix:
    means = readings.mean(0)
    moving = readings / means - 1
    common = moving.mean(1)
    noise = moving - common[:, None]
    jitter = noise.std(0)
    clipped = noise.clip(-2.5 * jitter, 2.5 * jitter)
    nearby = clipped @ around.T
    squares = (clipped**2).sum(0)
    memory = (clipped[1:] * clipped[:-1]).sum(0) / squares
    coupling = (clipped * nearby).sum(0) / np.sqrt(squares * (nearby**2).sum(0))
    unrest = np.sqrt(np.mean(np.diff(common) ** 2))
    return np.concatenate([np.log(means), np.log(jitter), np.arctanh(memory), np.arctanh(coupling), [np.log(unrest)]])


if __name__ == "__main__":
    grid = neighbours(int(sys.argv[2]), int(sys.argv[3]))
    print(np.array([features(readings, grid) for readings in chips(Path(sys.argv[1]))]).shape)
