"""Scripts by which Yosys and ABC compare two designs. Each design is given as the commands that read it."""

from pathlib import Path

PROVED_BY_YOSYS = "Equivalence successfully proven"
PROVED_BY_ABC = "Networks are equivalent"


def equiv_passes(gold: str, gate: str, top: str) -> str:
    plain = f"proc; flatten; memory; async2sync; opt_clean; rename {top}"
    return (
        f"{gold}; {plain} gold; hierarchy -top gold; design -stash gold; "
        f"{gate}; {plain} gate; design -copy-from gold gold; "
        "equiv_make gold gate equiv; hierarchy -top equiv; equiv_simple -undef; equiv_induct -undef; equiv_status"
    )


def to_aiger(design: str, path: Path) -> str:
    """With each `x` and each stored bit's value at power-up taken as 0."""
    steps = "proc; flatten; memory; async2sync; techmap; dffunmap; setundef -undriven -zero -init; aigmap; opt_clean"
    return f"{design}; {steps}; write_aiger -zinit -symbols {path}"


def dprove(gold: Path, gate: Path) -> str:
    return f"miter {gold} {gate}; dprove"
