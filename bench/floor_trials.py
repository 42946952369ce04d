"""Measures `screen` under a production floor's conditions. Every Trojan and temperature here is simulated.

Usage: python bench/floor_trials.py PROGRAM DATA_FOLDER [tester|shifts|temperature|mask|narrow|pairing]...
"""

import json
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.ensemble import IsolationForest

Matrix = NDArray[np.float64]
PROGRAM, DATA = sys.argv[1], Path(sys.argv[2])
# In standard deviations of each shifted test.
SIZES = np.array([0.5, 1, 1.5, 2, 3, 4, 6, 8, 12, 24])


def screen(lot: pd.DataFrame, *flags: object, **references: pd.DataFrame) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        words = [PROGRAM, "screen", f"{folder}/lot.csv", "--format=json", "--threads=1", *map(str, flags)]
        for name, table in {"lot": lot, **references}.items():
            table.to_csv(f"{folder}/{name}.csv", index=False, float_format="%.9g")
        words += [f"--{name}={folder}/{name}.csv" for name in references]
        return json.loads(subprocess.run(words, capture_output=True, check=False).stdout)


def shares(chips: list[Any]) -> str:
    return ", ".join(
        f"{np.mean([chip['verdict'] == verdict for chip in chips]):.1%} {verdict}"
        for verdict in ["suspect", "inconclusive", "clear"]
    )


def passing_dies() -> pd.DataFrame:
    """The tester's passing dies that have results, in the order of testing: `x`, `y`, and then the tests."""
    words = [PROGRAM, "inspect", str(DATA / "tester/wafer.stdf.gz"), "--format=csv"]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as child:
        assert child.stdout
        dies = pd.read_csv(child.stdout).drop_duplicates(["x", "y"], keep="last")
    tests = [name for name in dies.columns if name[0].isdigit()]
    return dies[dies["passed"] == "yes"].dropna(subset=tests, how="all")[["x", "y", *tests]].reset_index(drop=True)


def halves(order: NDArray[np.int64]) -> list[tuple[NDArray[np.int64], NDArray[np.int64]]]:
    first, second = np.array_split(order, 2)
    return [(first, second), (second, first)]


def tester() -> None:
    dies = passing_dies()
    splits = {
        "at random": [pair for seed in range(5) for pair in halves(np.random.default_rng(seed).permutation(len(dies)))],
        "of 40 dies each": [halves(np.random.default_rng(seed).permutation(len(dies))[:80])[0] for seed in range(10)],
        "by time": halves(np.arange(len(dies))),
        "left and right": halves(np.argsort(dies["x"].to_numpy(), kind="stable")),
    }
    for rate in [0.01, 0.05]:
        print(f"at {rate}, no reference: {shares(screen(dies, '--false-alarm', rate)['chips'])}")
    lots = [screen(dies.sample(40, random_state=seed)) for seed in range(10)]
    print(f"40 dies, no reference: {shares([chip for lot in lots for chip in lot['chips']])}")
    for name, pairs in splits.items():
        results = [screen(dies.iloc[lot], golden=dies.iloc[golden]) for golden, lot in pairs]
        lots = [result["lot"]["verdict"] for result in results]
        print(f"halves {name}: {shares([chip for result in results for chip in result['chips']])}; lots {lots}")


def peers_of(golden: Matrix) -> dict[str, Callable[[Matrix], Matrix]]:
    """The usual outlier methods, fitted to the golden dies. A missing result takes the median."""
    median = np.nanmedian(golden, 0)
    varies = np.nanstd(golden, 0) > 1e-9 * np.abs(median)

    def filled(dies: Matrix) -> Matrix:
        return np.where(np.isnan(dies), median, dies)[:, varies]

    clean = filled(golden)
    mean, deviation = clean.mean(0), clean.std(0)
    robust = np.subtract(*np.quantile(clean, [0.75, 0.25], axis=0)) / 1.35
    robust = np.where(robust > 0, robust, deviation)
    precision = np.linalg.pinv(np.cov(((clean - mean) / deviation).T), 1e-6, hermitian=True)
    forest = IsolationForest(random_state=0).fit(clean)

    def mahalanobis(dies: Matrix) -> Matrix:
        scores = (filled(dies) - mean) / deviation
        return np.asarray((scores @ precision * scores).sum(1))

    return {
        "part average, robust": lambda dies: np.abs((filled(dies) - median[varies]) / robust).max(1),
        "part average, plain": lambda dies: np.abs((filled(dies) - mean) / deviation).max(1),
        "Mahalanobis": mahalanobis,
        "isolation forest": lambda dies: -forest.score_samples(filled(dies)),
    }


def shifts() -> None:
    """The sizes that are found half of the time and nine times in ten, where 1% of untouched dies score as high."""
    dies = passing_dies()
    names = list(dies.columns[2:])
    values = dies[names].to_numpy()
    deviations = np.nanstd(values, 0)
    correlations = dies[names].corr(method="spearman").fillna(0).to_numpy()
    usable = np.flatnonzero(~np.isnan(values).any(0) & (dies[names].nunique() > 2))
    random = np.random.default_rng(17)

    def direction(kind: str) -> Matrix:
        signs = np.zeros(len(names))
        first = random.integers(len(usable) - 2)
        if kind == "three correlated tests":
            nearest = usable[np.argsort(-np.abs(correlations[usable[first], usable]))[:3]]
            signs[nearest] = np.sign(correlations[usable[first], nearest])
        elif kind == "three successive tests":
            signs[usable[first : first + 3]] = 1
        else:
            signs[[" Iq " in name for name in names]] = 1
        return np.asarray(signs * deviations)

    for kind in ["three correlated tests", "three successive tests", "the quiescent currents"]:
        scores: dict[str, list[Matrix]] = {}
        sizes = []
        for golden, lot in [pair for _ in range(3) for pair in halves(random.permutation(len(dies)))]:
            methods = peers_of(values[golden])
            for _ in range(2):
                # A fifth of the dies are shifted, a few by each size.
                size = np.where(random.random(len(lot)) < 0.2, random.choice(SIZES, len(lot)), 0)
                shifted = values[lot] + size[:, None] * np.array([direction(kind) for _ in lot])
                table = dies.iloc[lot].copy()
                table[names] = shifted
                chips = screen(table, golden=dies.iloc[golden])["chips"]
                sizes.append(size)
                scores.setdefault("laocoon", []).append(-np.array([chip["p_value"] for chip in chips]))
                for name, method in methods.items():
                    scores.setdefault(name, []).append(method(shifted))
        size = np.concatenate(sizes)
        for name, parts in scores.items():
            score = np.concatenate(parts)
            is_found = score > np.quantile(score[size == 0], 0.99)
            found = np.maximum.accumulate([is_found[size == each].mean() for each in SIZES])
            half, most = (np.interp(share, found, SIZES, right=np.inf) for share in [0.5, 0.9])
            print(f"{kind}, {name}: {half:.1f}, {most:.1f} standard deviations")


def clean_rings() -> Matrix:
    """Each chip's mean frequencies, on a 32 x 16 grid."""
    files = sorted((DATA / "rings-clean").iterdir())
    return np.array([pd.read_csv(file, header=None, usecols=range(100)).mean(axis=1) for file in files])


def ring_table(values: Matrix, **columns: Any) -> pd.DataFrame:
    table = pd.DataFrame(values, columns=[f"ro{ring + 1}" for ring in range(values.shape[1])])
    return table.assign(chip=np.arange(len(values)), **columns)


def dip(centre: int, depth: float) -> Matrix:
    rows, columns = np.divmod(np.arange(512), 16)
    return np.asarray(1 - depth * np.exp(-((rows - centre // 16) ** 2 + (columns - centre % 16) ** 2) / (2 * 1.5**2)))


def temperature() -> None:
    """Rings slow by 0.12% a degree, give or take a tenth by ring. Eight chips of a lot have a dip of 1.5%."""
    chips = clean_rings()
    random = np.random.default_rng(1)
    results: dict[str, list[Any]] = {}
    for _ in range(20):
        values = random.permutation(chips)
        values[:8] *= [dip(centre, 0.015) for centre in random.integers(512, size=8)]
        degrees = random.uniform(0, 85, len(values)).round(1)
        warmed = values * np.exp(np.outer(degrees - 25, random.normal(-0.0012, 0.00012, 512)))
        for name, table in {"25 C": ring_table(values), "0 to 85 C": ring_table(warmed, temp=degrees)}.items():
            results.setdefault(f"{name}, no reference", []).append(screen(table, "--grid=32x16"))
            results.setdefault(f"{name}, 48 golden", []).append(screen(table[:48], "--grid=32x16", golden=table[48:]))
    for name, lots in results.items():
        infected, clean = ([chip for lot in lots for chip in lot["chips"][part]] for part in [slice(8), slice(8, None)])
        print(f"{name}: infected {shares(infected)}; clean {shares(clean)}")


def mask() -> None:
    chips = clean_rings()
    random = np.random.default_rng(2)
    for depth in [0.005, 0]:
        suspect = placed = 0
        for centre in random.integers(512, size=30):
            values = random.permutation(chips)
            lot = screen(ring_table(values[:48] * dip(centre, depth)), "--grid=32x16", golden=ring_table(values[48:]))
            suspect += lot["lot"]["verdict"] == "suspect"
            for place in lot["lot"].get("locations", [])[:1]:
                placed += np.hypot(*np.subtract(divmod(place["index"], 16), divmod(centre, 16))) <= 2
        print(f"a patch of {depth:.1%} in all 48 chips: {suspect} of 30 lots suspect, {placed} placed within 2 rings")


def narrow() -> None:
    """32 chips of 8 rings. Half are slowed throughout, by graded amounts of up to 10 standard deviations."""
    random = np.random.default_rng(3)
    for spread in [0.005, 0.02, 0.05, 0.1]:
        clear = []
        for largest in [10, 0]:
            slowings = spread * largest * np.maximum(16 - np.arange(32), 0) / 16
            logs = random.normal(0, spread, (60, 32, 1)) - slowings[:, None] + random.normal(0, 0.002, (60, 32, 8))
            clear.append(np.mean([screen(ring_table(200 * np.exp(lot)))["lot"]["verdict"] == "clear" for lot in logs]))
        print(f"spread {spread:.1%}: {clear[0]:.0%} of 60 half-infected lots clear, {clear[1]:.0%} of 60 clean ones")


def pairing() -> None:
    """The baseline has other ids, so chips are paired by their rings."""
    random = np.random.default_rng(4)
    for count in [2000, 20_000]:
        values = 200 * np.exp(random.normal(0, 0.03, (count, 1)) + random.normal(0, 0.005, (count, 16)))
        earlier = ring_table(values * random.normal(1, 3e-4, values.shape)).assign(chip=np.arange(count) + count)
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        chips = screen(ring_table(values), baseline=earlier)["chips"]
        seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
        print(f"{count} chips: {seconds:.1f} s of CPU; {shares(chips)}")


if __name__ == "__main__":
    for trial in [tester, shifts, temperature, mask, narrow, pairing]:
        if trial.__name__ in sys.argv[3:] or not sys.argv[3:]:
            trial()
