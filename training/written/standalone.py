"""The set `peripherals`: small clean designs, model-written, that show what plain IP looks like.

Each is one file, FAMILY-NAME.v or .sv, with its top module last. They elaborate; they have not been simulated.
"""

import json
import re
import shutil
from pathlib import Path


def write_standalone(source: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, folder / source.name)
    modules = re.findall(r"^module (\w+)", source.read_text(), re.MULTILINE)
    family = source.stem.split("-")[0]
    design = {
        "top": modules[-1],
        "files": [source.name],
        "secret": [],
        "trojan": {},
        "project": f"peripherals-{family}",
        "large": False,
        "description": "Clean.",
    }
    (folder / "design.json").write_text(json.dumps(design) + "\n")
