"""Labelled measurements from physical models."""

from collections.abc import Sequence
from typing import Unpack

from . import _commands
from ._commands import documented
from ._data import Path
from ._options import Grid, ReadingDesigns, Shared, Words
from ._results import Result, SimulatedTraces


@documented("simulate rings")
def simulate_rings(
    *,
    chips: int | None = None,
    infected: int | None = None,
    grid: Grid | None = None,
    readings: int | None = None,
    trojan_size: float | Sequence[float] | None = None,
    trojan_at: tuple[float, float] | None = None,
    trojan_spread: float | None = None,
    trojan_activity: float | None = None,
    trojan_burst: float | None = None,
    drift: float | None = None,
    gate: float | None = None,
    counter_bits: int | None = None,
    run: int | None = None,
    output: Path | None = None,
    **options: Unpack[Shared],
) -> Result:
    """Simulate ring-oscillator readings. `to_frame` gives them, and `trojans` says what was put in."""
    return Result(_commands.run("simulate rings", locals()))


@documented("simulate traces")
def simulate_traces(
    design: Path | Sequence[Path] | None = None,
    *,
    chips: int | None = None,
    infected: int | None = None,
    golden: int | None = None,
    traces: int | None = None,
    batches: int | None = None,
    run: int | None = None,
    state: str | None = None,
    trojan_activity: float | None = None,
    trojan: Words | None = None,
    trojan_size: float | None = None,
    trigger: str | None = None,
    payload: str | None = None,
    payload_size: int | None = None,
    trojan_at: str | None = None,
    samples: int | None = None,
    cycles: int | None = None,
    fixed_inputs: bool = False,
    plaintexts: bool = False,
    probe: Words | None = None,
    noise: float | None = None,
    jitter: float | None = None,
    bandwidth: float | None = None,
    process: float | None = None,
    drift: float | None = None,
    output: Path | None = None,
    **options: Unpack[ReadingDesigns],
) -> SimulatedTraces:
    """Simulate power or EM traces of an AES-128 core, or of a clean netlist to which a Trojan is added."""
    return SimulatedTraces(_commands.run("simulate traces", locals(), "design"))
