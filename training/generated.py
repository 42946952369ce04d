"""Clean RTL made up from ordinary blocks. Timers, decoders, comparators and error correction are the hard negatives."""

import random
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Word:
    name: str
    width: int

    def __str__(self) -> str:
        return self.name


class Design:
    """Blocks draw their operands from what earlier blocks made. Whatever nothing reads becomes an output."""

    def __init__(self, rng: random.Random, clocked: bool) -> None:
        self.rng = rng
        self.width = rng.choice([4, 8, 8, 8, 12, 16, 16, 32])
        self.asynchronous = rng.random() < 0.6
        self.has_reset = rng.random() < 0.85
        self.ports = ["input clk", *["input rst"] * self.has_reset] if clocked else []
        self.lines: list[str] = []
        self.made: list[Word] = []
        self.inputs: list[Word] = []
        self.unread: list[Word] = []
        self.count = 0

    def fresh(self, width: int) -> Word:
        self.count += 1
        return Word(f"w{self.count}", width)

    def port(self, width: int) -> Word:
        word = self.fresh(width)
        self.ports.append(f"input [{width - 1}:0] {word}")
        self.inputs.append(word)
        return word

    def word(self, width: int) -> Word:
        fitting = [w for w in self.made + self.inputs if w.width == width or 1 < width < w.width]
        if not fitting or self.rng.random() < 0.2:
            return self.port(width)
        word = self.rng.choice([w for w in fitting if w in self.unread] * 3 + fitting)
        if word.width > width:
            return self.wire(width, f"{word} >> {self.rng.choice([0, word.width - width])}")
        if word in self.unread:
            self.unread.remove(word)
        return word

    def bit(self) -> str:
        if self.rng.random() < 0.15:
            return f"{self.word(self.width)}[{self.rng.randrange(self.width)}]"
        return self.word(1).name

    def wire(self, width: int, value: str) -> Word:
        word = self.fresh(width)
        self.lines.append(f"wire [{width - 1}:0] {word} = {value};")
        return word

    def register(self, width: int, value: str, start: int = 0) -> Word:
        """In `value`, @ is the register itself."""
        word = self.fresh(width)
        edge = " or posedge rst" if self.asynchronous and self.has_reset else ""
        reset = f"if (rst) {word} <= {start}; else " if self.has_reset else ""
        self.lines.append(f"reg [{width - 1}:0] {word};")
        self.lines.append(f"always @(posedge clk{edge}) {reset}{word} <= {value.replace('@', word.name)};")
        return word

    def offer(self, *words: Word) -> None:
        self.made += words
        self.unread += words

    def text(self) -> str:
        shown = [word for word in self.made if word in self.unread or self.rng.random() < 0.15]
        ports = self.ports + [f"output [{word.width - 1}:0] o_{word}" for word in shown]
        outputs = [f"assign o_{word} = {word};" for word in shown]
        return "\n".join([f"module top({', '.join(ports)});", *self.lines, *outputs, "endmodule\n"])


def cases(select: object, values: list[str]) -> str:
    return "".join(f"{select} == {index} ? ({value}) : " for index, value in enumerate(values[:-1])) + f"({values[-1]})"


def joined(bits: list[str]) -> str:
    return "{" + ", ".join(bits) + "}"


def alu(d: Design) -> None:
    a, b, bits = d.word(d.width), d.word(d.width), d.rng.randint(1, 3)
    operations = [f"{a} {op} {b}" for op in "+-&|^<"] + [f"~{a}", f"{a} << 1", f"{a} >> 1", f"{a} + 1", f"{b}"]
    result = d.wire(d.width, cases(d.word(bits), d.rng.sample(operations, 1 << bits)))
    d.offer(result, *[d.wire(1, f"{result} == 0")] * d.rng.randint(0, 1))


def adder(d: Design) -> None:
    total = d.wire(d.width + 1, f"{d.word(d.width)} {d.rng.choice('+-')} {d.word(d.width)} + {d.bit()}")
    saturated = f"{total}[{d.width}] ? ~0 : {total}"
    d.offer(d.wire(d.width, d.rng.choice([total.name, saturated])), d.wire(1, f"{total}[{d.width}]"))


def multiplier(d: Design) -> None:
    width = min(d.width, d.rng.choice([4, 6, 8, 10]))
    d.offer(d.wire(2 * width, f"{d.word(width)} * {d.word(width)}"))


def divider(d: Design) -> None:
    width = min(d.width, 6)
    d.offer(d.wire(width, f"{d.word(width)} {d.rng.choice('/%')} {d.word(width)}"))


def comparator(d: Design) -> None:
    a, b = d.word(d.width), d.word(d.width)
    relation = d.wire(1, d.rng.choice([f"{a} == {b}", f"{a} != {b}", f"{a} < {b}", f"|({a} & {b})", f"&{a}", f"~|{a}"]))
    d.offer(d.rng.choice([relation, relation, d.wire(d.width, f"{relation} ? {a} : {b}")]))


def selector(d: Design) -> None:
    bits = d.rng.randint(1, 2)
    d.offer(d.wire(d.width, cases(d.word(bits), [d.word(d.width).name for _ in range(1 << bits)])))


def bitwise(d: Design) -> None:
    a, b = d.word(d.width), d.word(d.width)
    mask = f"{{{d.width}{{{d.bit()}}}}}"
    forms = [
        f"{a} ^ {b}",
        f"{a} & {b}",
        f"{a} ^ ({a} >> 1)",
        f"{a} ^ {mask}",
        f"{a} & {mask}",
        f"{d.bit()} ? -{a} : {a}",
    ]
    d.offer(d.wire(d.width, d.rng.choice(forms)))


def shifter(d: Design) -> None:
    a, amount = d.word(d.width), d.word((d.width - 1).bit_length())
    d.offer(d.wire(d.width, d.rng.choice([f"{a} << {amount}", f"{{{a}, {a}}} >> {amount}", f"1 << {amount}"])))


def priority(d: Design) -> None:
    a = d.wire(d.width, f"{d.word(d.width)} & ~{d.word(d.width)}") if d.rng.random() < 0.5 else d.word(d.width)
    first = "".join(f"{a}[{index}] ? {index} : " for index in range(d.width)) + "0"
    ones = " + ".join(f"{a}[{index}]" for index in range(d.width))
    chosen = [d.wire(d.width.bit_length(), first), d.wire(d.width, f"{a} & -{a}"), d.wire(d.width.bit_length(), ones)]
    d.offer(d.rng.choice(chosen), d.wire(1, d.rng.choice([f"|{a}", f"^{a}"])))


def error_correction(d: Design) -> None:
    checks = d.width.bit_length() + d.rng.randint(1, 2)
    data, check = d.word(d.width), d.word(checks)
    codes = d.rng.sample([code for code in range(1 << checks) if code.bit_count() > 1], d.width)
    masks = [sum((code >> row & 1) << index for index, code in enumerate(codes)) for row in range(checks)]
    parities = joined([f"^({data} & {d.width}'d{mask})" for mask in reversed(masks)])
    syndrome = d.wire(checks, f"{check} ^ {parities}")
    d.offer(d.wire(d.width, f"{data} ^ {joined([f'{syndrome} == {code}' for code in reversed(codes)])}"))


def product(d: Design, signals: list[str], most: int) -> str:
    chosen = d.rng.sample(signals, d.rng.randint(2, min(most, len(signals))))
    return " & ".join(d.rng.choice(["", "~"]) + signal for signal in chosen)


def two_level_logic(d: Design) -> None:
    width = d.rng.randint(5, 14)
    code = d.word(width)
    signals = [f"{code}[{index}]" for index in range(width)] + [d.bit() for _ in range(d.rng.randint(0, 4))]
    terms = [d.wire(1, product(d, signals, 9)).name for _ in range(d.rng.randint(6, 24))]
    d.offer(*(d.wire(1, " | ".join(d.rng.sample(terms, d.rng.randint(1, 5)))) for _ in range(d.rng.randint(2, 8))))


def glue(d: Design) -> None:
    signals = [d.bit() for _ in range(d.rng.randint(4, 10))]
    for _ in range(d.rng.randint(6, 30)):
        near = signals[-10:]
        forms = [product(d, near, 4), f"~({product(d, near, 3)})", f"{product(d, near, 3)} | {product(d, near, 3)}"]
        signals.append(d.wire(1, d.rng.choice([*forms * 2, " ^ ".join(d.rng.sample(near, 2))])).name)
    d.offer(*(Word(name, 1) for name in signals[-4:]))


def address_decoder(d: Design) -> list[Word]:
    width = d.rng.choice([3, 4, 6, 8, 12, 16, 32])
    address, strobe = d.word(width), d.bit()
    base = d.rng.getrandbits(min(width, d.rng.choice([4, 8, 12]))) << max(0, width - 12) & ~7
    return [d.wire(1, f"{strobe} & ({address} == {width}'d{base + step})") for step in range(d.rng.randint(2, 6))]


def decoder(d: Design) -> None:
    d.offer(*address_decoder(d))


def register_bank(d: Design) -> None:
    data, write, selects = d.word(d.width), d.bit(), address_decoder(d)
    bank = [d.register(d.width, f"{write} & {select} ? {data} : @") for select in selects]
    d.offer(d.wire(d.width, "".join(f"{s} ? {r} : " for s, r in zip(selects, bank, strict=True)) + "0"), bank[0])


def pipeline(d: Design) -> None:
    data = d.word(d.width)
    forms = [f"{data}", f"{d.bit()} ? {data} : @", f"{d.bit()} ? @ + {data} : @", f"{d.bit()} ? 0 : @ | {data}"]
    d.offer(d.register(d.width, d.rng.choice(forms)))


def counter(d: Design) -> None:
    width, step = d.rng.choice([3, 4, 8, d.width]), f"@ + {d.rng.choice([1, 1, 1, 2, 4])}"
    forms: list[Callable[[], str]] = [
        lambda: step,
        lambda: f"{d.bit()} ? {step} : @",
        lambda: f"{d.bit()} ? 0 : {d.bit()} ? {step} : @",
        lambda: f"{d.bit()} ? {d.word(width)} : {d.bit()} ? {step} : @",
        lambda: f"{d.bit()} ? ({d.bit()} ? @ + 1 : @ - 1) : @",
    ]
    count = d.register(width, d.rng.choice(forms)())
    d.offer(count, *[d.wire(1, d.rng.choice([f"&{count}", f"{count} < {d.word(width)}"]))] * d.rng.randint(0, 1))


def timer(d: Design) -> Word:
    width = d.rng.choice([4, 6, 8, 10, 16, 24])
    limit = d.rng.choice([str(d.rng.randrange(1 << width - 1, 1 << width)), None]) or d.word(width).name
    if d.rng.random() < 0.5:
        return d.wire(1, f"{d.register(width, f'{d.bit()} | @ == 0 ? {limit} : @ - 1')} == 0")
    running = d.rng.choice(["1", None]) or d.bit()
    return d.wire(1, f"{d.register(width, f'!{running} | @ == {limit} ? 0 : @ + 1')} == {limit}")


def ticker(d: Design) -> None:
    tick = timer(d)
    d.offer(d.register(1, d.rng.choice([f"{tick}", f"@ ^ {tick}", f"{tick} | @ & ~{d.bit()}"])))


def serial_port(d: Design) -> None:
    tick, start, data = timer(d), d.bit(), d.word(8)
    left = d.register(4, f"@ == 0 ? ({start} ? 10 : 0) : {tick} ? @ - 1 : @")
    shift = d.register(10, f"{left} == 0 ? {{1'b1, {data}, 1'b0}} : {tick} ? {{{d.bit()}, @[9:1]}} : @")
    d.offer(d.wire(1, f"{shift}[0] | {left} == 0"), d.register(1, f"{left} == 1 & {tick}"))
    d.offer(*[d.register(8, f"{left} == 1 ? {shift}[9:2] : @")] * d.rng.randint(0, 1))


def shift_register(d: Design) -> None:
    shifted = f"{{@, {d.bit()}}}"
    d.offer(
        d.register(
            d.width, d.rng.choice([shifted, f"{d.bit()} ? {shifted} : @", f"{d.bit()} ? {d.word(d.width)} : @ << 1"])
        )
    )


def checksum(d: Design) -> None:
    width = d.rng.choice([5, 8, 16, 32])
    polynomial, seed = d.rng.getrandbits(width) & d.rng.getrandbits(width) | 1, d.rng.getrandbits(min(width, 30)) | 1
    galois = f"@ << 1 ^ (@[{width - 1}] ^ {d.bit()} ? {width}'d{polynomial} : 0)"
    fibonacci = f"{{@, @[{width - 1}] ^ @[{width - 2}] ^ @[{width // 2}] ^ @[1]}}"
    state = d.register(width, f"{d.bit()} ? {d.rng.choice([galois, fibonacci])} : @", seed)
    d.offer(d.rng.choice([state, state, d.wire(1, f"{state} == 0"), d.wire(2, f"{state}")]))


def queue(d: Design) -> None:
    bits, width = d.rng.randint(1, 3), min(d.width, 8)
    push, pop, data, full, empty = d.bit(), d.bit(), d.word(width), d.fresh(1), d.fresh(1)
    d.lines.append(f"wire {full}, {empty};")
    head, tail = (d.register(bits + 1, f"@ + ({go} & !{stop})") for go, stop in [(push, full), (pop, empty)])
    d.lines.append(f"assign {empty} = {head} == {tail}, {full} = ({head} ^ {tail}) == {1 << bits};")
    rows = [d.register(width, f"{push} & {head}[{bits - 1}:0] == {row} ? {data} : @").name for row in range(1 << bits)]
    d.offer(d.wire(width, cases(f"{tail}[{bits - 1}:0]", rows)), full, empty)


def state_machine(d: Design) -> None:
    states, events = d.rng.randint(3, 14), [d.bit() for _ in range(d.rng.randint(2, 6))]
    steps = []
    for at in range(states):
        event = d.rng.choice([*events, product(d, events, 3)])
        steps.append(f"{event} ? {(at + 1) % states} : {d.rng.choice([at, at, 0, d.rng.randrange(states)])}")
    state = d.register((states - 1).bit_length(), cases("@", steps))
    for _ in range(d.rng.randint(2, 5)):
        active = " | ".join(f"{state} == {at}" for at in d.rng.sample(range(states), d.rng.randint(1, 2)))
        d.offer(d.rng.choice([d.wire, d.register])(1, active))


def flags(d: Design) -> None:
    signal = d.bit()
    late = d.register(1, signal)
    d.offer(d.rng.choice([late, d.wire(1, f"{signal} & ~{late}"), d.register(1, f"{signal} | @ & ~{d.bit()}")]))


def prescaled_counter(d: Design) -> None:
    """Only its upper bits are read."""
    hidden, shown, run = d.rng.randint(3, 9), d.rng.choice([2, 4, 8]), d.rng.choice(["1", d.bit()])
    carry = f"{run} & &{d.register(hidden, d.rng.choice([f'@ + {run}', f'{d.bit()} ? 0 : @ + {run}']))}"
    forms = [f"@ + ({carry})", f"{d.bit()} ? {d.word(shown)} : @ + ({carry})", f"{d.bit()} ? 0 : @ + ({carry})"]
    d.offer(d.register(shown, d.rng.choice(forms)))


def status(d: Design) -> None:
    """Any of several conditions, some of them a cycle old, raises a flag."""
    signals = [d.bit() for _ in range(d.rng.randint(4, 10))]
    causes = [product(d, signals, 4) for _ in range(d.rng.randint(2, 5))]
    raised = " | ".join(d.register(1, cause).name if d.rng.random() < 0.4 else cause for cause in causes)
    d.offer(d.register(1, d.rng.choice([raised, f"{raised} | @ & ~{d.bit()}"])))


COMBINATIONAL = [
    *[alu, adder, comparator, selector, bitwise, glue, two_level_logic] * 2,
    *[multiplier, divider, shifter, priority, error_correction, decoder],
]
SEQUENTIAL = [
    *[pipeline, counter, state_machine, flags] * 3,
    *[register_bank, ticker, serial_port, shift_register, checksum, queue],
]


# Designs of these seeds are larger. Later ones also hold blocks that look most like triggers.
LARGE = range(500, 560)


def generated_rtl(seed: int) -> str:
    """A module named `top`. One in four has no clock."""
    rng = random.Random(seed)
    clocked = seed % 4 != 0
    design = Design(rng, clocked)
    for _ in range(rng.choice([2, 3, 5, 8, 12, 16, 22] if seed not in LARGE else [30, 45, 60])):
        rng.choice(SEQUENTIAL if clocked and rng.random() < 0.6 else COMBINATIONAL)(design)
        if clocked and seed >= LARGE.stop and rng.random() < 0.4:
            rng.choice([prescaled_counter, prescaled_counter, status])(design)
    return design.text()
