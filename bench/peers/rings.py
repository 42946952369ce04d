"""pandas and NumPy on ring readings. For `screen` they compute what it takes from each chip, and test nothing."""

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


def screen(path: Path, rows: int, columns: int) -> Matrix:
    around = neighbours(rows, columns)
    return np.array([features(readings, around) for readings in chips(path)])


def moments(path: Path, output: Path) -> Matrix:
    def of_chip(readings: Matrix) -> Matrix:
        means = readings.mean(0)
        centred = readings - means
        squares = centred * centred
        variance = squares.mean(0)
        shapes = [(squares * centred).mean(0) / variance**1.5, (squares * squares).mean(0) / variance**2 - 3]
        return np.column_stack([means, np.sqrt(variance), *shapes]).ravel()

    table = np.array([of_chip(readings) for readings in chips(path)])
    pd.DataFrame(table).to_csv(output)
    return table


def summary(path: Path) -> list[float]:
    table = pd.read_csv(path)
    values = table.select_dtypes("number").to_numpy()
    return [table["chip"].nunique(), len(table), values.min(), float(np.median(values)), values.max()]


def simulate(count: int, rings: int, readings: int, output: Path) -> None:
    """Chips, rings and noise under the alpha-power law; no fields, drift or Trojans."""
    random = np.random.default_rng(0)
    thresholds = 0.4 + 0.04 * random.standard_normal((count, 1, 1)) + 0.003 * random.standard_normal((count, 1, rings))
    speeds = 270 * (1.2 - thresholds) ** 1.3 * (1 + 3e-4 * random.standard_normal((count, readings, rings)))
    pd.DataFrame(speeds.reshape(-1, rings).round(3), np.repeat(np.arange(count), readings)).to_csv(output)
