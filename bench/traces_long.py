"""The time and memory that `screen` takes on 100 traces of 10,000,000 samples. It writes 1 GB, and `screen` more."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from timing import LAOCOON


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--captures", type=int, default=2, help="half are golden")
    parser.add_argument("--traces", type=int, default=100, help="in all")
    parser.add_argument("--samples", type=int, default=10_000_000)
    options = parser.parse_args()
    random = np.random.default_rng(0)
    heights = random.uniform(30, 80, options.samples // 12 + 1)
    shape = np.outer(heights, np.sin(np.pi * np.arange(12) / 12) ** 4).ravel()[: options.samples].astype(np.int8)
    with tempfile.TemporaryDirectory() as folder:
        sides = [Path(folder) / "lot", Path(folder) / "golden"]
        for capture in range(options.captures):
            sides[capture % 2].mkdir(exist_ok=True)
            size = (options.traces // options.captures, options.samples)
            for trace in np.lib.format.open_memmap(sides[capture % 2] / f"chip{capture}.npy", "w+", "i1", size):
                trace[:] = shape + random.binomial(32, 0.5, options.samples).astype(np.int8)
        command: list[str | Path] = ["time", "--format=%e s, %M KiB", LAOCOON, "screen", sides[0], "--golden", sides[1]]
        subprocess.run(command, check=False)


if __name__ == "__main__":
    main()
