"""Power traces: screening, statistics and simulation."""

import json
from functools import partial
from pathlib import Path

import numpy as np
from peers import traces as peer
from row import Command, Job, Row, Setting, calling, same
from timing import Timing

SAMPLES = 5000


def simulation(setting: Setting, traces: int, output: Path) -> Command:
    return Command("simulate traces", [], {"traces": traces, "seed": setting.seed, "output": output})


def screen(setting: Setting) -> Job:
    traces = setting.pick(40, 400)
    folder = setting.file("captures", lambda path: simulation(setting, traces, path).run())
    ours = Command("screen", [folder / "lot.csv"], {"golden": folder / "golden.csv"})
    peers = {"SciPy": calling(lambda: peer.summaries(folder, setting.threads), len)}
    return Job(f"24 chips x {traces:,} x 1,000", ours, peers)


def screen_long(setting: Setting) -> Job:
    """One golden chip and one under test, as 8-bit codes."""
    samples, traces = setting.pick(10_000, 100_000), 50

    def write(folder: Path) -> None:
        folder.mkdir()
        random = np.random.default_rng(setting.seed)
        cycle = np.sin(np.pi * np.arange(12) / 12) ** 4
        shape = np.outer(random.uniform(30, 80, samples // 12 + 1), cycle).ravel()[:samples].astype(np.int8)
        for name in ["golden", "lot"]:
            np.save(folder / f"{name}.npy", shape + random.binomial(32, 0.5, (traces, samples)).astype(np.int8))

    folder = setting.file("long-captures", write)
    ours = Command("screen", [folder / "lot.npy"], {"golden": folder / "golden.npy"})
    peers = {"SciPy": calling(lambda: peer.summaries(folder, setting.threads), len)}
    return Job(f"2 chips x {traces} x {samples:,}", ours, peers)


def t_test(setting: Setting, order: int) -> Job:
    count, random = setting.pick(1000, 10_000), np.random.default_rng(setting.seed)
    labels = setting.file("labels.npy", lambda path: np.save(path, random.integers(0, 2, count, dtype="u2")))
    traces = setting.file("codes.npy", lambda path: np.save(path, random.integers(-512, 512, (count, SAMPLES), "i2")))
    both = setting.file("codes.npz", lambda path: np.savez(path, traces=np.load(traces, "r"), label=np.load(labels)))

    def check(ours: Timing, theirs: Timing) -> tuple[bool, str]:
        # SCALib's variances are over n, and ours over n - 1.
        return same(json.loads(ours.stdout)["t"], -theirs.result, 3 / count)

    peers = {"SCALib": calling(lambda: peer.t_test(traces, labels, order))}
    return Job(f"{count:,} x {SAMPLES:,}", Command("features", [both], {"statistics": order}), peers, check)


def simulate(setting: Setting) -> Job:
    traces = setting.pick(10, 100)
    return Job(f"24 chips x {traces:,} x 1,000", simulation(setting, traces, setting.folder / "simulated"))


ROWS = [
    Row("screen-traces", screen),
    Row("screen-long-traces", screen_long),
    Row("t-test-1", partial(t_test, order=1)),
    Row("t-test-3", partial(t_test, order=3)),
    Row("simulate-traces", simulate),
]
