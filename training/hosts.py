"""Clean netlists, in a folder for each family."""

import os
import random
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .cells import STYLES
from .cores import Core
from .flat import Flat
from .generated import generated_rtl
from .synthesis import EFFORTS, Flow, gate_count, remap, synthesise, with_scan

FEWEST_GATES = 40
SCANNED_SHARE = 0.3
# These generated designs are untidy, as deliveries can be: some are RTL, and some hold unused logic.
UNTIDY = {f"generated-{seed}" for seed in range(400, 500)}
CLEAN = "NO_TROJAN\n"


def random_flow(library: Path, rng: random.Random) -> Flow:
    return Flow(library, rng.choice(list(STYLES)), rng.choice(list(EFFORTS)))


def generated_cores(count: int, folder: Path) -> list[Core]:
    folder.mkdir(parents=True, exist_ok=True)
    for seed in range(count):
        (folder / f"generated-{seed}.v").write_text(generated_rtl(seed))
    return [Core(f"generated-{seed}", "top", [folder / f"generated-{seed}.v"]) for seed in range(count)]


def with_unused_logic(text: str, rng: random.Random) -> str:
    """The design, with one of its outputs made an ordinary wire."""
    outputs = re.findall(r"^  output (?:\[.*\] )?(o_\w+);", text, flags=re.M)
    if len(outputs) < 2:
        return text
    name = rng.choice(outputs)
    text = re.sub(rf"^  output (\[.*\] )?{name};\n", "", text, flags=re.M)
    return re.sub(rf", {name}\b", "", text, count=1)


def host_text(core: Core, library: Path) -> str | None:
    """None if the core is tiny, or Yosys refuses it."""
    rng = random.Random(f"{core.family}/{core.top}")
    text = synthesise(core.sources, core.top, random_flow(library, rng), core.setup)
    if not text or gate_count(text) < FEWEST_GATES:
        return None
    if core.family in UNTIDY:
        return core.sources[0].read_text() if rng.random() < 0.4 else with_unused_logic(text, rng)
    return with_scan(text) if "DFF" in text and rng.random() < SCANNED_SHARE else text


def build_hosts(cores: list[Core], library: Path, folder: Path) -> list[Path]:
    """Each core in a flow of its own. What is already in the folder is kept."""

    def build(core: Core) -> Path | None:
        path = folder / core.family / f"{core.top}.v"
        skipped = path.with_suffix(".skipped")
        if not path.exists() and not skipped.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            if text := host_text(core, library):
                path.with_suffix(".labels").write_text(CLEAN)
                path.write_text(text)
            else:
                skipped.touch()
        return path if path.exists() else None

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return [path for path in pool.map(build, cores) if path]


def remapped(host: Path, library: Path) -> Path:
    """A clean copy beside the host, from another flow and with only some of its outputs.

    More of its logic then serves one net alone, as a Trojan's does: a counter's low bits may show only as a carry.
    """
    path = host.with_stem(f"{host.stem}+remapped")
    if not path.exists():
        rng = random.Random(f"{host.parent.name}/{path.name}")
        flat = Flat(remap(host, random_flow(library, rng), set()))
        flat.outputs = rng.sample(flat.outputs, 1 + int(len(flat.outputs) * rng.uniform(0.1, 0.6)))
        live = flat.cone(flat.outputs)
        flat.gates = {name: gate for name, gate in flat.gates.items() if name in live}
        path.with_suffix(".labels").write_text(CLEAN)
        path.write_text(flat.verilog()[0])
    return path
