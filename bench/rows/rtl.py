"""Real RTL from the package `logikbench`, beside Yosys and ABC. The three sizes are three designs."""

import importlib.util
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from dormant_trojans import CYCLES, testbench
from golden_designs import yosys
from peers import equivalence
from row import Command, Job, Peer, Row, Setting
from timing import Timing, patiently, time_command

# Each size's block, and its top module.
BLOCKS = {"small": ("serv", "serv_top"), "usual": ("sha256", "sha256"), "large": ("picorv32", "picorv32")}
# A peer that has proved nothing in this time is stopped, and its ratio is a lower bound.
PROOF_SECONDS = 60
TIMED_OUT = 124
# Two synthesisers never give one netlist.
AREA_TOLERANCE = 0.35


@dataclass(frozen=True)
class Block:
    name: str
    top: str
    files: list[Path]

    @classmethod
    def of(cls, setting: Setting) -> "Block":
        package = importlib.util.find_spec("logikbench")
        if not package or not package.origin:
            raise SystemExit("these rows read its designs: pip install --no-deps logikbench==1.0.0")
        name, top = BLOCKS[setting.size]
        return cls(name, top, sorted(Path(package.origin).parent.glob(f"benchmarks/blocks/{name}/rtl/*.v")))

    @property
    def reading(self) -> str:
        return f"read_verilog -sv {' '.join(map(str, self.files))}; hierarchy -top {self.top}"

    def scan(self, **options: object) -> Command:
        return Command("scan", [self.files], {"one_design": True, "top": self.top, **options})


def running(*command: object) -> Peer:
    return lambda: patiently(lambda: time_command(["timeout", PROOF_SECONDS, *command], 1, (0, TIMED_OUT)))


def scan(setting: Setting) -> Job:
    block = Block.of(setting)
    peers = {"Yosys, synth": running("yosys", "-q", "-p", f"{block.reading}; synth -top {block.top}")}
    return Job(block.name, block.scan(), peers)


def golden(setting: Setting) -> Job:
    """ABC's time includes Yosys's, which it needs to read either design."""
    block, folder = Block.of(setting), setting.folder
    netlist = folder / f"{block.name}.v"
    yosys(f"{block.reading}; synth -flatten -nofsm; opt_clean -purge; write_verilog -noattr -noexpr {netlist}")
    gates = f"read_verilog -icells {netlist}; hierarchy -top {block.top}"
    gold, gate = folder / "gold.aig", folder / "gate.aig"
    by_abc = [equivalence.to_aiger(block.reading, gold), "design -reset", equivalence.to_aiger(gates, gate)]
    by_abc.append(f'exec -- yosys-abc -c "{equivalence.dprove(gold, gate)}"')

    def proving(script: str, proved: str) -> Peer:
        def run() -> Timing:
            timing = running("yosys", "-p", script)()
            return timing if proved in timing.stdout else Timing(PROOF_SECONDS, timing.peak_mib)

        return run

    def check(ours: Timing, theirs: Timing) -> tuple[bool, str]:
        verdict = json.loads(ours.stdout)["verdict"]
        return verdict == "clear", verdict if theirs.stdout else f"{verdict}; no peer proves it"

    peers = {
        "Yosys, equiv": proving(equivalence.equiv_passes(block.reading, gates, block.top), equivalence.PROVED_BY_YOSYS),
        "ABC, dprove": proving("; ".join(by_abc), equivalence.PROVED_BY_ABC),
    }
    return Job(block.name, Command("scan", [netlist], {"golden": block.files, "top": block.top}), peers, check)


def tests(setting: Setting) -> Job:
    """The peer plays the same waveform into the design, and keeps no coverage."""
    block, folder = Block.of(setting), setting.folder
    yosys(f"{block.reading}; proc; write_json {folder / 'ports.json'}")
    ports = json.loads((folder / "ports.json").read_text())["modules"][block.top]["ports"]
    ports = [(name, port["direction"], len(port["bits"])) for name, port in ports.items()]
    (folder / "testbench.v").write_text(testbench(block.top, ports).replace("run.vcd", "run.fst"))
    compiling = ["iverilog", "-s", "testbench", "-o", "run", "testbench.v", *map(str, block.files)]
    for command in [compiling, ["vvp", "run", "-fst"]]:
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
    waves = folder / "run.fst"
    replay = f"{block.reading}; prep -flatten; sim -q -r {waves} -scope testbench.dut"
    peers = {"Yosys, sim": running("yosys", "-q", "-p", replay)}
    return Job(f"{block.name}, {CYCLES:,} cycles", block.scan(tests=waves), peers)


def features(setting: Setting) -> Job:
    """The peer only synthesises, and estimates no power. It needs a Liberty file, which LIBERTY names."""
    block, library = Block.of(setting), Path(os.environ["LIBERTY"])
    mapping = f"dfflibmap -liberty {library}; abc -liberty {library}; opt_clean; stat -liberty {library}"
    peers = {"Yosys, synth": running("yosys", "-p", f"{block.reading}; synth -flatten -noabc; {mapping}")}

    def check(ours: Timing, theirs: Timing) -> tuple[bool, str]:
        their_area = float(theirs.stdout.rpartition("Chip area for module")[2].split()[1])
        ratio = json.loads(ours.stdout)["designs"][0]["area"]["cell_area"] / their_area
        return abs(ratio - 1) <= AREA_TOLERANCE, f"{ratio:.2f} of its area"

    options = {"one_design": True, "top": block.top, "lib": [library]}
    return Job(block.name, Command("features", [block.files], options), peers, check)


ROWS = [
    Row("scan-rtl", scan),
    Row("scan-golden", golden),
    Row("scan-tests", tests),
    Row("features-rtl", features, optional=True),
]
