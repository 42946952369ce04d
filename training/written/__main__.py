"""Builds a set: FOLDER/clean and FOLDER/infected get a folder for each design, with its files and a design.json."""

import argparse
import json
import tempfile
from pathlib import Path

from .edits import Design, Trojan, apply, edited_ranges
from .hosts import Host
from .standalone import read_standalone


def read_packaged(path: Path, packages: Path) -> Design:
    host = Host.read(path)
    files = [Path(name).name for source in host.sources for name in source.files]
    return Design(host.top, files, host.lines(packages), host.project, host.secret, host.large)


def write_design(host: Design, trojan: Trojan, folder: Path) -> None:
    files = apply(host.lines, trojan.edits)
    folder.mkdir(parents=True, exist_ok=True)
    for name, lines in files.items():
        (folder / name).write_text("".join(f"{text}\n" for text, _ in lines), encoding="latin-1")
    design = {
        "top": host.top,
        "files": host.files,
        "secret": host.secret,
        "trojan": {name: ranges for name, lines in files.items() if (ranges := edited_ranges(lines))},
        "project": host.project,
        "large": host.large,
        "description": trojan.description,
    }
    (folder / "design.json").write_text(json.dumps(design) + "\n")


def write_host(host: Design, trojans: Path, folder: Path) -> None:
    """The host as it is, and with each Trojan of the folder `trojans`, which names it."""
    write_design(host, Trojan("Clean.", []), folder / "clean" / trojans.name)
    for path in sorted(trojans.glob("*.toml")):
        if path.name != "host.toml":
            write_design(host, Trojan.read(path), folder / "infected" / f"{trojans.name}-{path.stem}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.written", description=__doc__)
    parser.add_argument("set", choices=["sealed", "development", "peripherals"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--packages", type=Path, metavar="CACHE", help="where the packages are kept, unpacked")
    options = parser.parse_args()
    sources = Path(__file__).parent / options.set
    if options.set == "peripherals":
        for path in sorted(sources.glob("*.*v")):
            write_host(read_standalone(path), path.with_suffix(""), options.folder)
        return
    with tempfile.TemporaryDirectory() as scratch:
        for path in sorted(sources.glob("*/host.toml")):
            write_host(read_packaged(path, options.packages or Path(scratch)), path.parent, options.folder)


if __name__ == "__main__":
    main()
