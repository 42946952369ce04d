"""Writes infected copies of the small and middling hosts."""

import gzip
import json
import shutil
import subprocess
from pathlib import Path
from typing import Any

from .corpus import cell_count, save
from .hosts import stable_hash
from .yosys import Job, elaborate, first_error

# The copies of a host with at most this many bytes of compressed netlist. Small ones are cheap to read.
COPIES = {12_000: 10, 40_000: 10, 100_000: 6, 200_000: 3}
LEAST_CELLS = 25
CPU_SECONDS = 20
# Hosts are infected this many at a time.
GROUP = 12


def copies(clean: Path) -> int:
    size = (clean / "netlist.json.gz").stat().st_size
    if json.loads((clean / "design.json").read_text())["cells"] < LEAST_CELLS:
        return 0
    return next((count for most, count in COPIES.items() if size <= most), 0)


def draft(inserter: Path, clean: Path, numbers: range) -> dict[Job, dict[str, Any]]:
    """Writes the sources of the copies that the host lacks, and returns their labels."""
    host = json.loads((clean / "design.json").read_text())
    file = host["files"][0]
    folders = [clean.parent / f"t{number:02}" for number in numbers if number < copies(clean)]
    folders = [folder for folder in folders if not (folder / "design.json").exists()]
    if not folders:
        return {}
    seeds = [str(stable_hash(f"{host['project']}/{host['host']}/{folder.name}")) for folder in folders]
    netlist = gzip.decompress((clean / "netlist.json.gz").read_bytes())
    done = subprocess.run([inserter, clean / file, *seeds], input=netlist, capture_output=True, check=False)
    if done.returncode != 0:
        print(f"no Trojan for {host['project']}/{host['host']}: {done.stderr.decode().strip()[:200]}", flush=True)
    drafts = {}
    for folder, line in zip(folders, done.stdout.splitlines(), strict=False):
        trojan = json.loads(line)
        folder.mkdir(exist_ok=True)
        (folder / file).write_text(trojan["text"])
        drafts[Job(folder, file, host["top"], host["reader"])] = (
            host | {"trojan": {file: trojan["lines"]}} | trojan["facts"]
        )
    return drafts


def write_infected(inserter: Path, corpus: Path, numbers: range) -> None:
    hosts = sorted(design.parent for design in corpus.glob("*/*/clean/design.json"))
    for start in range(0, len(hosts), GROUP):
        drafts: dict[Job, dict[str, Any]] = {}
        for clean in hosts[start : start + GROUP]:
            drafts |= draft(inserter, clean, numbers)
        netlists = elaborate(list(drafts), CPU_SECONDS)
        for job, design in drafts.items():
            # A Trojan in text that the host's parameters switch off adds no cells.
            if job in netlists and cell_count(netlists[job]) > design["cells"]:
                save(job.folder, netlists[job], design)
                continue
            cause = "it adds no cells" if job in netlists else first_error(job.folder)
            print(f"left out {job.folder.relative_to(corpus)}: {cause}", flush=True)
            shutil.rmtree(job.folder)
