"""Simulates a sample of infected designs beside their hosts: python -m training.rtl.verify CORPUS

On random inputs, each must equal its host until its trigger fires. Icarus Verilog reads only some of the hosts.
"""

import argparse
import gzip
import itertools
import json
import random
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

CYCLES = 300
RESET_CYCLES = 8
CLOCK = re.compile(r"(^|_)(a|p|h|cpu|core_|wb_|wr_?|rd_?)?(clk|clock)(_i|_in)?$", re.I)
RESET = re.compile(r"rst(?!a)|reset", re.I)
ACTIVE_LOW = re.compile(r"(n|_ni|_b|_|n_i)$|^n", re.I)


def testbench(top: str, ports: dict[str, Any]) -> str:
    """It prints the outputs once a cycle."""
    lines = []
    steps = []
    for name, port in ports.items():
        width = len(port["bits"])
        is_input = port["direction"] == "input"
        lines.append(f"{'reg' if is_input else 'wire'} [{width - 1}:0] {name};")
        if is_input and width == 1 and CLOCK.search(name):
            lines.append(f"initial {name} = 0; always #5 {name} = !{name};")
        elif is_input and width == 1 and RESET.search(name):
            steps.append(f"{name} = cycle_ {'>=' if ACTIVE_LOW.search(name) else '<'} {RESET_CYCLES};")
        elif is_input:
            steps.append(f"{name} = {{{', '.join(['$random(seed_)'] * (width // 32 + 1))}}};")
    outputs = ", ".join(name for name, port in ports.items() if port["direction"] == "output")
    return f"""module testbench;
integer cycle_, seed_ = 1;
{" ".join(lines)}
{top} dut_({", ".join(f".{name}({name})" for name in ports)});
initial begin
  #1 for (cycle_ = 0; cycle_ < {CYCLES}; cycle_ = cycle_ + 1) begin
    {" ".join(steps)}
    #8 if (cycle_ >= {RESET_CYCLES}) $display("= %b", {{{outputs}}});
    #2;
  end
  $finish;
end
endmodule
"""


def simulate(text: str, bench: str) -> list[str] | None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "all.sv").write_text(text + bench)
        command = "iverilog -g2012 -s testbench -o run all.sv && timeout 20 vvp -n run"
        done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True, check=False)
    return re.findall(r"^(?:= \w+|fired|unknown)$", done.stdout, re.M) if done.returncode == 0 else None


def watched(text: str, design: dict[str, Any]) -> str:
    """The design, printing `fired` while its trigger is on, or `unknown` while that rests on an `x`."""
    watch = f"""wire fired_ = {design["condition"]};
initial #1 forever #2
  if (fired_ === 1'b1) $display("fired");
  else if (fired_ !== 1'b0 && $time > {10 * (RESET_CYCLES - 1)}) $display("unknown");
"""
    # A ring with no delays never lets time go on.
    text = re.sub(r"assign (?=tj_ring|tj_stage)", "assign #1 ", text)
    module = rf"\bmodule\s+{design['payload_module']}\b.*?(?=\bendmodule\b)"
    return re.sub(module, lambda found: found[0] + watch, text, count=1, flags=re.S)


def differ(expected: list[str], printed: list[str]) -> bool:
    """An `x` on either side may stand for the other's value."""
    return any({old, new} == {"0", "1"} for old, new in zip("".join(expected), "".join(printed), strict=False))


def compare(clean: str, infected: str, design: dict[str, Any], bench: str) -> str:
    """What simulation showed. A fault of the inserter is in capitals."""
    if design["condition"] is None:
        return "always on"
    expected = simulate(clean, bench)
    if not expected:
        return "host not simulated"
    printed = simulate(watched(infected, design), bench)
    if printed is None:
        return "FAILS TO SIMULATE"
    idle = list(itertools.takewhile(lambda line: line.startswith("="), printed))
    if differ(expected, idle):
        return "DIFFERS WHILE IDLE"
    if len(idle) == len(printed):
        return "equal throughout"
    if printed[len(idle)] == "unknown":
        return "equal until the trigger is x"
    outputs = [line for line in printed if line.startswith("=")]
    return "differs once fired" if differ(expected, outputs) else "equal though fired"


def outcome(folder: Path) -> str:
    design = json.loads((folder / "design.json").read_text())
    clean = folder.parent / "clean"
    netlist = json.loads(gzip.decompress((clean / "netlist.json.gz").read_bytes()))
    bench = testbench(design["top"], netlist["modules"][design["top"]]["ports"])
    file = design["files"][0]
    return compare((clean / file).read_text(), (folder / file).read_text(), design, bench)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--count", type=int, default=200)
    options = parser.parse_args()
    folders = [design.parent for design in sorted(options.corpus.glob("*/*/t*/design.json"))]
    folders = [folder for folder in folders if (folder / "design.v").exists()]
    counts: Counter[str] = Counter()
    for folder in random.Random(0).sample(folders, min(options.count, len(folders))):
        result = outcome(folder)
        counts[result] += 1
        if result.isupper():
            print(folder, result, flush=True)
    print(json.dumps(counts))
    raise SystemExit(any(result.isupper() for result in counts))


if __name__ == "__main__":
    main()
