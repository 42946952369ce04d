"""Ring-oscillator sensors, and their readings from a board."""

from collections.abc import Sequence
from typing import Literal, Unpack

from ._commands import documented, run
from ._data import Path
from ._options import Grid, ReadingDesigns, Shared
from ._results import Result


@documented("sensors")
def sensors(
    design: Path | Sequence[Path] | None = None,
    *,
    output: Path | None = None,
    target: Literal["xilinx7", "ice40", "ecp5", "asic"] | None = None,
    board: str | None = None,
    preset: str | None = None,
    grid: Grid | None = None,
    rings: int | None = None,
    placed: Path | None = None,
    trojan_spread: float | None = None,
    die: tuple[int, int] | None = None,
    area: tuple[int, int, int, int] | None = None,
    stages: int | None = None,
    gate: float | None = None,
    counter_bits: int | None = None,
    load: int | None = None,
    load_at: tuple[int, int] | None = None,
    clock_mhz: float | None = None,
    baud: int | None = None,
    pins: tuple[str, str, str] | None = None,
    **options: Unpack[ReadingDesigns],
) -> Result:
    """Write a network of ring oscillators as Verilog, around the design if there is one. `to_frame` has its places."""
    return Result(run("sensors", locals(), "design"))


@documented("capture")
def capture(
    port: Path,
    *,
    chip: str,
    output: Path | None = None,
    readings: int | None = None,
    load: bool = False,
    label: str | None = None,
    batch: str | None = None,
    baud: int | None = None,
    timeout: float | None = None,
    **options: Unpack[Shared],
) -> Result:
    """Read a board's rings over a serial port, and append the readings to a table, which keeps them if this fails."""
    return Result(run("capture", locals(), "port"))
