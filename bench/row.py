"""What a row of the benchmark is made of."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from timing import LAOCOON, Timing, patiently, time_call, time_command

SIZES = ["small", "usual", "large"]
# Any verdict is a result.
VERDICTS = (0, 1, 3)

Peer = Callable[[], Timing]
# From our timing and a peer's: whether their results agree, and how well.
Check = Callable[[Timing, Timing], tuple[bool, str]]


@dataclass(frozen=True)
class Setting:
    size: str
    seed: int
    threads: int
    # Shared by the rows of one size.
    folder: Path
    # In place of generated netlists.
    design: Path | None = None

    def pick(self, small: int, usual: int) -> int:
        return {"small": small, "usual": usual, "large": 10 * usual}[self.size]

    def file(self, name: str, write: Callable[[Path], object]) -> Path:
        """An input, written the first time that it is asked for."""
        path = self.folder / name
        if not path.exists():
            write(path)
        return path


@dataclass(frozen=True)
class Command:
    """One job, spelled for the command line and for Python."""

    name: str
    inputs: Sequence[object] = ()
    options: Mapping[str, object] = field(default_factory=dict)
    in_python: bool = True

    def words(self) -> list[object]:
        inputs = [word for each in self.inputs for word in (each if isinstance(each, list) else [each])]
        words: list[object] = [LAOCOON, *self.name.split(), *inputs, "--format=json"]
        for name, value in self.options.items():
            flag = "--" + name.replace("_", "-")
            if isinstance(value, dict):
                words += [f"{flag}={key}={item}" for key, item in value.items()]
            elif isinstance(value, list):
                words += [f"{flag}={item}" for item in value]
            else:
                words.append(flag if value is True else f"{flag}={value}")
        return words

    def run(self) -> Any:
        return json.loads(time_command(self.words(), 1, VERDICTS).stdout)

    def time(self) -> Timing:
        return patiently(lambda: time_command(self.words(), 1, VERDICTS))

    def time_in(self, package: Any) -> Timing:
        options = dict(self.options)
        order = [options.pop("statistics")] if "statistics" in options else []
        function = getattr(package, "statistics" if order else self.name.replace(" ", "_"))
        # A result works some figures out only when it is shown.
        return time_call(lambda: str(function(*self.inputs, *order, **options)))


@dataclass(frozen=True)
class Job:
    shape: str
    # A command, or work that has none of its own and is timed in a driver.
    ours: Command | Callable[[], Timing]
    peers: Mapping[str, Peer] = field(default_factory=dict)
    check: Check | None = None


@dataclass(frozen=True)
class Row:
    name: str
    job: Callable[[Setting], Job]
    sizes: Sequence[str] = tuple(SIZES)
    # Run only when named.
    optional: bool = False


def calling(work: Callable[[], Any], digest: Callable[[Any], Any] = lambda found: found) -> Peer:
    return lambda: time_call(work, digest)


def same(ours: Any, theirs: Any, tolerance: float) -> tuple[bool, str]:
    """Whether two arrays agree to within a share of their largest value."""
    ours, theirs = np.asarray(ours, float), np.asarray(theirs, float)
    if ours.shape != theirs.shape:
        return False, f"shapes {ours.shape} and {theirs.shape}"
    gap = float(np.abs(ours - theirs).max() / np.abs(theirs).max())
    return gap <= tolerance, f"same to {gap:.0e}" if gap else "same"


def as_good(ours: float, theirs: float, trials: int) -> tuple[bool, str]:
    """Whether our share right of so many is within three standard errors of the peer's, or above it."""
    return ours >= theirs - 3 * (2 * max(theirs * (1 - theirs), 0.02) / trials) ** 0.5, f"{ours:.3f} / {theirs:.3f}"
