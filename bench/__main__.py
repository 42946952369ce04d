"""Times every command and model on simulated inputs, beside the fastest other tool, and prints a Markdown table.

    cargo build --release --workspace --bins --examples
    python bench                          # about 6 minutes on 2 cores
    python bench screen model-knn --sizes large
    python bench --list

A command's time is its whole process. A peer's, and that of the same job through Python, leaves out starting Python
and its imports; their memory is what they add to that.
Exits with 1 if a run fails or disagrees with a peer. Linux only.
"""

import argparse
import importlib
import importlib.util
import os
import random
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

from netlist_designs import design
from row import SIZES, Command, Job, Row, Setting
from rows import designs, learning, models, networks, rings, rtl, traces
from timing import Timing

ROWS = [*rings.ROWS, *traces.ROWS, *learning.ROWS, *networks.ROWS, *designs.ROWS, *rtl.ROWS, *models.ROWS]
HEADER = ["Row", "Input", "ms", "MiB", "Python ms", "MiB", "Fastest peer", "ms", "MiB", "Ratio", "In Python", "Check"]


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}" if value >= 0.1 else f"{value:.2f}"


def cost(timing: Timing | None) -> list[str]:
    return [figure(1000 * timing.seconds), f"{timing.peak_mib:,.0f}"] if timing else ["", ""]


def measure(job: Job, package: Any) -> tuple[list[str], bool]:
    """A row's cells, and whether its check holds."""
    command = job.ours if isinstance(job.ours, Command) else None
    ours = job.ours.time() if isinstance(job.ours, Command) else job.ours()
    in_python = command.time_in(package) if package and command and command.in_python else None
    cells = [job.shape, *cost(ours), *cost(in_python)]
    if not job.peers:
        return [*cells, *[""] * 6], True
    name, peer = min(((name, run()) for name, run in job.peers.items()), key=lambda found: found[1].seconds)
    ratios = [figure(peer.seconds / timing.seconds) if timing else "" for timing in [ours, in_python]]
    holds, remark = job.check(ours, peer) if job.check else (True, "")
    return [*cells, name, *cost(peer), *ratios, remark if holds else f"**FAILED**: {remark}"], holds


def is_chosen(row: Row, names: list[str]) -> bool:
    return row.name in names or not row.optional and (not names or row.name.startswith(tuple(names)))


def main() -> int:
    parser = argparse.ArgumentParser("python bench", description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help="rows to run, by the start of their names")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES, help="large is ten times usual")
    parser.add_argument("--seed", type=int, default=random.randrange(10**4, 10**6), help="default: a fresh one")
    parser.add_argument("--design", help="for the netlist rows: a Verilog file, or a number of gates to generate")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--no-python", action="store_true")
    parser.add_argument("--list", action="store_true", help="name the rows")
    options = parser.parse_args()
    if options.list:
        print(*(row.name + " (only when named)" * row.optional for row in ROWS), sep="\n")
        return 0
    if unknown := [name for name in options.rows if not any(is_chosen(row, [name]) for row in ROWS)]:
        parser.error(f"no row is named {unknown[0]}; see --list")
    package = None
    if not options.no_python:
        if not importlib.util.find_spec("laocoon"):
            parser.error("the Python package is not installed: pip install . or pass --no-python")
        package = importlib.import_module("laocoon")
        # It loads its functions on first use.
        dir(package)
    warnings.simplefilter("ignore")
    threads, all_hold = len(os.sched_getaffinity(0)), True
    print(f"Seed {options.seed}, {threads} threads.\n")
    print("| " + " | ".join(HEADER) + " |\n" + "| --- " * len(HEADER) + "|", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        netlist = options.design and Path(options.design).resolve()
        if netlist and options.design.isdigit():
            netlist = design(Path(scratch), int(options.design), options.seed)
        os.chdir(scratch)
        for row in (row for row in ROWS if is_chosen(row, options.rows)):
            sizes = [size for size in row.sizes if size in options.sizes]
            for size in sizes[-1:] if netlist and row in designs.ROWS else sizes:
                folder = Path(scratch, size)
                folder.mkdir(exist_ok=True)
                job = row.job(Setting(size, options.seed, threads, folder, netlist))
                try:
                    cells, holds = measure(Job(job.shape, job.ours) if options.no_peers else job, package)
                except RuntimeError as error:
                    print(error, file=sys.stderr)
                    cells, holds = [job.shape, *[""] * (len(HEADER) - 3), "**FAILED** to run"], False
                all_hold &= holds
                print("| " + " | ".join([row.name, *cells]) + " |", flush=True)
    return 0 if all_hold else 1


if __name__ == "__main__":
    sys.exit(main())
