"""Readers, features and statistics."""

import warnings
from collections.abc import Mapping
from typing import Any, Literal, Unpack

import pandas as pd

from . import _core
from ._commands import documented, run
from ._data import Data, Path, Traces, traces_of
from ._options import Cluster, Reading, ReadingAnything, ReadingTraces
from ._results import Result


@documented("inspect")
def inspect(data: Data, **options: Unpack[ReadingAnything]) -> Result:
    """Show what is read from tables, traces, a netlist, cell libraries or synthesis reports."""
    return Result(run("inspect", locals(), "data"))


@documented("inspect")
def read_table(data: Data, **options: Unpack[Reading]) -> pd.DataFrame:
    """Read CSV, TSV or XLSX tables, a folder or a manifest, as every command does: a row for each reading."""
    result = Result(run("inspect", {"data": data, "kind": "rings", "options": options}, "data"))
    if result._made_rows is None:
        raise _core.Error("these are designs, not tables; `inspect` and `features` read them")
    _warn(result.to_dict())
    return result._made_rows


@documented("features")
def read_traces(data: Data, **options: Unpack[ReadingTraces]) -> Traces:
    """Read traces of any supported format into memory, in physical units."""
    output = run("features", {"data": data, "kind": "traces", "options": options}, "data")
    if (traces := output.traces(golden=False)) is None:
        raise _core.Error("these files hold no traces")
    _warn({"notes": output.notes})
    return traces_of(*traces)


def _warn(fields: Mapping[str, Any]) -> None:
    """A frame or an array has no place for what the reader skipped or assumed."""
    for note in fields["notes"]:
        warnings.warn(note, stacklevel=3)


@documented("features")
def features(
    data: Data,
    *,
    output: Path | None = None,
    ring_features: Literal["moments", "correlations", "rings"] | None = None,
    normalise_by: Literal["reading", "chip"] | None = None,
    smooth: int | None = None,
    period_ns: float | None = None,
    toggle_rate: float | None = None,
    uniform_activity: bool = False,
    one_design: bool = False,
    label: str | None = None,
    **options: Unpack[ReadingAnything],
) -> Result:
    """Make a feature table from rings, traces, designs or synthesis reports."""
    return Result(run("features", locals(), "data"))


@documented("features")
def statistics(
    traces: Data,
    order: Literal[1, 2, 3] = 1,
    *,
    output: Path | None = None,
    cluster: Cluster = None,
    **options: Unpack[ReadingTraces],
) -> Result:
    """For each sample: each label's mean and variance, Welch's t up to `order`, and the signal-to-noise ratio.

    An `output` named `.json` can be given as an input later, and is merged.
    """
    arguments = dict(traces=traces, statistics=order, kind="traces", output=output, cluster=cluster, options=options)
    return Result(run("features", arguments, "traces"))
