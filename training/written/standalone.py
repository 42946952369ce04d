"""The set `peripherals`: small designs, model-written, that show what plain IP looks like.

Each is one clean file, FAMILY-NAME.v or .sv, with its top module last. Its Trojans are in the folder FAMILY-NAME.
"""

import re
from pathlib import Path

from .edits import Design


def read_standalone(source: Path) -> Design:
    text = source.read_text()
    modules = re.findall(r"^module (\w+)", text, re.MULTILINE)
    family = source.stem.split("-")[0]
    lines = {source.name: dict(enumerate(text.splitlines(), 1))}
    return Design(top=modules[-1], files=[source.name], lines=lines, project=f"peripherals-{family}")
