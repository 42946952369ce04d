"""Clean bus peripherals made up from the blocks that look most like Trojans: locks, bit counters and timeouts."""

import json
import random
from collections.abc import Callable
from pathlib import Path


class Peripheral:
    """Blocks add registers to one address map, and statements to one process."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.width = rng.choice([8, 16, 32, 32, 64])
        self.stride = rng.choice([1, 1, 2, 4, 4, 8])
        self.ports: list[str] = []
        self.lines: list[str] = []
        self.resets: list[str] = []
        self.steps: list[str] = []
        # For each address in turn, what a write does and what a read gives.
        self.map: list[tuple[str, str]] = []

    def register(self, width: int, at_reset: int = 0) -> str:
        name = f"r{len(self.resets)}"
        self.lines.append(f"reg [{width - 1}:0] {name};")
        self.resets.append(f"{name} <= {at_reset};")
        return name

    def input(self) -> str:
        name = f"i{len(self.ports)}"
        self.ports.append(f"input {name}")
        return name

    def output(self, width: int, value: str) -> None:
        name = f"o{len(self.ports)}"
        self.ports.append(f"output [{width - 1}:0] {name}")
        self.lines.append(f"assign {name} = {value};")

    def setting(self) -> str:
        """A word that the bus writes. A lock may guard it until the next reset, and hide it."""
        word = self.register(self.width)
        if self.rng.random() < 0.6:
            self.map.append((f"{word} <= wdata;", self.rng.choice([word, word, ""])))
            return word
        is_open_at = self.rng.getrandbits(1)
        lock = self.register(1, is_open_at)
        is_open = lock if is_open_at else f"!{lock}"
        self.map.append(
            (f"if ({is_open}) {word} <= wdata;", self.rng.choice([word, "", *2 * [f"{is_open} ? {word} : 0"]]))
        )
        closing = self.rng.choice(["", "", "if (wdata[0]) "])
        self.map.append((f"{closing}{lock} <= {1 - is_open_at};", self.rng.choice(["", "", lock])))
        return word

    def tick(self) -> str:
        """True once in a period that is fixed, or set by the bus."""
        count, period = self.register(16), self.rng.choice([0, 0, 3, 15, 433]) or self.setting()
        self.steps.append(f"{count} <= {count} == {period} ? 0 : {count} + 1;")
        return f"{count} == {period}"

    def text(self) -> str:
        self.rng.shuffle(self.map)
        writes = [f"{self.stride * place}: begin {write} end" for place, (write, _) in enumerate(self.map) if write]
        reads = [f"{self.stride * place}: rdata <= {read};" for place, (_, read) in enumerate(self.map) if read]
        address_bits = (self.stride * len(self.map)).bit_length() + self.rng.choice([0, 1, 3, 8])
        word = f"[{self.width - 1}:0]"
        bus = f"input [{address_bits - 1}:0] addr, input {word} wdata, output reg {word} rdata"
        header = f"module top(input clk, input rst, input we, input re, {', '.join([bus, *self.ports])});"
        process = [f"always @(posedge clk{self.rng.choice(['', ' or posedge rst'])})", "if (rst) begin", *self.resets]
        process += ["rdata <= 0;", "end else begin", *self.steps, "if (we) case (addr)", *writes, "endcase"]
        process += ["if (re) case (addr)", *reads, "default: rdata <= 0;", "endcase", "end"]
        return "\n".join([header, *self.lines, *process, "endmodule\n"])


def rounds(design: Peripheral) -> None:
    """An engine that a write starts, and whose result may be hidden while it works."""
    rng, top = design.rng, design.width - 1
    operand, state = design.setting(), design.register(design.width)
    count = rng.choice([6, 8, 10, 14, 16, 20, 31, 32, 64])
    counter = design.register(count.bit_length())
    turn = rng.randint(1, top)
    turned = f"{{{state}[{turn - 1}:0], {state}[{top}:{turn}]}}"
    mixed = rng.choice(
        [f"{turned} ^ {operand}", f"{turned} + ({state} & {operand})", f"({turned} ^ {state}) - {operand}"]
    )
    start, step = rng.choice([(count, f"{counter} - 1"), (1, f"{counter} == {count} ? 0 : {counter} + 1")])
    design.steps.append(f"if ({counter} != 0) begin {state} <= {mixed}; {counter} <= {step}; end")
    result = rng.choice([state, f"{counter} != 0 ? 0 : {state}"])
    design.map.append((f"{state} <= wdata; {counter} <= {start};", rng.choice([state, result])))
    design.output(design.width, rng.choice([result, f"{counter} ? 0 : {state}"]))


def timer(design: Peripheral) -> None:
    limit, count, fired = design.setting(), design.register(design.width), design.register(1)
    restart = design.rng.choice(["", f"{count} <= 0;"])
    design.steps.append(f"{count} <= {count} + 1; if ({count} == {limit}) begin {fired} <= 1; {restart} end")
    design.map.append((f"{fired} <= 0;", design.rng.choice([count, fired])))
    design.output(1, fired)


def timeout(design: Peripheral) -> None:
    """A request that is given up if nothing answers it."""
    cycles = design.rng.choice([15, 63, 100, 255, 1000, 4095])
    waiting, count, failed = design.register(1), design.register(cycles.bit_length()), design.register(1)
    design.steps.append(f"{count} <= {waiting} ? {count} + 1 : 0; if ({design.input()}) {waiting} <= 0;")
    design.steps.append(f"if ({count} == {cycles}) begin {waiting} <= 0; {failed} <= 1; end")
    design.map.append((f"{waiting} <= 1; {failed} <= 0;", f"{{{failed}, {waiting}}}"))
    design.output(1, waiting)


def transmitter(design: Peripheral) -> None:
    """A shift register that a write loads, and that shifts until its bits are counted out."""
    rng = design.rng
    data = rng.choice([5, 7, 8, 8])
    framed, bits = rng.choice([(f"wdata[{data - 1}:0]", data), (f"{{2'b11, wdata[{data - 1}:0], 1'b0}}", data + 3)])
    shift, left = design.register(bits, rng.choice([0, 2**bits - 1])), design.register(bits.bit_length())
    shifted = f"{{1'b{rng.getrandbits(1)}, {shift}[{bits - 1}:1]}}"
    design.steps.append(f"if ({left} != 0 && {design.tick()}) begin {shift} <= {shifted}; {left} <= {left} - 1; end")
    design.map.append((f"{shift} <= {framed}; {left} <= {bits};", rng.choice(["", "", f"{left} != 0"])))
    design.output(1, f"{shift}[0]")


def receiver(design: Peripheral) -> None:
    count_bits = design.rng.choice([2, 3, 3, 4])
    bits = 2**count_bits
    shift, count, full = design.register(bits), design.register(count_bits), design.register(1)
    shifted = f"{shift} <= {{{shift}[{bits - 2}:0], {design.input()}}}; {count} <= {count} + 1;"
    design.steps.append(f"if ({design.tick()}) begin {shifted} {full} <= {count} == {bits - 1}; end")
    design.map += design.rng.choice([[("", f"{{{shift}, {full}}}")], [("", shift), (f"{full} <= 0;", full)]])


def pins(design: Peripheral) -> None:
    design.output(design.width, f"{design.setting()} {design.rng.choice('&|^')} {design.setting()}")


BLOCKS: list[Callable[[Peripheral], None]] = [rounds, rounds, timer, timeout, transmitter, receiver, pins]


def write_register_blocks(count: int, output: Path) -> None:
    for seed in range(count):
        design = Peripheral(random.Random(seed))
        for block in design.rng.sample(BLOCKS, design.rng.randint(2, 5)):
            block(design)
        folder = output / f"registers-{seed}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "design.v").write_text(design.text())
        labels = {"top": "top", "files": ["design.v"], "trojan": {}, "project": folder.name}
        (folder / "design.json").write_text(json.dumps(labels) + "\n")
