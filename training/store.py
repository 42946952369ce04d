"""A built-in model's file: gzipped JSON that also says which code and which corpus it came from."""

import gzip
import hashlib
import json
import subprocess
from pathlib import Path

CHECKS = Path(__file__).parent.parent / "crates/designs/scan/src/checks"
DESIGN_FILES = (".v", ".sv", ".labels", ".json")


def corpus_sha256(folders: list[Path]) -> str:
    """Of the designs' sources and labels, each after its path in its folder."""
    digest = hashlib.sha256()
    for folder in folders:
        for file in sorted(path for path in folder.rglob("*") if path.suffix in DESIGN_FILES):
            digest.update(str(file.relative_to(folder)).encode() + file.read_bytes())
    return digest.hexdigest()


def store(model: Path, corpus: list[Path], name: str) -> None:
    """`name` is the file's path from the scan crate's checks."""
    commit = subprocess.run(["git", "rev-parse", "HEAD"], cwd=CHECKS, capture_output=True, text=True, check=True)
    stamp = {"commit": commit.stdout.strip(), "corpus_sha256": corpus_sha256(corpus)}
    text = json.dumps(stamp | json.loads(model.read_text()), separators=(",", ":"))
    (CHECKS / name).write_bytes(gzip.compress(text.encode(), mtime=0))
