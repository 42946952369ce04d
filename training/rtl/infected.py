"""Writes infected copies of the small and middling hosts."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from .corpus import cell_count, save
from .hosts import stable_hash
from .yosys import Job, elaborate, environment, first_error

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


def draft(laocoon: Path, clean: Path) -> dict[Job, dict[str, Any]]:
    """Writes the sources of the copies that the host lacks, and returns their labels."""
    host = json.loads((clean / "design.json").read_text())
    file = host["files"][0]
    folders = [clean.parent / f"t{number:02}" for number in range(copies(clean))]
    if all((folder / "design.json").exists() for folder in folders):
        return {}
    name = f"{host['project']}/{host['host']}"
    drafts = {}
    with tempfile.TemporaryDirectory() as output:
        options = ["--top", host["top"], "--count", str(len(folders)), "--seed", str(stable_hash(name))]
        command = [laocoon, "insert", clean / file, *options, "-o", output, "--format", "json"]
        done = subprocess.run(command, env=environment(), capture_output=True, text=True, check=False)
        if done.returncode != 0:
            print(f"no Trojan for {name}: {' '.join(done.stderr.split())[:200]}", flush=True)
            return {}
        insertion = json.loads(done.stdout)
        if insertion["level"] != "rtl":
            print(f"no Trojan for {name}: it is a netlist", flush=True)
            return {}
        for folder, made in zip(folders, insertion["designs"], strict=True):
            if not (folder / "design.json").exists():
                folder.mkdir(exist_ok=True)
                shutil.copy(Path(made["design"], file), folder)
                labels = json.loads(Path(made["labels"]).read_text())
                drafts[Job(folder, file, host["top"], host["reader"])] = host | labels
    return drafts


def write_infected(laocoon: Path, corpus: Path) -> None:
    hosts = sorted(design.parent for design in corpus.glob("*/*/clean/design.json"))
    for start in range(0, len(hosts), GROUP):
        drafts: dict[Job, dict[str, Any]] = {}
        for clean in hosts[start : start + GROUP]:
            drafts |= draft(laocoon, clean)
        netlists = elaborate(list(drafts), CPU_SECONDS)
        for job, design in drafts.items():
            # A Trojan in text that the host's parameters switch off adds no cells.
            if job in netlists and cell_count(netlists[job]) > design["cells"]:
                save(job.folder, netlists[job], design)
                continue
            cause = "it adds no cells" if job in netlists else first_error(job.folder)
            print(f"left out {job.folder.relative_to(corpus)}: {cause}", flush=True)
            shutil.rmtree(job.folder)
