"""The keywords that several functions share. Their help and their defaults are the library's."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict

from ._classifiers import Classifier
from ._data import Path

if TYPE_CHECKING:
    from distributed import Client

Cluster: TypeAlias = "Client | str | bool | None"
"""A Dask client, a scheduler's address, or `True` for a local cluster that lasts as long as the call."""

Grid: TypeAlias = tuple[int, int] | str
Kind: TypeAlias = Literal["rings", "parameters", "traces"]
Words: TypeAlias = str | Sequence[str]
Setting: TypeAlias = str | float | None


class Shared(TypedDict, total=False):
    seed: int | None
    threads: int | None
    report: Path | None


class Reading(Shared, total=False):
    transpose: bool
    ignore: Words | None
    sheet: str | None
    header: bool | None
    decimal: Literal["point", "comma"] | None
    chip_per: Literal["row", "file"] | None


class ReadingTraces(Reading, total=False):
    channel: str | None
    raw: str | None
    trace_length: int | None
    preprocess: Words | None


class ReadingDesigns(Shared, total=False):
    lib: Path | Sequence[Path] | None
    top: str | None
    opaque: bool
    file_list: Path | Sequence[Path] | None
    include: Path | Sequence[Path] | None
    define: str | Sequence[str] | None
    parameter: str | Sequence[str] | None
    work: str | None
    clock: str | Sequence[str] | None
    reset: str | Sequence[str] | None
    time_limit: int | None


class ReadingAnything(ReadingTraces, ReadingDesigns, total=False):
    kind: Kind | None


class Learning(ReadingTraces, total=False):
    set: Mapping[str, Setting] | None
    grid: Mapping[str, Iterable[Setting]] | None
    tune: bool
    tune_for: str | None
    tune_folds: int | None
    tune_repeats: int | None
    class_weight: Mapping[Any, float] | None
    augment: str | None
    label: str | None
    clean: Words | None
    split_by: str | None
    keep: Words | None
    kind: Kind | None
    evaluator: str | Classifier | None
    agents: int | None
    iterations: int | None
    count: int | None
