"""How small a Trojan `screen` finds in simulated traces, beside a t-test and PCA with Mahalanobis distance.

Every method's threshold is set on the same clean chips, so all have the same false alarms.
"""

import argparse
import csv
import json
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from timing import LAOCOON

Array = NDArray[np.float64]
METHODS = ["screen", "t-test", "PCA", "normalised t-test", "normalised PCA"]
FALSE_ALARMS = 0.01


def laocoon(*arguments: object) -> str:
    result = subprocess.run([LAOCOON, *map(str, arguments)], capture_output=True, text=True, check=False)
    if result.returncode == 2:
        raise RuntimeError(result.stderr)
    return result.stdout


def chips(manifest: Path) -> Iterator[Array]:
    with manifest.open() as rows:
        for row in csv.DictReader(rows):
            yield np.load(manifest.parent / row["file"]).astype(np.float64)


class Baselines:
    """The two usual tests, fitted to the pooled golden traces: as they are, or each without its gain and offset."""

    def __init__(self, golden: Path, normalise: bool) -> None:
        self.normalise = normalise
        traces = self.prepare(np.concatenate(list(chips(golden))))
        self.mean, self.error = traces.mean(0), traces.var(0, ddof=1) / len(traces)
        variances, axes = np.linalg.eigh(np.cov(traces.T))
        kept = np.searchsorted(np.cumsum(variances[::-1]), 0.95 * variances.sum()) + 1
        self.whiten = axes[:, -kept:] / np.sqrt(variances[-kept:])

    def prepare(self, traces: Array) -> Array:
        return (traces - traces.mean(1, keepdims=True)) / traces.std(1, keepdims=True) if self.normalise else traces

    def scores(self, traces: Array) -> tuple[float, float]:
        traces = self.prepare(traces)
        gap = traces.mean(0) - self.mean
        t = gap / np.sqrt(traces.var(0, ddof=1) / len(traces) + self.error)
        return float(np.abs(t).max()), float(np.linalg.norm(gap @ self.whiten))


@dataclass
class Study:
    folder: Path
    bench: Sequence[object]
    golden: int
    clean: int
    infected: int
    seed: int = 0

    def __post_init__(self) -> None:
        self.simulate("clean", "--chips", self.clean, "--infected", 0, "--golden", self.golden)
        self.baselines = [Baselines(self.folder / "clean/golden.csv", normalise) for normalise in (False, True)]
        scores = self.scores("clean")
        self.thresholds = np.quantile(scores, 1 - FALSE_ALARMS, axis=0)
        self.flagged_clean = float((scores[:, 0] >= -np.log(FALSE_ALARMS)).mean())

    def simulate(self, name: str, *flags: object) -> None:
        laocoon("simulate", "traces", "-o", self.folder / name, "--seed", self.seed, *self.bench, *flags)

    def scores(self, name: str) -> Array:
        lot = self.folder / name / "lot.csv"
        result = json.loads(laocoon("screen", lot, "--golden", self.folder / "clean/golden.csv", "--format", "json"))
        ours = [-np.log(chip["p_value"]) for chip in result["chips"]]
        theirs = [[score for baseline in self.baselines for score in baseline.scores(one)] for one in chips(lot)]
        return np.column_stack([ours, theirs])

    def found(self, *trojan: object) -> Array:
        """Each method's share of the infected chips, then that of `screen` at its own stated rate."""
        self.simulate("infected", "--chips", self.infected, "--infected", self.infected, "--golden", 0, *trojan)
        scores = self.scores("infected")
        return np.append((scores > self.thresholds).mean(0), (scores[:, 0] >= -np.log(FALSE_ALARMS)).mean())


def size_found(sizes: Sequence[float], shares: Array) -> float:
    """The size at which half of the chips are found, interpolated on a log scale."""
    rising = np.maximum.accumulate(shares) + 1e-9 * np.arange(len(sizes))
    return float(np.exp(np.interp(0.5, rising, np.log(sizes), right=np.inf)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--traces", type=int, nargs="+", default=[40, 200, 1000])
    parser.add_argument("--activity", type=float, nargs="+", default=[1, 0.05])
    parser.add_argument("--sizes", type=float, nargs="+", default=[2.0**power for power in range(-5, 5)])
    parser.add_argument("--trojan", default="T1000")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--infected", type=int, default=20)
    parser.add_argument("--clean", type=int, default=300)
    options = parser.parse_args()
    print(f"Simulated {options.trojan}; % found by {' / '.join(METHODS[:3])} at {FALSE_ALARMS:.0%} false alarms")
    print(
        "| Traces | Activity |",
        " | ".join(f"{size:g}" for size in options.sizes),
        "|",
        " / ".join(METHODS),
        "| At 0.01 |",
    )
    for traces in options.traces:
        with tempfile.TemporaryDirectory() as folder:
            bench = ["--traces", traces, "--samples", 512]
            study = Study(Path(folder), bench, 20, options.clean, options.infected, options.seed)
            for activity in options.activity:
                trojan = ["--trojan", options.trojan, "--trojan-activity", activity]
                found = np.array([study.found(*trojan, "--trojan-size", size) for size in options.sizes])
                cells = [" / ".join(f"{100 * share:.0f}" for share in row[:3]) for row in found]
                *half, shipped = (f"{size_found(options.sizes, column):.2g}" for column in found.T)
                print(f"| {traces} | {activity:g} |", " | ".join(cells), "|", " / ".join(half), f"| {shipped} |")
            print(f"{traces} traces: `screen` flags {study.flagged_clean:.1%} of {study.clean} clean chips", flush=True)


if __name__ == "__main__":
    main()
