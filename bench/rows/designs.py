"""Netlists, beside Yosys, which only reads them, and Verilator."""

import json
from functools import cache, partial
from pathlib import Path

from netlist_designs import design
from peers.verilator import DRIVER, verilate
from row import Command, Job, Row, Setting, same
from timing import Timing, patiently, time_command

PATTERNS = Path(__file__).parent.parent / "known_patterns"


@cache
def yosys(path: Path) -> Timing:
    return patiently(lambda: time_command(["yosys", "-q", "-p", f"read_verilog {path}"], 1))


def netlist(setting: Setting, gates: int) -> tuple[Path, int]:
    if setting.design:
        return setting.design, Command("inspect", [setting.design]).run()["cells"]
    return design(setting.folder, gates, setting.seed), gates


def job(setting: Setting, name: str, gates: int | None = None) -> Job:
    path, gates = netlist(setting, gates or setting.pick(1000, 10_000))
    options = {"output": setting.folder / "infected", "seed": setting.seed} if name == "insert" else {}

    def check(ours: Timing, _: Timing) -> tuple[bool, str]:
        return same(json.loads(ours.stdout)["cells"], gates, 0)

    peers = {"Yosys, reading": partial(yosys, path)}
    return Job(f"{gates:,} gates", Command(name, [path], options), peers, None if name == "insert" else check)


def known(setting: Setting) -> Job:
    path, gates = netlist(setting, setting.pick(1000, 10_000))
    patterns = sorted(PATTERNS.glob("*.v"))[:10]
    ours = Command("scan", [path], {"known": patterns})
    return Job(f"{gates:,} gates, {len(patterns)} patterns", ours, {"Yosys, reading": partial(yosys, path)})


def simulation(setting: Setting, measure: str) -> Job:
    """The time of a million cycles of one stimulus, on one thread. Neither side's compiling counts."""
    path, gates = netlist(setting, setting.pick(200, 1000))

    def per_million(*command: object) -> Timing:
        run = time_command(command)
        cycles, seconds = map(float, run.stdout.split()[:2])
        return Timing(1e6 * seconds / cycles, run.peak_mib)

    ours = partial(per_million, "env", "RAYON_NUM_THREADS=1", DRIVER, f"{measure}:{3 * 10**7 // gates}", path)
    peers = {"Verilator": lambda: per_million(verilate(path, setting.folder / path.stem), 10**9 // gates)}
    return Job(f"{gates:,} gates, 1e6 cycles", ours, peers)


ROWS = [
    Row("inspect-design", partial(job, name="inspect")),
    Row("insert", partial(job, name="insert")),
    Row("scan", partial(job, name="scan")),
    Row("scan-known", known),
    Row("scan-million", partial(job, name="scan", gates=1_000_000), ["large"], optional=True),
    Row("simulate-gates", partial(simulation, measure="outputs"), optional=True),
    Row("simulate-activity", partial(simulation, measure="activity"), optional=True),
    Row("simulate-switching", partial(simulation, measure="switching"), optional=True),
]
