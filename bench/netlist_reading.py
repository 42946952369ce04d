"""Reading beside Yosys's read_verilog, and how reading scales.

python bench/netlist_reading.py yosys FOLDER [NETLIST.v...]     generated designs, and any that are named
python bench/netlist_reading.py scaling FOLDER

Generated designs are kept in the folder.
"""

import sys
from pathlib import Path

from netlist_designs import design
from timing import LAOCOON, RELEASE, time_command

DRIVER = RELEASE / "examples" / "netlist_driver"


def beside_yosys(netlists: list[Path]) -> None:
    print("design\tgates\tread ms\tinspect ms\tYosys ms\tread speed-up\tinspect speed-up")
    for path in netlists:
        read, inspect = time_command([DRIVER, "read", path], 5), time_command([LAOCOON, "inspect", path], 5)
        yosys = time_command(["yosys", "-q", "-p", f"read_verilog {path}"], 2)
        times = [f"{1e3 * run.seconds:.1f}" for run in [read, inspect, yosys]]
        ratios = [f"{yosys.seconds / run.seconds:.0f}x" for run in [read, inspect]]
        print(path.name, read.stdout.strip(), *times, *ratios, sep="\t", flush=True)


def scaling(folder: Path) -> None:
    print("gates\tread s\tread MiB\tread ns per gate\tinspect s\tinspect MiB")
    for gates in [100_000, 1_000_000, 3_000_000, 10_000_000]:
        path = design(folder, gates)
        read, inspect = time_command([DRIVER, "read", path], 2), time_command([LAOCOON, "inspect", path], 1)
        per_gate = f"{1e9 * read.seconds / gates:.0f}"
        row = [
            f"{read.seconds:.2f}",
            f"{read.peak_mib:.0f}",
            per_gate,
            f"{inspect.seconds:.2f}",
            f"{inspect.peak_mib:.0f}",
        ]
        print(gates, *row, sep="\t", flush=True)


if __name__ == "__main__":
    job, folder, *named = sys.argv[1:]
    if job == "scaling":
        scaling(Path(folder))
    else:
        beside_yosys([*(design(Path(folder), gates) for gates in [10_000, 100_000]), *map(Path, named)])
