"""`scan --known` on twenty patterns, each put into real hosts with other constants and synthesised in several styles.

    python -m bench.known_trojans make WORK --data DATA --hosts HOST.v... [--copies 5] [--seed 0]
    python -m bench.known_trojans score WORK [--program laocoon]
    python -m bench.known_trojans clean WORK DESIGN.v... [--program laocoon] [--also PATTERNS]

The hosts are netlists in the cells of `training.cells`. Each copy is synthesised apart from its host, so that its gates
can be labelled, and its hexadecimal constants are drawn anew. In every fifth copy a quarter of one input's bits
are tied off, and in every fifth the top half of a wide output is unused.
"""

import argparse
import json
import random
import re
import subprocess
from pathlib import Path
from statistics import mean
from typing import Any

from training.cells import STORAGE, STYLES, write_library
from training.flat import Flat, Gate, Net
from training.synthesis import EFFORTS, Flow, yosys

OWN = Path(__file__).parent / "known_patterns"
# Trust-Hub's, from the set `rtl-trojans`; the top module is in the first file.
PUBLISHED = {
    "aes_t100_leak": ["AES-T100/TSC.v", "AES-T100/lfsr.v"],
    "aes_t400_radio": ["AES-T400/AM_Transmission.v"],
    "aes_t600_trigger": ["AES-T600/Trojan_Trigger.v"],
    "aes_t700_leak": ["AES-T700/TSC.v", "AES-T700/lfsr.v"],
    "aes_t1100_trigger": ["AES-T1100/Trojan_Trigger.v"],
}
INNER_NETS = 0.2


def sources(data: Path) -> dict[str, str]:
    texts = {path.stem: path.read_text() for path in sorted(OWN.glob("*.v"))}
    for name, files in PUBLISHED.items():
        texts[name] = "\n".join((data / "rtl-trojans" / file).read_text(errors="replace") for file in files)
    return texts


def contests(data: Path) -> dict[str, str]:
    return {path.stem: path.read_text() for path in sorted(data.glob("known-trojans/*.v"))}


def with_other_constants(text: str, rng: random.Random) -> str:
    return re.sub(r"(\d+)'h[0-9a-fA-F_]+", lambda found: f"{found[1]}'h{rng.getrandbits(int(found[1])):x}", text)


def as_flat(script: str) -> Flat:
    text = yosys(f"{script}; write_json")
    if text is None:
        raise RuntimeError(f"Yosys failed: {script}")
    for theirs, (ours, _) in STORAGE.items():
        text = text.replace(f'"{theirs}"', f'"{ours}"')
    return Flat(text)


def synthesised(source: Path, flow: Flow, copy: int) -> Flat:
    """The copy, in a wrapper whose inputs are named as the pattern's."""
    read = f'read_verilog -sv "{source}"; hierarchy -auto-top; proc'
    modules = json.loads(yosys(f"{read}; write_json") or "")["modules"]
    top = next(name for name, module in modules.items() if "top" in module["attributes"])
    ports = modules[top]["ports"]
    # Tying off what is compared would leave no Trojan.
    inputs = [name for name, port in ports.items() if port["direction"] == "input"]
    tied = [name for name in inputs if not re.search(rf"\b{name} [=<>]", source.read_text())][-1:]
    declared, wires, pins = [], [], []
    for name, port in ports.items():
        width = used = len(port["bits"])
        connected = name
        if copy % 5 == 3 and name in tied and width >= 4:
            used = width - width // 4
        if copy % 5 == 4 and port["direction"] == "output" and width >= 8:
            used = width // 2
            connected = f"{{{name}_unused, {name}}}"
            wires.append(f"wire [{width - used - 1}:0] {name}_unused;")
        declared.append(f"{port['direction']} [{used - 1}:0] {name}")
        pins.append(f".{name}({connected})")
    wrapper = source.with_suffix(".wrapper")
    wrapper.write_text(f"module top({', '.join(declared)}); {' '.join(wires)} {top} u({', '.join(pins)}); endmodule")
    legal = " ".join(f"-cell {name} x" for name in STORAGE)
    return as_flat(
        f'read_verilog -sv "{source}" "{wrapper}"; synth -top top -flatten -noabc; dfflegalize {legal}; '
        f"{flow.mapping()} -purge"
    )


def infect(host: Flat, trojan: Flat, rng: random.Random) -> set[str]:
    """Feeds the Trojan from the host's nets, and each of its outputs into a flip-flop. Returns its gates.

    It shares the host's reset if that is asynchronous, and else has one of its own."""
    registers = [gate for gate in host.gates.values() if gate.cell.startswith("DFF")]
    clock = registers[0].pins["C"]
    cleared_by = next((gate.pins["R"] for gate in registers if "R" in gate.pins), None)
    stored = [gate.output for gate in registers] + [net for net in host.inputs if net not in (clock, cleared_by)]
    inner = [gate.output for gate in host.gates.values() if len(gate.inputs) > 1 and not gate.cell.startswith("DFF")]
    rng.shuffle(stored)
    rng.shuffle(inner)
    unused = host.unused_nets()
    reset = next(unused)
    if cleared_by is None:
        host.inputs.append(reset)
    else:
        host.gates["reset"] = Gate("INV", {"A": cleared_by, "Y": reset})
    nets: dict[Net, Net] = {"0": "0", "1": "1", "x": "0"}
    for name, bits in trojan.named.items():
        if bits[0] in trojan.inputs and bits[0] not in nets:
            pool = inner if rng.random() < INNER_NETS or len(stored) < len(bits) else stored
            given = {"clk": clock, "rst": reset}.get(name.removeprefix("u."))
            nets |= {bit: given or pool.pop() for bit in bits if bit in trojan.inputs and bit not in nets}

    def in_host(net: Net) -> Net:
        return nets[net] if net in nets else nets.setdefault(net, next(unused))

    added = {f"trojan {name}": gate for name, gate in trojan.gates.items()}
    for name, gate in added.items():
        host.gates[name] = Gate(gate.cell, {pin: in_host(net) for pin, net in gate.pins.items()})
    for index, net in enumerate(trojan.outputs):
        register, joined = rng.choice(registers), next(unused)
        cell = rng.choice(["XOR2", "NAND2", "NOR2"])
        host.gates[f"join {index}"] = Gate(cell, {"A": register.pins["D"], "B": in_host(net), "Y": joined})
        register.pins["D"] = joined
    return set(added)


def make(options: argparse.Namespace) -> None:
    work = options.work.resolve()
    for folder in ["library", "patterns", "designs"]:
        (work / folder).mkdir(parents=True, exist_ok=True)
    write_library(work / "library")
    models = work / "library/models.v"
    hosts = [
        yosys(f'read_verilog -lib "{models}"; read_verilog "{host}"; hierarchy -auto-top; write_json')
        for host in options.hosts
    ]
    texts = sources(options.data)
    if options.only:
        texts = {name: (texts | contests(options.data))[name] for name in options.only}
    for name, text in texts.items():
        (work / "patterns" / f"{name}.v").write_text(text)
        for copy in range(options.copies):
            rng = random.Random(f"{options.seed}/{name}/{copy}")
            source = work / "library/copy.v"
            source.write_text(with_other_constants(text, rng))
            flow = Flow(work / "library", rng.choice(list(STYLES)), rng.choice(list(EFFORTS)))
            host = Flat(rng.choice(hosts) or "")
            added = infect(host, synthesised(source, flow, copy), rng)
            netlist, names = host.verilog()
            design = work / "designs" / f"{name}-{copy}.v"
            design.write_text(netlist)
            gates = sorted(names[gate] for gate in added)
            design.with_suffix(".labels").write_text(
                "\n".join(["TROJANED", "TROJAN_GATES", *gates, "END_TROJAN_GATES\n"])
            )


def scanned(options: argparse.Namespace, designs: list[Path], *flags: str | Path) -> Any:
    cells = options.work / "library/training.cells"
    command = [options.program, "scan", *designs, "--lib", cells, "--opaque", "--format", "json", *flags]
    return json.loads(subprocess.run(command, capture_output=True, text=True, check=False).stdout)["designs"]


def score(options: argparse.Namespace) -> None:
    scores = []
    for scan in scanned(options, sorted(options.work.glob("designs/*.v")), "--known", options.work / "patterns"):
        design = Path(scan["file"])
        labelled = set(design.with_suffix(".labels").read_text().split()[2:-1])
        own = [item for item in scan["findings"] if item.get("known", {}).get("pattern") == design.stem.split("-")[0]]
        found = {gate["name"] for item in own for gate in item["gates"]}
        scores.append(2 * len(found & labelled) / (len(found) + len(labelled)))
        print(f"{design.stem}: {scores[-1]:.2f}")
    hits = [f1 for f1 in scores if f1 > 0]
    print(f"{len(hits)} of {len(scores)} found; gate F1 {mean(hits):.3f} of those, and {mean(scores):.3f} of all")


def clean(options: argparse.Namespace) -> None:
    known = [word for folder in [options.work / "patterns", *options.also] for word in ("--known", folder)]
    for name, flags in [("without", []), ("with", known)]:
        verdicts = [scan["verdict"] for scan in scanned(options, options.designs, *flags)]
        print(f"{name} patterns: {verdicts.count('suspect')} of {len(verdicts)} suspect")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=["make", "score", "clean"])
    parser.add_argument("work", type=Path)
    parser.add_argument("designs", nargs="*", type=Path)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--hosts", nargs="+", type=Path)
    parser.add_argument("--copies", type=int, default=5)
    parser.add_argument("--only", nargs="+", help="some patterns by name, among which may be the contest's")
    parser.add_argument("--seed", default="0")
    parser.add_argument("--program", default="laocoon")
    parser.add_argument("--also", nargs="*", type=Path, default=[], help="further patterns for `clean`")
    options = parser.parse_args()
    {"make": make, "score": score, "clean": clean}[options.job](options)


if __name__ == "__main__":
    main()
