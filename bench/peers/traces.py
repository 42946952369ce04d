"""NumPy, SciPy and SCALib on traces."""

from pathlib import Path
from typing import Any

import numpy as np
from scalib.metrics import Ttest
from scipy import fft


def t_test(traces: Path, labels: Path, order: int) -> Any:
    test = Ttest(order)
    test.fit_u(np.load(traces, mmap_mode="r")[:], np.load(labels))
    return test.get_ttest()


def summaries(folder: Path, threads: int) -> Any:
    """What `screen` takes from each chip, in single precision: the mean, variance and spectrum of what is left of
    its aligned traces without the common shape. It looks for no bursts, and tests nothing."""
    files = sorted(folder.glob("*.npy"))
    shape = np.load(files[0]).mean(0)
    shape = (shape - shape.mean()).astype("f4")
    delayed = [np.roll(shape, lag) for lag in range(-3, 4)]
    basis = np.linalg.qr(np.column_stack([np.ones_like(shape), *delayed]))[0]
    template, found = fft.rfft(shape).conj(), []
    for file in files:
        traces = np.load(file).astype("f4", copy=False)
        lags = fft.irfft(fft.rfft(traces, workers=threads) * template, workers=threads).argmax(1)
        for lag in np.unique(lags[lags != 0]):
            traces[lags == lag] = np.roll(traces[lags == lag], -lag, 1)
        traces -= traces @ basis @ basis.T
        power = np.square(np.abs(fft.rfft(traces, workers=threads))).mean(0)
        found.append([traces.mean(0), traces.var(0), power])
    return found
