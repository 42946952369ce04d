"""`screen` on real traces of one clean device, cut into captures, with effects planted in some of them.

`python bench/traces_planted.py FOLDER` takes the folder `real-traces`, and prints every figure.
"""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from traces_detection import laocoon

Array = NDArray[np.float64]
Result = dict[str, Any]
SETS = {"aligned": "Tutorial_B5_data", "jittered": "jittertime_data", "long": "long.npy"}
# Each setting's lot and reference, in captures.
SETTINGS = {"peers": (10, 0), "golden": (4, 6), "one golden": (1, 1), "baseline": (1, 1)}


def load(folder: Path, name: str) -> Array:
    path = folder / SETS[name]
    traces: Array = np.load(path if path.is_file() else next(path.glob("traces/*traces.npy"))).astype(np.float64)
    return traces


def noise(traces: Array) -> float:
    """A sample's usual standard deviation between the traces as they were recorded."""
    return float(np.median(traces.std(0)))


class Trial:
    """One random cut of some traces into a lot and its reference."""

    def __init__(self, traces: Array, setting: str, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.flag = "--baseline" if setting == "baseline" else "--golden"
        lot, reference = SETTINGS[setting]
        captures = np.array_split(self.random.permutation(traces), lot + reference)
        self.lot, self.reference = captures[:lot], captures[lot:]

    def screen(self, first: Sequence[Array] = ()) -> Result:
        """With these captures in place of the lot's first."""
        with tempfile.TemporaryDirectory() as folder:
            arguments: list[object] = []
            for flag, captures in [("screen", [*first, *self.lot[len(first) :]]), (self.flag, self.reference)]:
                if captures:
                    side = Path(folder) / flag.strip("-")
                    side.mkdir()
                    arguments += [flag, side]
                    for number, capture in enumerate(captures):
                        np.save(side / f"{side.name}{number}.npy", capture.astype(np.float32))
            result: Result = json.loads(laocoon(*arguments, "--format", "json"))
            return result

    def window(self, samples: int, within: Sequence[int]) -> Array:
        """Ones over so many samples, at a random place."""
        places = np.arange(self.lot[0].shape[1])
        start = self.random.integers(within[0], max(within[1] - samples, within[0]) + 1)
        return ((start <= places) & (places < start + samples)).astype(np.float64)

    def tone(self, period: float, is_free: bool) -> Array:
        traces, samples = self.lot[0].shape
        phases = self.random.uniform(0, 2 * np.pi, (traces if is_free else 1, 1))
        return np.sin(2 * np.pi * np.arange(samples) / period + phases)

    def with_effect(self, effect: Result, within: Sequence[int]) -> Array:
        """The lot's first capture with one of a result's `smallest_effects`."""
        capture: Array = self.lot[0]
        size = float(effect["size"])
        window = self.window(effect["samples"], within)
        match effect["cue"]:
            case "mean":
                return capture + size * window
            case "line" | "tone":
                return capture + size * self.tone(1 / self.random.uniform(0.002, 0.5), effect["cue"] == "tone")
            case "spread":
                added = np.sqrt((size - 1) * np.average(capture.var(0, ddof=1), weights=window))
                return np.asarray(capture + added * window * self.random.standard_normal(capture.shape))
            case "burst":
                return capture + size * np.outer(self.random.permutation(len(capture)) < effect["traces"], window)
            case "gain":
                return np.asarray(capture.mean() + size * (capture - capture.mean()))
            case _:
                return np.asarray(capture + size)


def verdicts(result: Result) -> list[str]:
    return [chip["verdict"] for chip in result["chips"]]


def clean_splits(traces: Array, setting: str, trials: int) -> Counter[str]:
    return Counter(verdict for seed in range(trials) for verdict in verdicts(Trial(traces, setting, seed).screen()))


def pulse_in_some(traces: Array, infected: int, seed: int) -> list[str]:
    """The verdicts on ten peers, of which the first have a pulse of five times the noise over 20 samples."""
    trial = Trial(traces, "peers", seed)
    pulse = 5 * noise(traces) * trial.window(20, [traces.shape[1] // 5, 4 * traces.shape[1] // 5])
    return verdicts(trial.screen([capture + pulse for capture in trial.lot[:infected]]))


def promises(traces: Array, setting: str, trials: int) -> Iterator[tuple[str, bool]]:
    """For each effect that a clean cut calls visible: its cue, and whether it withheld `clear` once it was planted."""
    for seed in range(trials):
        trial = Trial(traces, setting, seed)
        clean = trial.screen()
        for effect in clean["smallest_effects"] if verdicts(clean)[0] == "clear" else []:
            planted = trial.screen([trial.with_effect(effect, clean["compared_samples"])])
            yield effect["cue"], verdicts(planted)[0] != "clear"


def tone_is_found(traces: Array, period: float, size: float) -> bool:
    trial = Trial(traces, "one golden", 0)
    return verdicts(trial.screen([trial.lot[0] + size * trial.tone(period, is_free=True)])) != ["clear"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--trials", type=int, default=20)
    options = parser.parse_args()
    for name in SETS:
        traces = load(options.folder, name)
        for setting in SETTINGS:
            print(name, setting, "clean:", dict(clean_splits(traces, setting, options.trials)))
            kept = Counter(promises(traces, setting, options.trials))
            cues = dict.fromkeys(cue for cue, _ in kept)
            shares = (f"{cue} {kept[cue, True]}/{kept[cue, True] + kept[cue, False]}" for cue in cues)
            print(name, setting, "promises kept:", ", ".join(shares), flush=True)
        cleared = [pulse_in_some(traces, infected, infected)[:infected].count("clear") for infected in range(1, 10)]
        print(name, "cleared with a pulse in 1 to 9 of 10:", cleared)
    long = load(options.folder, "long")
    for period in [2, 2.3, 3.5, 4, 7, 14, 50, 333, 2000]:
        print(f"long, a tone of the noise's size with period {period}:", tone_is_found(long, period, noise(long)))


if __name__ == "__main__":
    main()
