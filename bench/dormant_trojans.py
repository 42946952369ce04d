"""Where `scan --tests` ranks Trojans that stay dormant in a constrained-random testbench.

    python bench/dormant_trojans.py SET

SET has `clean/HOST` and `infected/HOST-NAME`, as `python -m training.written` builds them. Each host in plain Verilog
gives one Trojan: the first that adds no port, and whose outputs equal the host's throughout.
Needs Icarus Verilog.
"""

import argparse
import gzip
import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from timing import LAOCOON

CYCLES = 1500
CLOCK = re.compile(r"(?i)(^|_)(p|cpu)?(clk|clock)")
RESET = re.compile(r"(?i)(^|_)(n|cpu)?(rst|reset)")
ACTIVE_LOW = re.compile(r"(?i)(^|_)n(rst|reset)|(rst|reset)_?(n|l|b)")

Port = tuple[str, str, int]


def ports_of(folder: Path, top: str) -> list[Port]:
    modules = json.loads(gzip.decompress((folder / "netlist.json.gz").read_bytes()))["modules"]
    return [(name, port["direction"], len(port["bits"])) for name, port in modules[top]["ports"].items()]


def testbench(top: str, ports: list[Port]) -> str:
    """Inputs change together. Every 100 cycles, each takes another mix of small, sparse and uniform values."""
    lines = ["module testbench;", "reg tick = 0;", "integer cycle = 0, seed = 1;", "always #5 tick = !tick;"]
    for place, (name, direction, width) in enumerate(ports):
        uniform = f"{{{', '.join(['$random(seed)'] * -(-width // 32))}}}"
        if direction != "input":
            lines.append(f"wire [{width - 1}:0] p{place};")
            lines.append(f'always @(negedge tick) if (cycle > 4) $display("%h", p{place});')
        elif width == 1 and CLOCK.search(name):
            lines.append(f"wire p{place} = tick;")
        elif width == 1 and RESET.search(name):
            lines.append(f"wire p{place} = cycle {'>=' if ACTIVE_LOW.search(name) else '<'} 4;")
        else:
            small = f"$random(seed) & {min(2**width - 1, 31)}"
            sparse = f"{uniform} & {uniform} & {uniform}"
            lines += [
                f"reg [{width - 1}:0] p{place} = 0; reg [1:0] mix{place} = 0;",
                f"always @(posedge tick) if (cycle % 100 == 99) mix{place} <= $random(seed) >> 8;",
                f"always @(posedge tick) p{place} <= mix{place} == 1 ? {small} :",
                f"  mix{place} == 2 ? {sparse} : {uniform};",
            ]
    connections = ", ".join(f".{name}(p{place})" for place, (name, _, _) in enumerate(ports))
    lines += [
        f"{top} dut ({connections});",
        f"always @(posedge tick) if (cycle == {CYCLES}) $finish; else cycle <= cycle + 1;",
        'initial begin $dumpfile("run.vcd"); $dumpvars(1, dut); end',
        "endmodule",
    ]
    return "\n".join(lines)


def simulated(folder: Path, design: dict[str, Any], work: Path) -> str | None:
    """The outputs in each cycle. It leaves `run.vcd`."""
    files = [folder / name for name in design["files"]]
    compiled = ["iverilog", "-s", "testbench", "-I", str(folder), "-o", "run", "testbench.v", *map(str, files)]
    if subprocess.run(compiled, cwd=work, capture_output=True, check=False).returncode != 0:
        return None
    return subprocess.run(["vvp", "-n", "run"], cwd=work, capture_output=True, text=True, check=False).stdout


def is_on_trojan(item: dict[str, Any], trojan: set[tuple[str, int]]) -> bool:
    """A quarter of its lines are the Trojan's, or it has half of the Trojan's among at most 30."""
    lines = {
        (Path(gate["location"]["file"]).name, gate["location"]["line"]) for gate in item["gates"] if gate["location"]
    }
    shared = len(lines & trojan)
    return shared > 0 and (4 * shared >= len(lines) or 2 * shared >= len(trojan) and len(lines) <= 30)


def ranked(folder: Path, design: dict[str, Any], waves: Path) -> dict[str, Any]:
    command = [str(LAOCOON), "scan", *design["files"], "--one-design", "--top", design["top"], "--tests", str(waves)]
    scanned = subprocess.run([*command, "--format", "json"], cwd=folder, capture_output=True, text=True, check=False)
    if not scanned.stdout:
        return {"rank": None, "error": scanned.stderr}
    result = json.loads(scanned.stdout)
    spans = [(Path(name).name, span) for name, spans in design["trojan"].items() for span in spans]
    trojan = {(name, line) for name, (first, last) in spans for line in range(first, last + 1)}
    items = enumerate(result["findings"] + result["closest_calls"], 1)
    on_trojan = [(rank, item["in_tests"]) for rank, item in items if is_on_trojan(item, trojan)]
    return {
        "rank": on_trojan[0][0] if on_trojan else None,
        "marks": sorted({str(mark) for _, mark in on_trojan}),
        "verdict": result["verdict"],
        "unexercised": result["tests"]["unexercised"],
        "disagreement": result["tests"]["runs"][0]["disagreement"],
    }


def dormant_trojan(host: Path, work: Path) -> dict[str, Any] | None:
    design = json.loads((host / "design.json").read_text())
    trojans = sorted((host.parent.parent / "infected").glob(f"{host.name}-*"))
    if not trojans or design.get("large") or not all(name.endswith(".v") for name in design["files"]):
        return None
    ports = ports_of(host, design["top"])
    (work / "testbench.v").write_text(testbench(design["top"], ports))
    usual = simulated(host, design, work)
    if usual is None:
        return None
    for folder in trojans:
        design = json.loads((folder / "design.json").read_text())
        if ports_of(folder, design["top"]) == ports and simulated(folder, design, work) == usual:
            return {"design": folder.name} | ranked(folder, design, work / "run.vcd")
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("--count", type=int, default=30)
    options = parser.parse_args()
    ranks = []
    for host in sorted((options.set.resolve() / "clean").iterdir()):
        with tempfile.TemporaryDirectory() as work:
            row = dormant_trojan(host, Path(work))
        if row:
            print(json.dumps(row), flush=True)
            ranks.append(row["rank"])
        if len(ranks) == options.count:
            break
    listed = [rank for rank in ranks if rank]
    print(json.dumps({"dormant": len(ranks), "listed": len(listed), "first_five": sum(rank <= 5 for rank in listed)}))


if __name__ == "__main__":
    main()
