"""How the time of `scan --golden` grows with a restructured design: python bench/golden_growth.py PROGRAM GATES..."""

import re
import sys
from pathlib import Path

from golden_equivalence import timed
from netlist_designs import design

# Each gate of the generated design, in another form.
FORMS = {
    "NAND2X1": "~{A} | ~{B}",
    "XOR2X1": "({A} | {B}) & ~({A} & {B})",
    "AOI21X1": "~({A} | {C}) | ~({B} | {C})",
    "MUX2X1": "~{B} ^ {S} & ({A} ^ {B})",
}


def restructured(path: Path) -> Path:
    def rewrite(gate: re.Match[str]) -> str:
        pins = dict(re.findall(r"\.(\w+)\(([^)]*)\)", gate[0]))
        return f"assign {pins['Y']} = {FORMS[gate[1]].format(**pins)};"

    copy = path.with_suffix(".restructured.v")
    copy.write_text(re.sub(rf"^({'|'.join(FORMS)}) .*", rewrite, path.read_text(), flags=re.MULTILINE))
    return copy


if __name__ == "__main__":
    for gates in map(int, sys.argv[2:]):
        golden = design(Path("target/bench/golden"), gates)
        run = timed([sys.argv[1], "scan", str(restructured(golden)), "--golden", str(golden)], 3600)
        print(f"{gates:>9,} gates {run.seconds:6.1f} s  {run.output.splitlines()[0]}", flush=True)
