"""The t-test beside SCALib's, each reading the same 100,000 x 5,000 int16 file; and memory on a large file."""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scalib.metrics import Ttest
from timing import LAOCOON, time_command

TRACES, SAMPLES = 100_000, 5000


def fastest(work: Callable[[], object]) -> float:
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def scalib(traces: NDArray[np.int16] | Path, labels: NDArray[np.uint16], order: int) -> None:
    test = Ttest(order)
    test.fit_u(np.load(traces, mmap_mode="r")[:] if isinstance(traces, Path) else traces, labels)
    test.get_ttest()


def speed(folder: Path) -> None:
    random = np.random.default_rng(0)
    traces = random.integers(-512, 512, (TRACES, SAMPLES), dtype=np.int16)
    labels = random.integers(0, 2, TRACES, dtype=np.uint16)
    np.savez(folder / "a.npz", traces=traces, label=labels)
    np.save(folder / "a.npy", traces)
    print("| Order | laocoon, whole command | SCALib, mapped file | SCALib, already in memory |")
    for order in [1, 2, 3]:
        ours = time_command([LAOCOON, "features", folder / "a.npz", f"--statistics={order}"]).seconds
        theirs = [fastest(partial(scalib, source, labels, order)) for source in (folder / "a.npy", traces)]
        print(f"| {order} | {ours:.3f} s |", " | ".join(f"{one:.3f} s ({one / ours:.1f}x)" for one in theirs), "|")


def memory(folder: Path, gigabytes: int) -> None:
    block = np.random.default_rng(0).integers(-512, 512, (10_000, SAMPLES), dtype=np.int16)
    with (folder / "large.npy").open("wb") as file:
        header = {"descr": "<i2", "fortran_order": False, "shape": (gigabytes * TRACES, SAMPLES)}
        np.lib.format.write_array_header_1_0(file, header)
        for _ in range(10 * gigabytes):
            block.tofile(file)
    run = time_command([LAOCOON, "features", folder / "large.npy", "--statistics=3"], repeats=1)
    print(f"{gigabytes} GB: {run.peak_mib:.0f} MiB at most")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", type=int, metavar="GB", help="write a file of this size, and measure memory")
    size = parser.parse_args().memory
    with tempfile.TemporaryDirectory() as scratch:
        memory(Path(scratch), size) if size else speed(Path(scratch))
