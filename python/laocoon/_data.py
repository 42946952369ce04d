"""Inputs in memory, and their conversion to and from the extension module's form."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from . import _core

Path: TypeAlias = str | os.PathLike[str]
Text: TypeAlias = tuple[str, list[str], NDArray[np.uint32]]


@dataclass(frozen=True, eq=False)
class Readings:
    """An array with a row for each reading, and whose each row is.

    `chip`, `label` and `batch` are each one value, or a value for every row. A three-dimensional array is chips by
    readings by columns, and takes a value for every chip.
    """

    values: NDArray[Any]
    _: KW_ONLY
    chip: ArrayLike | None = None
    label: ArrayLike | None = None
    batch: ArrayLike | None = None


@dataclass(frozen=True, eq=False)
class Traces(Readings):
    """Readings that are power or EM traces. They are read in place, in their own type."""

    _: KW_ONLY
    sample_period_s: float | None = None


class MakesRows(Protocol):
    """A result whose rows can be the next function's input."""

    def _as_input(self) -> pd.DataFrame | Traces: ...


Item: TypeAlias = pd.DataFrame | NDArray[Any] | Readings | MakesRows
Data: TypeAlias = Path | Item | Iterable[Path | Item] | Mapping[str, Item] | Sequence[Sequence[float]]
"""A file, folder or manifest; a frame, an array, `Readings` or `Traces`; several of those; or one for each chip."""


class Held(NamedTuple):
    name: str
    """What messages call it."""
    values: NDArray[Any]
    columns: list[str] | None
    texts: list[Text]
    holds_traces: bool = False
    sample_period_s: float | None = None


def inputs_of(name: str, data: Any) -> list[str | Held]:
    """The paths and the data in memory that an argument of this name holds."""
    if data is None:
        return []
    if isinstance(data, Mapping):
        items = [(f"<{name}>/{chip}", item, str(chip)) for chip, item in data.items()]
    elif isinstance(data, str | os.PathLike | Readings) or hasattr(data, "__array__") or not isinstance(data, Iterable):
        items = [(f"<{name}>", data, "")]
    elif (several := list(data)) and all(isinstance(item, list | tuple | float | int) for item in several):
        items = [(f"<{name}>", several, "")]
    else:
        items = [(f"<{name}>/{place}", item, "") for place, item in enumerate(several, 1)]
    if not items:
        raise _core.Error(f"`{name}` is empty")
    inputs: list[str | Held] = []
    for key, item, chip in items:
        if isinstance(item, str | os.PathLike) and not chip:
            inputs.append(os.fspath(item))
            continue
        held = _hold(key, item)
        if chip:
            others = [text for text in held.texts if text[0] != "chip"]
            held = held._replace(texts=[_text("chip", [chip], len(held.values)), *others])
        inputs.append(held)
    return inputs


def _hold(name: str, item: Any) -> Held:
    if hasattr(item, "_as_input"):
        item = item._as_input()
    elif hasattr(item, "to_pandas"):
        # As an array, another library's frame would lose the names that mark its chips and labels.
        item = item.to_pandas()
    if isinstance(item, pd.DataFrame):
        return _hold_frame(name, item)
    return _hold_array(name, item if isinstance(item, Readings) else Readings(item))


def _hold_array(name: str, readings: Readings) -> Held:
    values = np.asanyarray(readings.values)
    if values.dtype.kind not in "biuf" or not 1 <= values.ndim <= 3:
        found = (
            f"an array of {values.dtype} and shape {values.shape}" if values.ndim else type(readings.values).__name__
        )
        raise TypeError(f"{name} must be a path, a frame or an array of real numbers in 1 to 3 dimensions, not {found}")
    values = np.atleast_2d(values)
    count, rows_each = len(values), 1
    if values.ndim == 3:
        rows_each, values = values.shape[1], values.reshape(count * values.shape[1], values.shape[2])
        readings = replace(readings, chip=np.arange(1, count + 1)) if readings.chip is None else readings
    texts = []
    for owner in ("chip", "label", "batch"):
        if (cells := getattr(readings, owner)) is not None:
            cells, repeats = ([cells], len(values)) if np.ndim(cells) == 0 else (cells, rows_each)
            if len(cells) * repeats != len(values):
                raise _core.Error(f"{name}: `{owner}` has {len(cells)} values, where {count} are needed")
            texts.append(_text(owner, cells, repeats))
    period = readings.sample_period_s if isinstance(readings, Traces) else None
    if period is not None and not 0 < period < np.inf:
        raise _core.Error(f"{name}: `sample_period_s` must be above 0")
    return Held(name, _readable(values), None, texts, isinstance(readings, Traces), period)


def _hold_frame(name: str, frame: pd.DataFrame) -> Held:
    if any(frame.index.names):
        frame = frame.reset_index([level for level in frame.index.names if level and level not in frame.columns])
    elif frame.index.dtype.kind not in "iuf" and "id" not in frame.columns:
        # An index of names stands for the chips, unless a column has a better claim.
        frame = frame.set_axis(frame.index.to_flat_index().map(str).rename("id")).reset_index()
    frame = frame.infer_objects()
    names = [str(column) for column in frame.columns]
    is_number = [kind.kind in "biuf" and not _core.has_role(c) for c, kind in zip(names, frame.dtypes, strict=True)]
    texts = [_text(names[place], frame.iloc[:, place]) for place, number in enumerate(is_number) if not number]
    numbers = frame.loc[:, is_number]
    columns = [column for column, number in zip(names, is_number, strict=True) if number]
    is_bare = numbers.columns.equals(pd.RangeIndex(len(columns))) and not texts
    return Held(name, _readable(numbers.to_numpy(np.float64, na_value=np.nan)), None if is_bare else columns, texts)


def _readable(values: NDArray[Any]) -> NDArray[Any]:
    """The same memory, unless its type or layout rules that out."""
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(np.float64), np.nan)
    kind = np.float64 if values.dtype.kind == "b" or values.itemsize > 8 else values.dtype.newbyteorder("=")
    return np.require(values, kind, ["A", "E", "F" if values.flags.f_contiguous else "C"])


def _text(name: str, cells: Any, repeats: int = 1) -> Text:
    codes, levels = pd.factorize(pd.Series(cells))
    spelt = [str(int(level) if isinstance(level, bool | np.bool_) else level).strip() for level in levels]
    # A missing cell has the code -1, and is an empty one.
    return name, ["", *spelt], np.repeat(codes + 1, repeats).astype(np.uint32)


def _cells(text: Text) -> NDArray[np.object_]:
    return np.array(text[1], dtype=object)[text[2]]


def frame_of_rows(columns: list[str], values: NDArray[np.float64], texts: list[Text]) -> pd.DataFrame:
    frame = pd.DataFrame(values, columns=columns, copy=False)
    for place, text in enumerate(texts):
        frame.insert(place, text[0], _cells(text), allow_duplicates=True)
    return frame


def traces_of(values: NDArray[np.float64], texts: list[Text], sample_period_s: float | None) -> Traces:
    return Traces(values, sample_period_s=sample_period_s, **{text[0]: _cells(text) for text in texts})
