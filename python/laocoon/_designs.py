"""Gate-level netlists."""

from collections.abc import Iterable, Sequence
from typing import Literal, Unpack

from ._commands import documented, run
from ._data import Path
from ._options import Cluster, ReadingDesigns
from ._results import Result, Scan


@documented("scan")
def scan(
    design: Path | Iterable[Path] | None = None,
    *,
    golden: Path | Sequence[Path] | None = None,
    secret: str | Sequence[str] | None = None,
    public: str | Sequence[str] | None = None,
    tests: Path | Sequence[Path] | None = None,
    waivers: Path | None = None,
    write_waivers: Path | None = None,
    known: Path | Sequence[Path] | None = None,
    save_patterns: Path | None = None,
    model: Path | None = None,
    false_alarm: float | None = None,
    one_design: bool = False,
    prove: bool = False,
    proofs: Path | None = None,
    depth: int | None = None,
    effort: float | None = None,
    output: Path | None = None,
    format: Literal["text", "json", "csv", "iccad", "sarif"] | None = None,
    cluster: Cluster = None,
    **options: Unpack[ReadingDesigns],
) -> Scan:
    """Find the gates of a Trojan in a netlist, and what sets it off.

    One file gives a result with `findings`. A folder or several files give `designs`, a record for each, and `errors`
    for those that could not be read; the verdict is then the worst.
    """
    return Scan(run("scan", locals(), "design"))


@documented("insert")
def insert(
    design: Path | Sequence[Path] | None = None,
    *,
    output: Path | None = None,
    example: bool = False,
    gates: bool = False,
    trigger: str | None = None,
    payload: str | None = None,
    size: int | None = None,
    rarity: float | None = None,
    payload_size: int | None = None,
    count: int | None = None,
    **options: Unpack[ReadingDesigns],
) -> Result:
    """Add a labelled benchmark Trojan to a clean netlist or RTL design, and write the infected design."""
    return Result(run("insert", locals(), "design"))


@documented("train scan")
def train_scan(
    folders: Path | Sequence[Path], *, output: Path, by_kind: bool = False, **options: Unpack[ReadingDesigns]
) -> Result:
    """Fit a model for `scan` to folders of labelled netlists, and write it."""
    return Result(run("train scan", locals(), "folders"))
