"""Re-synthesised copies of labelled netlists, with buffers and inverter pairs put in.

    python -m training.resynthesised FOLDER... --output COPIES [--per-folder N]

A copy's labels give only the verdict, as its gates are new. Scan it with `--lib COPIES/library/training.cells`.
"""

import argparse
import os
import random
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .cells import write_library
from .flat import OUTPUT_PINS, Flat, Gate
from .hosts import random_flow
from .synthesis import remap

DRIVER = (
    Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parent.parent / "target"))
    / "release/examples/netlist_driver"
)
# Of all input pins, the share that gets a buffer or two inverters.
PADDED_SHARE = 0.1


def pad(flat: Flat, rng: random.Random) -> None:
    unused = flat.unused_nets()
    for gate in list(flat.gates.values()):
        for pin in [pin for pin in gate.pins if pin not in OUTPUT_PINS and rng.random() < PADDED_SHARE]:
            for cell in rng.choice([["BUF"], ["INV", "INV"]]):
                net = next(unused)
                flat.gates[f"padding {net}"], gate.pins[pin] = Gate(cell, {"A": gate.pins[pin], "Y": net}), net


def copy(design: Path, folder: Path) -> Path:
    """Storage cells stay as they are. Logic that reaches no output is deleted, as by any synthesis."""
    path, rng = folder / design.parent.name / design.name, random.Random(f"{design.parent.name}/{design.name}")
    path.parent.mkdir(parents=True, exist_ok=True)
    models = path.with_suffix(".models")
    written, cells = (subprocess.check_output([DRIVER, job, design], text=True) for job in ["write", "models"])
    path.write_text(written)
    modules = re.findall(r"^module .*?^endmodule", cells, re.S | re.M)
    boxed = (f"(* blackbox *) {text.split(';')[0]}; endmodule" if "always" in text else text for text in modules)
    models.write_text("\n".join(boxed))
    flat = Flat(remap(path, random_flow(folder / "library", rng), set(), models))
    pad(flat, rng)
    path.write_text(flat.verilog()[0])
    path.with_suffix(".labels").write_text(design.with_suffix(".labels").read_text().split()[0] + "\n")
    models.unlink()
    return path


def copies(designs: list[Path], folder: Path) -> list[Path]:
    (folder / "library").mkdir(parents=True, exist_ok=True)
    write_library(folder / "library")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda design: copy(design, folder), designs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--per-folder", type=int, help="a seeded sample of this many designs from each folder")
    options = parser.parse_args()
    designs = []
    for folder in sorted({path.parent for root in options.folders for path in root.rglob("*.v")}):
        found = sorted(folder.glob("*.v"))
        designs += random.Random(0).sample(found, min(len(found), options.per_folder or len(found)))
    print(f"{len(copies(designs, options.output.resolve()))} copies")


if __name__ == "__main__":
    main()
