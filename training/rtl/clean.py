"""Writes the clean hosts."""

import shutil
from pathlib import Path

from .corpus import cell_count, save
from .hosts import Host, all_hosts, stable_hash
from .yosys import Job, elaborate, first_error

# Fewer cells are left where a module's default parameters switch it off.
LEAST_CELLS = 15
CPU_SECONDS = {False: 4, True: 20}


def readers(host: Host) -> list[str]:
    """In the order to try them. Each lowers the same text differently, so the model must see both."""
    if host.file.endswith(".sv"):
        return ["slang"]
    return ["slang", "verilog"] if stable_hash(host.name) % 5 < 3 else ["verilog", "slang"]


def write_hosts(hosts: list[Host], corpus: Path, cpu_seconds: int) -> None:
    waiting = {}
    for host in hosts:
        folder = corpus / host.project / host.name / "clean"
        if not (folder / "design.json").exists():
            folder.mkdir(parents=True, exist_ok=True)
            (folder / host.file).write_text(host.text, encoding="latin-1")
            waiting[folder] = host
    for attempt in range(2):
        jobs = [
            Job(folder, host.file, host.top, reader)
            for folder, host in waiting.items()
            for reader in readers(host)[attempt : attempt + 1]
        ]
        for job, netlist in elaborate(jobs, cpu_seconds).items():
            host = waiting.pop(job.folder)
            if cell_count(netlist) < LEAST_CELLS:
                shutil.rmtree(job.folder.parent)
                continue
            (job.folder / "error.txt").unlink(missing_ok=True)
            design = {"top": host.top, "files": [host.file], "secret": [], "trojan": {}}
            save(job.folder, netlist, design | {"project": host.project, "host": host.name, "reader": job.reader})
    for folder, host in waiting.items():
        print(f"left out {host.project}/{host.name}: {first_error(folder)}", flush=True)
        shutil.rmtree(folder.parent)


def write_clean(packages: Path, corpus: Path) -> None:
    whole = []
    for hosts in all_hosts(packages):
        write_hosts([host for host in hosts if not host.whole], corpus, CPU_SECONDS[False])
        whole += [host for host in hosts if host.whole]
    for host in whole:
        write_hosts([host], corpus, CPU_SECONDS[True])
