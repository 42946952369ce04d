"""Simulation beside Verilator, per stimulus-cycle and on one thread each. Neither side's compile time counts.

    python bench/netlist_simulation.py BUILD_FOLDER [NETLIST.v...]

Verilator's models are kept in the folder, as they take minutes to compile.
"""

import json
import subprocess
import sys
from pathlib import Path

from netlist_designs import MODELS, design
from timing import LAOCOON, RELEASE, time_command

DRIVER = RELEASE / "examples" / "netlist_driver"
HARNESS = """
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include "Vbench.h"
int main(int, char** argv) {
  Vbench top;
  unsigned long state = 88172645463325252, seen = 0;
  auto start = std::chrono::steady_clock::now();
  for (long cycle = atol(argv[1]); cycle > 0; cycle--) {
    for (auto& word : top.in.m_storage) state ^= state << 13, state ^= state >> 7, state ^= state << 17, word = state;
    top.clock = 0, top.eval();
    seen += top.out[0];
    if (CLOCKED) top.clock = 1, top.eval();
  }
  printf("%s %f %lu", argv[1], std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(), seen);
}
"""


def drive(job: str, path: Path) -> str:
    return time_command(["env", "RAYON_NUM_THREADS=1", DRIVER, job, path], 1).stdout


def verilate(path: Path, folder: Path) -> Path:
    """Wraps the design so that it runs as ours does: random data, with resets and scan held off."""
    binary = folder / "Vbench"
    if binary.exists():
        return binary
    folder.mkdir(parents=True, exist_ok=True)
    summary = json.loads(time_command([LAOCOON, "inspect", path, "--format=json"], 1).stdout)
    levels = drive("controls", path)
    inputs = ({"c": "clock", "-": f"in[{bit}]"}.get(level, f"1'b{level}") for bit, level in enumerate(levels))
    outputs = (f"out[{bit}]" for bit in range(summary["outputs"]))
    connections = []
    for port in summary["ports"]:
        bits = [next(inputs if port["direction"] == "input" else outputs) for _ in range(port["width"])]
        connections.append(f".{port['name']}({{{', '.join(reversed(bits))}}})")
    # Past 64 bits a port is an array of words.
    last_input, last_output = (32 * max(3, -(-bits // 32)) - 1 for bits in [len(levels), summary["outputs"]])
    wrapper = f"module bench(input clock, input [{last_input}:0] in, output [{last_output}:0] out);\n"
    wrapper += f"{summary['design']} dut({', '.join(connections)});\nendmodule\n"
    (folder / "bench.v").write_text(wrapper + (MODELS if summary["design"] == "generated" else ""))
    (folder / "harness.cpp").write_text(f"#define CLOCKED {int('c' in levels)}\n{HARNESS}")
    flags = "--cc --exe --build -O3 --x-assign fast --x-initial fast --noassert -Wno-fatal -Wno-lint --top-module bench"
    native = ["-CFLAGS", "-march=native", "-MAKEFLAGS", "OPT_FAST=-O2"]
    sources = ["bench.v", "harness.cpp", str(path.resolve())]
    subprocess.run(
        ["verilator", *flags.split(), *native, "--Mdir", ".", *sources], cwd=folder, check=True, capture_output=True
    )
    return binary


def nanoseconds(outputs: list[str]) -> float:
    """The best of several lines of stimulus-cycles and seconds."""
    return min(1e9 * float(output.split()[1]) / float(output.split()[0]) for output in outputs)


def main(folder: Path, netlists: list[Path]) -> None:
    print("design\tgates\tVerilator ns\toutputs ns\tactivity ns\tswitching ns\tspeed-up of each")
    for path in [design(folder, 10_000), *netlists]:
        binary, gates = verilate(path, folder / path.stem), int(drive("read", path))
        theirs = nanoseconds([time_command([binary, 10**9 // gates], 1).stdout for _ in range(3)])
        jobs = [f"{job}:{3 * 10**7 // gates}" for job in ["outputs", "activity", "switching"]]
        ours = [nanoseconds([drive(job, path) for _ in range(3)]) for job in jobs]
        row = [f"{time:.1f}" for time in [theirs, *ours]] + [f"{theirs / time:.0f}x" for time in ours]
        print(path.name, gates, *row, sep="\t", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), [*map(Path, sys.argv[2:])])
