"""A flat netlist as Yosys's JSON gives it: a net is a number, or "0" or "1"."""

import itertools
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

Net = int | str
OUTPUT_PINS = ("Y", "Q", "QN")
BUFFERS = ("INV", "BUF")


@dataclass
class Gate:
    cell: str
    pins: dict[str, Net]

    @property
    def output(self) -> Net:
        return next(net for pin, net in self.pins.items() if pin in OUTPUT_PINS)

    @property
    def inputs(self) -> list[Net]:
        return [net for pin, net in self.pins.items() if pin not in OUTPUT_PINS]


class Flat:
    def __init__(self, text: str) -> None:
        modules = json.loads(text)["modules"].values()
        top = next(module for module in modules if "top" in module["attributes"])
        self.inputs: list[Net] = [net for p in top["ports"].values() if p["direction"] == "input" for net in p["bits"]]
        self.outputs: list[Net] = [net for p in top["ports"].values() if p["direction"] != "input" for net in p["bits"]]
        self.named: dict[str, list[Net]] = {name: net["bits"] for name, net in top["netnames"].items()}
        self.gates = {
            name: Gate(cell["type"], {pin: nets[0] for pin, nets in cell["connections"].items() if nets})
            for name, cell in top["cells"].items()
        }
        self.drivers = {
            net: name for name, gate in self.gates.items() for pin, net in gate.pins.items() if pin in OUTPUT_PINS
        }

    def source(self, net: Net) -> Net:
        """The net that this one copies or inverts."""
        while net in self.drivers and self.gates[self.drivers[net]].cell in BUFFERS:
            net = self.gates[self.drivers[net]].inputs[0]
        return net

    def cone(self, nets: Iterable[Net], stops: frozenset[Net] = frozenset()) -> set[str]:
        """The gates that the nets depend on, short of `stops`."""
        found: set[str] = set()
        pending = list(nets)
        while pending:
            net = pending.pop()
            if net in self.drivers and self.drivers[net] not in found and self.source(net) not in stops:
                found.add(self.drivers[net])
                pending += self.gates[self.drivers[net]].inputs
        return found

    def unused_nets(self) -> Iterator[int]:
        nets = [*self.inputs, *self.outputs, *(net for gate in self.gates.values() for net in gate.pins.values())]
        return itertools.count(max(net for net in nets if isinstance(net, int)) + 1)

    def verilog(self) -> tuple[str, dict[str, str]]:
        """The design, and the name that it gives each gate."""

        def written(net: Net) -> str:
            return f"n{net}" if isinstance(net, int) else f"1'b{int(net == '1')}"

        names = {name: f"g{index}" for index, name in enumerate(self.gates)}
        ports = [f"input n{net}" for net in self.inputs] + [f"output o{index}" for index in range(len(self.outputs))]
        lines = [f"module top({', '.join(ports)});"]
        nets = {net for gate in self.gates.values() for net in gate.pins.values() if isinstance(net, int)}
        lines += [f"wire n{net};" for net in sorted(nets - set(self.inputs))]
        lines += [f"assign o{index} = {written(net)};" for index, net in enumerate(self.outputs)]
        for name, gate in self.gates.items():
            pins = ", ".join(f".{pin}({written(net)})" for pin, net in gate.pins.items())
            lines.append(f"{gate.cell} {names[name]} ({pins});")
        return "\n".join([*lines, "endmodule\n"]), names
