"""Generated netlists of any size, in the gscl45 cells."""

import random
from pathlib import Path

PORT_BITS = 64
# Each cell with its inputs and its function.
GATES = [
    ("INVX1", "A", "~A"),
    ("NAND2X1", "AB", "~(A & B)"),
    ("NOR2X1", "AB", "~(A | B)"),
    ("XOR2X1", "AB", "A ^ B"),
    ("AOI21X1", "ABC", "~(A & B | C)"),
    ("MUX2X1", "ABS", "~(S ? A : B)"),
]
MODELS = "".join(
    f"module {cell}(input {', '.join(pins)}, output Y); assign Y = {function}; endmodule\n"
    for cell, pins, function in GATES
)
MODELS += "module DFFPOSX1(input CLK, D, output reg Q); always @(posedge CLK) Q <= D; endmodule\n"


def design(folder: Path, gates: int, seed: int = 0) -> Path:
    """One cell in ten is a flip-flop. A gate reads the one before it, so that all logic is live, and others nearby."""
    path, rng = folder / f"generated{gates}-{seed}.v", random.Random(gates + seed)
    if path.exists():
        return path
    folder.mkdir(parents=True, exist_ok=True)
    with path.with_suffix(".part").open("w") as file:
        file.write(f"module generated(clk, in, out);\ninput clk;\ninput [{PORT_BITS - 1}:0] in;\n")
        file.write(f"output [{PORT_BITS - 1}:0] out;\n")
        file.writelines(f"wire n{gate};\n" for gate in range(gates))
        for gate in range(gates):
            if gate % 10 == 9:
                file.write(f"DFFPOSX1 U{gate} (.CLK(clk), .D(n{gate - 1}), .Q(n{gate}));\n")
                continue
            cell, pins, _ = rng.choice(GATES)
            sources = [gate - 1, *(gate - rng.randint(2, 1000) for _ in pins[1:])]
            nets = (f"n{source}" if source >= 0 else f"in[{source % PORT_BITS}]" for source in sources)
            connections = ", ".join(f".{pin}({net})" for pin, net in zip(pins, nets, strict=True))
            file.write(f"{cell} U{gate} ({connections}, .Y(n{gate}));\n")
        file.writelines(f"assign out[{bit}] = n{gates - 1 - bit}; \n" for bit in range(PORT_BITS))
        file.write("endmodule\n")
    return path.with_suffix(".part").rename(path)
