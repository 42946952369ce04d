"""Verdicts on chips."""

from collections.abc import Mapping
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
    role: Mapping[str, str] | None = None,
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
    return Screening(run("screen", locals() | _roles(role), "lot", model="model", references=True))


@documented("reference")
def reference(
    golden: Data,
    *,
    output: Path | None = None,
    kind: Kind | None = None,
    role: Mapping[str, str] | None = None,
    **options: Unpack[ReadingTraces],
) -> Result:
    """Read golden chips once, into a file that `screen` takes as `golden`. A reference among them is extended."""
    return Result(run("reference", locals() | _roles(role), "golden"))


def _roles(roles: Mapping[str, str] | None) -> dict[str, list[str]]:
    return {"role": [f"{column}={role}" for column, role in (roles or {}).items()]}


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
