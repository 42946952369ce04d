"""Yosys: from RTL to our cells, and from our cells to other cells."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .cells import STORAGE

# ABC's scripts, from none but mapping to two rounds of rewriting.
EFFORTS = {
    "low": "+strash;map,-a",
    "area": "+strash;dc2;amap",
    "speed": "+strash;balance;rewrite;refactor;balance;map",
}


@dataclass(frozen=True)
class Flow:
    """`library` is the folder that `write_library` filled."""

    library: Path
    style: str
    effort: str

    def mapping(self) -> str:
        return f'abc -genlib "{self.library / self.style}.genlib" -script {EFFORTS[self.effort]}; opt_clean'


def yosys(script: str, folder: Path | None = None) -> str | None:
    """What the script writes, or None if Yosys fails."""
    done = subprocess.run(["yosys", "-q", "-q", "-p", script], capture_output=True, text=True, cwd=folder, check=False)
    return done.stdout if done.returncode == 0 else None


def remap(design: Path, flow: Flow, kept: set[str], models: Path | None = None) -> str:
    """A design in our cells, or those of `models`, mapped again, as JSON.

    Stored bits keep their names, and so do the `kept` nets."""
    keep = f"setattr -set keep 1 {' '.join(f'w:{net}' for net in sorted(kept))}" if kept else ""
    models = models or flow.library / "models.v"
    text = yosys(
        f'read_verilog "{models}" "{design}"; hierarchy -auto-top; {keep}; flatten; techmap; '
        f"opt_clean; {flow.mapping()} -purge; write_json"
    )
    if text is None:
        raise RuntimeError(f"Yosys could not map {design} again")
    return text


def synthesise(sources: list[Path], top: str, flow: Flow, setup: str = "") -> str | None:
    """`setup` is a Yosys command to run before elaboration, such as `chparam`."""
    files = " ".join(f'"{source}"' for source in sources)
    legal = " ".join(f"-cell {name} x" for name in STORAGE)
    text = yosys(
        f"read_verilog -defer -DSYNTHESIS -I. {files}; {setup}; hierarchy -check -top {top}; proc; flatten; "
        "setattr -unset init; opt -fast; wreduce; alumacc; memory; opt -fast -full; techmap; opt -fast; "
        f"setundef -zero -undriven; dfflegalize {legal}; {flow.mapping()} -purge; "
        "write_verilog -noattr -noexpr",
        sources[0].parent,
    )
    return text and re.sub(r"\\(\$_\w+_) ", lambda found: STORAGE[found[1]][0], text)


def with_scan(text: str) -> str:
    """The netlist with its flip-flops in one scan chain."""
    previous = "scan_in"

    def chain(found: re.Match[str]) -> str:
        nonlocal previous
        output = re.search(r"\.Q\((.*)\)", found[2])
        if not output:
            return found[0]
        replaced, previous = f"  S{found[1]}(\n    .SE(scan_enable), .SI({previous}),{found[2]}\n  );", output[1]
        return replaced

    text = re.sub(r"^  (DFF\w* [^\n]*)\(((?:\n    [^\n]*)+)\n  \);", chain, text, flags=re.M)
    ports = r"\1, scan_enable, scan_in, scan_out);\n  input scan_enable, scan_in;\n  output scan_out;"
    text = re.sub(r"^(module [^;]*)\);", ports, text, count=1, flags=re.M)
    return text.replace("endmodule", f"  assign scan_out = {previous};\nendmodule")


def gate_count(text: str) -> int:
    return len(re.findall(r"\.[YQ]\(", text))
