"""A small cell library of our own, in the three forms that laocoon, Yosys and ABC read."""

from pathlib import Path

PINS = "ABCDE"


def _wide(prefix: str, operator: str, inverts: bool, widest: int) -> dict[str, tuple[str, float]]:
    found = {}
    for width in range(2, widest + 1):
        body = operator.join(PINS[:width])
        found[f"{prefix}{width}"] = (f"!({body})", width + 1.0) if inverts else (body, width + 2.0)
    return found


# Each combinational cell's function and area.
GATES = {
    "INV": ("!A", 2.0),
    "BUF": ("A", 3.0),
    **_wide("NAND", "&", True, 4),
    **_wide("NOR", "|", True, 5),
    **_wide("AND", "&", False, 4),
    **_wide("OR", "|", False, 5),
    "XOR2": ("(A&!B)|(!A&B)", 6.0),
    "XNOR2": ("(A&B)|(!A&!B)", 6.0),
    "MUX2": ("(A&!C)|(B&C)", 7.0),
    "AOI21": ("!((A&B)|C)", 4.0),
    "OAI21": ("!((A|B)&C)", 4.0),
    "AOI22": ("!((A&B)|(C&D))", 5.0),
    "OAI22": ("!((A|B)&(C|D))", 5.0),
    "AO21": ("(A&B)|C", 5.0),
    "AO22": ("(A&B)|(C&D)", 6.0),
}

_NARROW = ["INV", "BUF", "NAND2", "NOR2", "AND2", "OR2", "XOR2", "XNOR2"]
_SIMPLE = [name for name in GATES if name.startswith(("INV", "BUF", "NAND", "NOR", "AND", "OR"))]
# The cells that ABC may use, by style of library.
STYLES = {"narrow": _NARROW, "wide": [*_SIMPLE, "XOR2", "XNOR2"], "no-xor": _SIMPLE, "complex": list(GATES)}

# Yosys's name for each storage cell, ours, and what it does besides storing D.
STORAGE = {
    "$_DFF_P_": ("DFF", "@clock C"),
    "$_DFF_PN0_": ("DFFR", "@clock C; @clear !R"),
    "$_DFF_PN1_": ("DFFS", "@clock C; @preset !R"),
    "$_DFFSR_PNN_": ("DFFSR", "@clock C; @clear !R; @preset !S"),
    "$_DLATCH_P_": ("LATCH", "@enable E"),
}


def pins_of(function: str) -> list[str]:
    return [pin for pin in PINS if pin in function]


def write_library(folder: Path) -> None:
    """Writes `training.cells`, `models.v` and a `STYLE.genlib` for each style."""
    native = {"XOR2": "A^B", "XNOR2": "!(A^B)"}
    cells = ["library training", "ZERO: Y = 0", "ONE: Y = 1"]
    models = ["module ZERO(output Y); assign Y = 0; endmodule", "module ONE(output Y); assign Y = 1; endmodule"]
    for name, (function, _) in GATES.items():
        cells.append(f"{name}: Y = {native.get(name, function)}")
        models.append(
            f"module {name}(input {', '.join(pins_of(function))}, output Y); assign Y = {function}; endmodule"
        )
    for name, controls in STORAGE.values():
        pins = ", ".join(["D", *(part[-1] for part in controls.split("; "))])
        for cell, stored, inputs in [(name, "D", pins), (f"S{name}", "!SE D | SE SI", f"{pins}, SE, SI")]:
            cells.append(f"{cell}: {controls}; @next {stored}; Q = IQ")
            models.append(f"(* blackbox *) module {cell}(input {inputs}, output Q); endmodule")
    (folder / "training.cells").write_text("\n".join(cells) + "\n")
    (folder / "models.v").write_text("\n".join(models) + "\n")
    for style, names in STYLES.items():
        lines = ["GATE ZERO 0 Y=CONST0;", "GATE ONE 0 Y=CONST1;"]
        for name in names:
            function, area = GATES[name]
            formula = function.replace("&", "*").replace("|", "+")
            lines.append(f"GATE {name} {area} Y={formula}; PIN * UNKNOWN 1 999 1 0 1 0")
        (folder / f"{style}.genlib").write_text("\n".join(lines) + "\n")
