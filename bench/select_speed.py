"""Whale selection on 1,500 x 10,000 traces, beside the same search over scikit-learn's kNN.

A search's time depends on how soon its subsets shrink, which is chance, so both are run with several seeds.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from timing import LAOCOON, time_command

AGENTS, ITERATIONS = 10, 100


def whale(traces: NDArray[np.float32], labels: NDArray[np.int64], seed: int) -> float:
    """The best fitness."""
    random = np.random.default_rng(seed)
    train, test, train_labels, test_labels = train_test_split(
        traces, labels, test_size=0.3, stratify=labels, random_state=seed
    )

    def fitness(position: NDArray[np.float64]) -> float:
        kept = position > 0.5
        if not kept.any():
            return 1.0
        model = KNeighborsClassifier(5, algorithm="brute").fit(train[:, kept], train_labels)
        return float(0.99 * (1 - model.score(test[:, kept], test_labels)) + 0.01 * kept.mean())

    agents = random.random((AGENTS, traces.shape[1]))
    best_fitness, best = np.inf, agents[0]
    for iteration in range(ITERATIONS + 1):
        scores = [fitness(agent) for agent in agents]
        if min(scores) < best_fitness:
            best_fitness, best = min(scores), agents[np.argmin(scores)]
        moved = []
        for agent in agents:
            a, c, turn = random.uniform([-2, 0, -1], [2, 2, 1]) * [1 - iteration / ITERATIONS, 1, 1]
            prey = best if abs(a) < 1 else agents[random.integers(AGENTS)]
            spiral = np.abs(best - agent) * np.exp(turn) * np.cos(2 * np.pi * turn) + best
            moved.append(spiral if random.random() < 0.5 else prey - a * np.abs(c * prey - agent))
        agents = np.clip(moved, 0, 1)
    return best_fitness


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    seeds = range(parser.parse_args().seeds)
    random = np.random.default_rng(0)
    labels = np.arange(1500) % 2
    traces = random.standard_normal((1500, 10_000), dtype=np.float32)
    traces[labels == 1, ::200] += 2
    # As `select` does for kNN.
    traces = (traces - traces.mean(0)) / traces.std(0)
    totals = np.zeros(2)
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder) / "a.npz", traces=traces, label=labels)
        for seed in seeds:
            flags = ["--method", "whale", "--no-validation", "--seed", seed, "--format", "json"]
            ours = time_command([LAOCOON, "select", Path(folder) / "a.npz", *flags], repeats=1)
            start = time.perf_counter()
            theirs = whale(traces, labels, seed)
            seconds = time.perf_counter() - start
            totals += [ours.seconds, seconds]
            fitness = json.loads(ours.stdout)["convergence"][-1]
            print(f"seed {seed}: laocoon {ours.seconds:.1f} s, fitness {fitness:.3f}", end="; ")
            print(f"scikit-learn {seconds:.1f} s, fitness {theirs:.3f}", flush=True)
    print(f"{totals[1] / totals[0]:.1f}x")


if __name__ == "__main__":
    main()
