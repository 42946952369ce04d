"""RTL, FPGA netlists and the other formats, lowered to gates, against Icarus Verilog on random stimuli."""

import random
import re
import shutil
from importlib.metadata import distribution
from pathlib import Path

import pytest
from circuits import Design, run

EVERY_RESOURCE = Path(__file__).parent / "designs" / "every_resource.v"
YOSYS_MODELS = Path(shutil.which("yosys") or "").resolve().parent.parent / "share" / "yosys"


class Driven(Design):
    """A design whose clocks and resets are known by their names, so that no guess of ours shapes the stimulus."""

    def __init__(self, laocoon, path, top):
        self.laocoon, self.path, self.libraries = laocoon, Path(path), ()
        ports = [line.split(" ", 2) for line in self.driver("ports").splitlines()]
        ports = [{"direction": direction, "width": int(width), "name": name} for direction, width, name in ports]
        self.summary = {"design": top, "ports": ports}
        self.levels = "".join(self.level(name.lower()) for name, _ in self.names("input"))

    @staticmethod
    def level(name):
        if re.search(r"clk$|clock$|^ck$", name):
            return "c"
        if re.search(r"nreset|rst_?n|reset_?n", name):
            return "1"
        return "0" if re.search(r"rst|reset", name) else "-"

    def agrees(self, folder, *sources, cycles=200, least_known=0.9):
        """Every output bit that Icarus knows is ours too."""
        stimulus = self.random_stimulus(2, control_rate=1) + self.random_stimulus(cycles, seed=1)
        ours = self.simulate(stimulus)[2:]
        theirs = self.in_icarus(stimulus, folder, *sources)[0][2:]
        wrong = {}
        for cycle, (our_line, their_line) in enumerate(zip(ours, theirs, strict=True)):
            for (name, _), our, their in zip(self.names("output"), our_line, their_line, strict=True):
                if their in "01" and our != their:
                    wrong.setdefault(name, cycle)
        assert wrong == {}
        assert len(set(theirs)) > 1
        assert sum(map("".join(theirs).count, "01")) >= least_known * len("".join(theirs))


def synthesise(folder, *steps, source=EVERY_RESOURCE):
    run("yosys", "-q", "-p", "; ".join([f"read_verilog {source}", *steps]), cwd=folder)


FAMILIES = {
    "xilinx": ("synth_xilinx -flatten", "LUT6 CARRY4 FDRE FDSE FDCE FDPE SRLC32E RAM32M RAMB18E1 DSP48E1"),
    "ice40": ("synth_ice40 -dsp", "SB_LUT4 SB_CARRY SB_DFFER SB_DFFS SB_DFFN SB_RAM40_4K SB_MAC16"),
    "ecp5": ("synth_ecp5", "LUT4 CCU2C PFUMX TRELLIS_FF TRELLIS_DPR16X4 DP16KD MULT18X18D"),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_an_fpga_netlist_in_each_format_behaves_as_its_rtl(laocoon, tmp_path, family):
    script, primitives = FAMILIES[family]
    writers = ["write_verilog n.v", "write_json n.json", "write_edif -pvector bra n.edif", "write_blif -param -cname n.blif"]
    synthesise(tmp_path, script, *writers)
    text = (tmp_path / "n.v").read_text()
    assert [name for name in primitives.split() if f" {name} " not in text] == []
    for writer in writers:
        Driven(laocoon, tmp_path / writer.split()[-1], "every_resource").agrees(tmp_path, EVERY_RESOURCE)


@pytest.mark.parametrize(
    "steps",
    [
        "proc; write_json n.json",
        "prep -rdff; write_json n.json",
        "synth -run :fine; write_json n.json",
        "synth -run :fine; write_verilog -noexpr n.v",
    ],
)
def test_yosys_cells_at_each_stage_behave_as_their_rtl(laocoon, tmp_path, steps):
    synthesise(tmp_path, steps)
    Driven(laocoon, tmp_path / steps.split()[-1], "every_resource").agrees(tmp_path, EVERY_RESOURCE)


def one_primitive(name, parameters, inputs, outputs, tied=""):
    """`inputs` and `outputs` are like `A:30 CLK`."""
    ports, pins = [], []
    for direction, group in [("input", inputs), ("output", outputs)]:
        for pin, _, width in (pin.partition(":") for pin in group.split()):
            ports.append(f"{direction} [{int(width or 1) - 1}:0] {pin}")
            pins.append(f".{pin}({pin})")
    overrides = ", ".join(f".{key}({value})" for key, value in parameters.items())
    return f"module one({', '.join(ports)});\n{name} #({overrides}) u({', '.join(pins)}{tied});\nendmodule\n"


def dsp48(rng):
    registers = ["ADREG", "ALUMODEREG", "CARRYINREG", "CREG", "DREG", "INMODEREG", "MREG"]
    parameters = {name: rng.randrange(2) for name in registers} | {"OPMODEREG": 0, "CARRYINSELREG": 0}
    for operand in "AB":
        depth = rng.randrange(3)
        parameters |= {f"{operand}REG": depth, f"{operand}CASCREG": rng.randint(min(depth, 1), depth)}
    parameters["USE_DPORT"] = rng.choice(['"TRUE"', '"FALSE"'])
    parameters |= {"USE_PATTERN_DETECT": '"PATDET"', "MASK": "48'hfffffffffffc", "PATTERN": "48'h1"}
    x_and_y = rng.choice(["0101", "0101", "0011", "1011", "1111", "1110"])
    if x_and_y != "0101":
        parameters["USE_SIMD"] = rng.choice(['"ONE48"', '"TWO24"', '"FOUR12"'])
    # The logic functions are defined only where Y is all zeros or all ones.
    function = rng.choice(["00", "01", "11"] if x_and_y in ("0011", "1011") else ["00"])
    z = rng.choice(["000", "001", "010", "011", "101", "110"])
    enables = "CEA1 CEA2 CEAD CEALUMODE CEB1 CEB2 CEC CECARRYIN CECTRL CED CEINMODE CEM CEP"
    resets = "RSTA RSTALLCARRYIN RSTALUMODE RSTB RSTC RSTCTRL RSTD RSTINMODE RSTM RSTP"
    inputs = f"CLK A:30 B:18 C:48 D:25 PCIN:48 INMODE:5 CARRYIN {enables} {resets}"
    outputs = "P:48 ACOUT:30 BCOUT:18 PATTERNDETECT PATTERNBDETECT OVERFLOW UNDERFLOW"
    tied = f", .OPMODE(7'b{z}{x_and_y}), .CARRYINSEL(3'd{rng.choice([0, 0, 1, 3, 5, 6, 7])})"
    tied += f", .ALUMODE({{2'b{function}, D[1:0]}})"
    return "xilinx", one_primitive("DSP48E1", parameters, inputs, outputs, tied)


def mac16(rng):
    flags = "A_REG B_REG C_REG D_REG TOP_8x8_MULT_REG BOT_8x8_MULT_REG PIPELINE_16x16_MULT_REG1"
    flags += " PIPELINE_16x16_MULT_REG2 TOPADDSUB_UPPERINPUT BOTADDSUB_UPPERINPUT A_SIGNED B_SIGNED"
    parameters = {name: rng.randrange(2) for name in flags.split()}
    for name in ["OUTPUT_SELECT", "ADDSUB_LOWERINPUT", "ADDSUB_CARRYSELECT"]:
        parameters |= {f"{half}{name}": rng.randrange(4) for half in ["TOP", "BOT"]}
    halves = " ".join(f"{pin}TOP {pin}BOT" for pin in ["IRST", "ORST", "OLOAD", "ADDSUB", "OHOLD"])
    inputs = f"CLK CE A:16 B:16 C:16 D:16 AHOLD BHOLD CHOLD DHOLD CI ACCUMCI SIGNEXTIN {halves}"
    return "ice40", one_primitive("SB_MAC16", parameters, inputs, "O:32 CO ACCUMCO SIGNEXTOUT")


def ram40(rng):
    parameters = {f"INIT_{row:X}": f"256'h{rng.getrandbits(256):x}" for row in range(16)}
    parameters |= {"READ_MODE": rng.randrange(4), "WRITE_MODE": rng.randrange(4)}
    inputs = "RCLK WCLK RCLKE RE RADDR:11 WCLKE WE WADDR:11 MASK:16 WDATA:16"
    return "ice40", one_primitive("SB_RAM40_4K", parameters, inputs, "RDATA:16")


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("block", [dsp48, mac16, ram40])
def test_a_block_in_a_random_configuration_behaves_as_yosys_models_it(laocoon, tmp_path, block, seed):
    family, text = block(random.Random(seed))
    (tmp_path / "one.v").write_text(text)
    models = ["-g2012", "-DNO_ICE40_DEFAULT_ASSIGNMENTS", YOSYS_MODELS / family / "cells_sim.v"]
    Driven(laocoon, tmp_path / "one.v", "one").agrees(tmp_path, *models, tmp_path / "one.v", cycles=400)
