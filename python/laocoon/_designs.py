"""Gate-level netlists."""

from collections.abc import Sequence
from typing import Unpack

from ._commands import documented, run
from ._data import Path
from ._options import ReadingDesigns
from ._results import Result


@documented("insert")
def insert(
    design: Path | Sequence[Path] | None = None,
    *,
    output: Path | None = None,
    example: bool = False,
    trigger: str | None = None,
    payload: str | None = None,
    size: int | None = None,
    rarity: float | None = None,
    payload_size: int | None = None,
    count: int | None = None,
    **options: Unpack[ReadingDesigns],
) -> Result:
    """Add a labelled benchmark Trojan to a clean netlist, and write it with a stimulus that fires it."""
    return Result(run("insert", locals(), "design"))
