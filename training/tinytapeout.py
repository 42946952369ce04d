"""Splits the Tiny Tapeout netlists into a part to learn from and a part that is held out.

Class projects and resubmissions repeat one another, so designs with nearly the same cells stay on one side.
"""

import collections
import hashlib
import json
import re
import shutil
from pathlib import Path

from .hosts import CLEAN

HELD_OUT = 200
# Near copies differ in at most this share of their cells, by type and whatever the drive strength.
NEAR_COPY = 0.1
CELL = re.compile(r"^\s*(?:sky130_fd_sc_hd__|sg13g2_)([a-z0-9]+)_\d+\s", re.M)
NO_LOGIC = ("fill", "decap", "tap", "diode", "antenna", "conb", "tie", "buf", "clkbuf", "dly")


def cells(netlist: Path) -> collections.Counter[str]:
    names = CELL.findall(netlist.read_text(encoding="latin-1"))
    return collections.Counter(name for name in names if not name.startswith(NO_LOGIC))


def families(netlists: list[Path]) -> list[list[Path]]:
    """Designs of one name, or with nearly the same cells."""
    counts = {netlist: cells(netlist) for netlist in netlists}

    def are_alike(a: Path, b: Path) -> bool:
        differing = (counts[a] - counts[b]).total() + (counts[b] - counts[a]).total()
        return a.name == b.name or differing <= NEAR_COPY * (counts[a].total() + counts[b].total())

    found: list[list[Path]] = []
    for netlist in netlists:
        alike = [family for family in found if any(are_alike(netlist, other) for other in family)]
        found = [family for family in found if family not in alike]
        found.append([*(other for family in alike for other in family), netlist])
    return sorted(found, key=lambda family: hashlib.sha256(min(family).name.encode()).digest())


def split(folder: Path) -> tuple[list[list[Path]], list[Path]]:
    """The families to learn from, and the netlists that are held out."""
    learned = []
    held_out: list[Path] = []
    for family in families(sorted(folder.rglob("*.v"))):
        if len(held_out) + len(family) <= HELD_OUT:
            held_out += family
        else:
            learned.append(family)
    return learned, held_out


def write_learned(folder: Path, output: Path) -> None:
    """A folder for each design, with its family as its project."""
    for family in split(folder)[0]:
        for netlist in family:
            design = output / f"{netlist.parent.name}-{netlist.stem}"
            design.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(netlist, design / "gates.v")
            labels = {"project": min(family).stem, "files": ["gates.v"], "trojan": {}, "trojan_gates": []}
            (design / "design.json").write_text(json.dumps(labels) + "\n")


def write_hosts(folder: Path, output: Path) -> list[Path]:
    """The same netlists for `laocoon train scan`: labelled clean, in a folder for each family."""
    hosts = []
    for family in split(folder)[0]:
        for netlist in family:
            host = output / min(family).stem / f"{netlist.parent.name}-{netlist.name}"
            host.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(netlist, host)
            host.with_suffix(".labels").write_text(CLEAN)
            hosts.append(host)
    return hosts
