"""The corpus on disk: PROJECT/HOST/VARIANT/ holds a source, `netlist.json.gz` and, written last, `design.json`."""

import gzip
import json
import re
from pathlib import Path
from typing import Any


def cell_count(netlist: str) -> int:
    return netlist.count('"port_directions"')


def save(folder: Path, netlist: str, design: dict[str, Any]) -> None:
    compact = re.sub(r"\n +", "\n", netlist).encode("latin-1")
    (folder / "netlist.json.gz").write_bytes(gzip.compress(compact, compresslevel=1, mtime=0))
    (folder / "design.tmp").write_text(json.dumps(design | {"cells": cell_count(netlist)}) + "\n")
    (folder / "design.tmp").replace(folder / "design.json")
