"""Verilator on a generated design, on one thread."""

import json
import subprocess
from pathlib import Path

from netlist_designs import MODELS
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
