"""Builds a set: FOLDER/clean and FOLDER/infected get a folder for each design, with its files and a design.json."""

import argparse
import json
import tempfile
from pathlib import Path

from .edits import Trojan, apply, edited_ranges
from .hosts import Host
from .standalone import write_standalone


def write_design(host: Host, trojan: Trojan, packages: Path, folder: Path) -> None:
    files = apply(host.lines(packages), trojan.edits)
    folder.mkdir(parents=True, exist_ok=True)
    for name, lines in files.items():
        (folder / name).write_text("".join(f"{text}\n" for text, _ in lines), encoding="latin-1")
    design = {
        "top": host.top,
        "files": [Path(path).name for source in host.sources for path in source.files],
        "secret": host.secret,
        "trojan": {name: ranges for name, lines in files.items() if (ranges := edited_ranges(lines))},
        "project": host.project,
        "large": host.large,
        "description": trojan.description,
    }
    (folder / "design.json").write_text(json.dumps(design) + "\n")


def write_host(source: Path, packages: Path, folder: Path) -> None:
    """The host as it is, and with each of its Trojans."""
    host = Host.read(source / "host.toml")
    write_design(host, Trojan("Clean.", []), packages, folder / "clean" / source.name)
    for path in sorted(source.glob("*.toml")):
        if path.name != "host.toml":
            write_design(host, Trojan.read(path), packages, folder / "infected" / f"{source.name}-{path.stem}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.written", description=__doc__)
    parser.add_argument("set", choices=["sealed", "development", "peripherals"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--packages", type=Path, metavar="CACHE", help="where the packages are kept, unpacked")
    options = parser.parse_args()
    sources = Path(__file__).parent / options.set
    if options.set == "peripherals":
        for path in sorted(sources.glob("*.*v")):
            write_standalone(path, options.folder / "clean" / path.stem)
        return
    with tempfile.TemporaryDirectory() as scratch:
        for path in sorted(sources.glob("*/host.toml")):
            write_host(path.parent, options.packages or Path(scratch), options.folder)


if __name__ == "__main__":
    main()
