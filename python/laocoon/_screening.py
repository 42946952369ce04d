"""Verdicts on chips."""

from typing import Unpack

from ._classifiers import Classifier
from ._commands import documented, run
from ._data import Data, Path
from ._options import Cluster, Grid, Kind, Reading, ReadingTraces
from ._results import Model, Result, Screening


@documented("screen")
def screen(
    lot: Data,
    *,
    golden: Data | None = None,
    baseline: Data | None = None,
    false_alarm: float | None = None,
    model: Model | Path | Classifier | None = None,
    kind: Kind | None = None,
    grid: Grid | None = None,
    positions: Path | None = None,
    baseline_rows: int | str | None = None,
    drift: float | None = None,
    method: str | None = None,
    by_ring: bool = False,
    clusters: int | None = None,
    no_normalise: bool = False,
    cluster: Cluster = None,
    **options: Unpack[ReadingTraces],
) -> Screening:
    """Say which chips of a lot are suspect, and where to look.

    A bare array holds ring frequencies, a row for each chip. Give power or EM traces as `Traces`.
    """
    return Screening(run("screen", locals(), "lot", model="model", references=True))


@documented("harden screen")
def harden_screen(
    lot: Data | None = None,
    *,
    grid: Grid | None = None,
    false_alarm: float | None = None,
    **options: Unpack[Reading],
) -> Result:
    """Find the largest Trojans that the ring screen still calls clear, in these clean chips or in simulated ones."""
    return Result(run("harden screen", locals(), "lot"))
