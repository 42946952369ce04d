"""Whether size dulls `scan`: python bench/trojans_in_a_million.py LAOCOON NETLISTS TINYTAPEOUT WORK

NETLISTS is a folder that `python -m training.netlists` wrote. Each infected netlist in it is scanned alone. Those whose
Trojan is found are then put side by side in one design, with Tiny Tapeout's sky130 netlists, up to a million cells.
"""

import argparse
import itertools
import json
import re
import subprocess
import time
from pathlib import Path
from typing import Any

CELLS = 1_000_000
LOGIC = re.compile(r"^\s*sky130_fd_sc_hd__(?!fill|decap|tap|diode)", re.M)
PORT = re.compile(r"(input|output|inout) (\[\d+:\d+\] )?(\w+)")
# Every Tiny Tapeout design has these, and in a chip they would be one net each.
SHARED = ["clk", "rst_n", "ena", "VPWR", "VGND"]


def scan(laocoon: Path, design: Path, library: Path, *flags: str) -> Any:
    command: list[str | Path] = [laocoon, "scan", design, "--lib", library, "--format", "json", *flags]
    return json.loads(subprocess.run(command, capture_output=True, text=True).stdout)


def accused(result: Any) -> set[str]:
    return {gate["name"] for finding in result["findings"] for gate in finding["gates"]}


def side_by_side(instances: dict[str, str]) -> str:
    """A top module that brings out the ports of each instance, which is given by its module's text."""
    ports = [f"input {name}" for name in SHARED]
    lines = []
    for instance, text in instances.items():
        pins = []
        for direction, bits, name in PORT.findall(text):
            net = name if name in SHARED else f"{instance}_{name}"
            ports += [] if name in SHARED else [f"{direction} {bits}{net}"]
            pins.append(f".{name}({net})")
        lines.append(f"{re.findall(r'module ([A-Za-z0-9_]+)', text)[0]} {instance} ({', '.join(pins)});")
    return "\n".join([*dict.fromkeys(instances.values()), f"module chip({', '.join(ports)});", *lines, "endmodule\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ["laocoon", "netlists", "tinytapeout", "work"]:
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    library = options.netlists / "training.cells"
    instances = {}
    trojans = {}
    cells = 0
    for number, labels in enumerate(sorted(options.netlists.rglob("design.json"))):
        gates = set(json.loads(labels.read_text())["trojan_gates"])
        alone = scan(options.laocoon, labels.with_name("gates.v"), library)
        if gates & accused(alone):
            text = labels.with_name("gates.v").read_text()
            instances[f"t{number}"] = text.replace("module top", f"module infected{number}")
            trojans[f"t{number}"] = gates
            cells += alone["cells"]

    fillers = [path.read_text(encoding="latin-1") for path in sorted(options.tinytapeout.glob("sky130/*.v"))]
    # One with a macro cannot be read.
    fillers = [text for text in fillers if not re.search(r"^ (?!sky130_(fd|ef)_sc_hd__)\w+ \S+ +\(", text, re.M)]
    for number, text in enumerate(itertools.cycle(fillers)):
        if cells >= CELLS:
            break
        instances[f"f{number}"] = text
        cells += len(LOGIC.findall(text))
    options.work.mkdir(parents=True, exist_ok=True)
    chip = options.work / "chip.v"
    chip.write_text(side_by_side(instances))

    start = time.perf_counter()
    result = scan(options.laocoon, chip, library, "--top", "chip")
    seconds = time.perf_counter() - start
    names = {tuple(re.split(r"[./]", name, maxsplit=1)) for name in accused(result)}
    found = sum(any((instance, gate) in names for gate in gates) for instance, gates in trojans.items())
    print(f"{found} of the {len(trojans)} Trojans that are found alone are found among {cells:,} cells")
    print(f"{len(result['findings'])} findings in {seconds:.1f} s")


if __name__ == "__main__":
    main()
