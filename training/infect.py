"""Infected designs: `laocoon insert`, then Yosys, so that Trojan and host merge."""

import json
import random
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .flat import BUFFERS, Flat, Gate, Net
from .hosts import random_flow
from .synthesis import Flow, remap

# Most Trojans in the literature flip or force a net.
PAYLOADS = {
    "flip": 10,
    "force": 6,
    "leak": 2,
    "swap": 1,
    "offset": 1,
    "seize": 2,
    "ring-oscillator": 2,
    "masked-load": 1,
}
# Synthesis deletes these, as they reach no output.
UNOBSERVED = ("ring-oscillator", "masked-load")
CLOCKED = re.compile(r"DFF|posedge|\.CLK\(")


@dataclass(frozen=True)
class Kind:
    trigger: str
    weight: int
    sizes: tuple[int, ...]
    rarities: tuple[float, ...] = ()
    payload: str | None = None
    clocked: bool = True


KINDS = [
    Kind("rare-nets", 12, (6, 8, 8, 9, 10, 10, 11, 12, 12, 14, 16, 20), (0.1, 0.2, 0.3, 0.5), clocked=False),
    Kind("clauses", 10, (8, 10, 12, 14, 16, 16, 20), (0, 0, 0, 0.1, 0.3), clocked=False),
    Kind("clauses", 1, (3, 4, 5), payload="offset", clocked=False),
    Kind("comparator", 3, (16, 24, 32, 32, 48, 64), clocked=False),
    Kind("comparator", 1, (3, 4, 5, 6, 8), payload="offset", clocked=False),
    Kind("state-pattern", 4, (16, 20, 24, 28, 32), clocked=False),
    Kind("register-value", 8, (16, 24, 32, 32, 32, 48, 64)),
    Kind("history", 3, (8, 8, 12, 16)),
    Kind("latch", 4, (8, 12, 15, 16, 24, 32), (0.1, 0.3, 0.5)),
    Kind("state-machine", 7, (1, 1, 2, 3, 4, 6, 8, 12), (0.1, 0.2, 0.3)),
    Kind("counter", 5, (2, 3, 4, 5, 6, 8), (0.1, 0.3, 0.5)),
    Kind("sequence", 2, (2, 3, 4, 6)),
    Kind("timer", 2, (10, 12, 16, 24, 32, 32)),
    Kind("timer", 2, (8, 10), payload="offset"),
    Kind("streak", 5, (4, 4, 4, 5, 6, 8)),
    Kind("always-on", 4, (), payload="masked-bus"),
    Kind("always-on", 1, (), payload="masked-load"),
    Kind("always-on", 1, (), payload="ring-oscillator", clocked=False),
    Kind("always-on", 1, (), payload="arithmetic", clocked=False),
]


def options(clocked: bool, rng: random.Random) -> list[str]:
    kinds = [kind for kind in KINDS if clocked or not kind.clocked]
    kind = rng.choices(kinds, [kind.weight for kind in kinds])[0]
    payload = kind.payload or rng.choices(list(PAYLOADS), list(PAYLOADS.values()))[0]
    payload_sizes = {
        "ring-oscillator": [3, 5, 9, 15, 29],
        "offset": [8, 12, 16, 32],
        "masked-bus": [8, 8, 16],
        "arithmetic": [8, 16],
    }
    chosen = {
        "trigger": kind.trigger,
        "payload": payload,
        "size": rng.choice(kind.sizes) if kind.sizes else None,
        "rarity": rng.choice(kind.rarities) if kind.rarities else None,
        "payload-size": rng.choice(payload_sizes.get(payload, [1, 1, 1, 1, 2, 3, 4])),
        "seed": rng.getrandbits(32),
    }
    return [f"--{name}={value}" for name, value in chosen.items() if value]


def labels_text(gates: list[str]) -> str:
    return "\n".join(["TROJANED", "TROJAN_GATES", *gates, "END_TROJAN_GATES\n"])


def copy_registers(flat: Flat, trojan: set[str]) -> None:
    """Gives the Trojan copies of the host's bits that it reads, as if nothing else in the host used that register."""
    copies: dict[Net, Net] = {}
    unused = flat.unused_nets()

    def copy(net: Net, depth: int) -> Net:
        gate = flat.gates.get(flat.drivers.get(net, ""))
        if (
            net not in copies
            and gate
            and flat.drivers[net] not in trojan
            and (depth == 0 or "Y" in gate.pins)
            and depth < 3
        ):
            copies[net] = next(unused)
            pins = {pin: copy(other, depth + (gate.cell not in BUFFERS)) for pin, other in gate.pins.items()}
            flat.gates[f"copy of {net}"] = Gate(gate.cell, pins)
        return copies.get(net, net)

    for name in sorted(trojan):
        pins = flat.gates[name].pins
        for pin, net in pins.items():
            source = flat.gates.get(flat.drivers.get(flat.source(net), ""))
            pins[pin] = copy(net, 0) if source and "Q" in source.pins else net


def merge(design: Path, trigger_gates: int, flow: Flow, private_taps: bool) -> None:
    """Re-synthesises the design in place, unless that hides which gates are the Trojan's.

    One boundary is kept, to label by: the nets that leave the trigger or, if that is 0 gates, the whole Trojan.
    """
    text, trojan = design.read_text(), design.with_suffix(".labels").read_text().split()[2:-1]
    pins = {
        found[1]: re.findall(r"\.(\w+)\(([^)]*)\)", found[2])
        for found in re.finditer(r"^ *\w+ (\S+) +\((\..*)\);", text, re.M)
    }
    inside = set(trojan[:trigger_gates] or trojan)
    made = {net for gate in inside for pin, net in pins[gate] if pin in "YQ"}
    read = {net for gate, pairs in pins.items() if gate not in inside for _, net in pairs}
    boundary = made & (read | set(re.findall(r"assign .* = (\S+);", text)))
    if not boundary or not all(re.fullmatch(r"\w+", net) for net in boundary):
        return
    flat = Flat(remap(design, flow, boundary))
    stops = frozenset(flat.source(flat.named[net][0]) for net in boundary)
    stored = {name for name, gate in flat.gates.items() if "Q" in gate.pins}
    host = flat.cone([*flat.outputs, *(flat.gates[name].output for name in stored - set(trojan))], stops)
    live = flat.cone(flat.outputs)
    if host & set(trojan) & stored or any(flat.drivers.get(net) not in live for net in stops):
        return
    found = live - host
    if trigger_gates:
        found |= {name for name in live if any(flat.source(net) in stops for net in flat.gates[name].inputs)}
    flat.gates = {name: gate for name, gate in flat.gates.items() if name in live}
    if private_taps:
        copy_registers(flat, found)
    merged, names = flat.verilog()
    design.write_text(merged)
    design.with_suffix(".labels").write_text(labels_text(sorted(names[name] for name in found)))


def infect(laocoon: Path, library: Path, host: Path, number: int, folder: Path) -> Path | None:
    """One infected copy of a host, named for its kind; None if the host cannot take the kind that is drawn."""
    rng = random.Random(f"{host.parent.name}/{host.name}/{number}")
    text = host.read_text()
    chosen = options(CLOCKED.search(text) is not None, rng)
    trigger, payload = (option.split("=")[1] for option in chosen[:2])
    design = folder / host.parent.name / f"{host.stem}-{trigger}-{payload}-{number}.v"
    if design.exists():
        return design
    command = [str(laocoon), "insert", str(host), *chosen, "--lib", str(library / "training.cells"), "-o", str(design)]
    done = subprocess.run([*command, "--format=json", "--threads=1"], capture_output=True, text=True, check=False)
    if done.returncode:
        return None
    facts = json.loads(done.stdout)["designs"][0]
    for extension in [".stimulus", ".tb.sv"]:
        design.with_suffix(extension).unlink()
    allowed = {"always-on": 1.0, "streak": 0.6, "clauses": 0.25}.get(trigger, 0.25 if payload == "offset" else 0.01)
    if facts["random_firings"] > allowed * facts["random_cycles"]:
        design.unlink()
        design.with_suffix(".labels").unlink()
        return None
    if payload not in UNOBSERVED and "always" not in text and number % 2:
        whole = payload in ("offset", "masked-bus", "seize", "arithmetic")
        merge(design, 0 if whole else facts["trigger_gates"], random_flow(library, rng), trigger == "register-value")
    return design
