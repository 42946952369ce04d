"""RTL, FPGA netlists and the other formats, lowered to gates, against Icarus Verilog on random stimuli."""

import random
import re
import shutil
from importlib.util import find_spec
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


REAL_DESIGNS = [
    "arithmetic/divs",
    "arithmetic/requant",
    "arithmetic/cos",
    "basic/arbiter",
    "memory/cam",
    "blocks/wordalign",
    "blocks/codec8b10b",
    "blocks/crc32",
    "blocks/ialu",
    "blocks/firprog",
    "blocks/viterbi",
    "blocks/gearbox66",
]


@pytest.mark.parametrize("name", REAL_DESIGNS)
def test_real_rtl_behaves_as_in_icarus(laocoon, tmp_path, name):
    folder = Path(find_spec("logikbench").origin).parent / "benchmarks" / name / "rtl"
    design = Driven(laocoon, folder, folder.parent.name)
    design.agrees(tmp_path, "-g2012", f"-I{folder}", *sorted(folder.glob("*.v")), least_known=0.5)


def synthesise(folder, *steps, source=EVERY_RESOURCE):
    run("yosys", "-q", "-p", "; ".join([f"read_verilog {source}", *steps]), cwd=folder)


FAMILIES = {
    "xilinx": ("synth_xilinx -flatten", "LUT6 CARRY4 FDRE FDSE FDCE FDPE SRLC32E RAM32M RAMB18E1 DSP48E1"),
    "ice40": ("synth_ice40 -dsp", "SB_LUT4 SB_CARRY SB_DFFER SB_DFFS SB_DFFNSR SB_RAM40_4K SB_MAC16"),
    "ecp5": ("synth_ecp5", "LUT4 CCU2C PFUMX TRELLIS_FF TRELLIS_DPR16X4 DP16KD MULT18X18D"),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_an_fpga_netlist_in_each_format_behaves_as_its_rtl(laocoon, tmp_path, family):
    script, primitives = FAMILIES[family]
    writers = [
        "write_verilog n.v",
        "write_json n.json",
        "write_edif -pvector bra n.edif",
        "write_blif -param -cname n.blif",
    ]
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
    ],
)
def test_yosys_cells_at_each_stage_behave_as_their_rtl(laocoon, tmp_path, steps):
    synthesise(tmp_path, steps)
    Driven(laocoon, tmp_path / steps.split()[-1], "every_resource").agrees(tmp_path, EVERY_RESOURCE)


MEMORIES = {
    # Words, width, the writing and the reading port's statements.
    # Yosys 0.23 miswires the upper ninth bits of a 72-bit port, so this stops short of them.
    "widest": (512, 44, "if (we) m[at] <= d;", "if (en) q <= m[at2];"),
    "deepest": (65536, 1, "if (we) m[at] <= d;", "q <= m[at2];"),
    "two-ports": (1024, 18, "if (we) m[at] <= d; else p <= m[at];", "if (en) m[~at] <= ~d; else q <= m[~at];"),
    "reads-first": (2048, 18, "if (en) begin if (we) m[at] <= d; p <= m[at]; end", "q <= rst ? 'h2a5a5 : m[at2];"),
}


@pytest.mark.parametrize(
    ("family", "kind"),
    [*(("xilinx", kind) for kind in MEMORIES), ("ecp5", "two-ports"), ("ecp5", "reads-first")],
)
def test_block_ram_of_each_shape_behaves_as_its_rtl(laocoon, tmp_path, family, kind):
    words, width, first, second = MEMORIES[kind]
    bits = words.bit_length() - 1
    # Addresses take sixteen values, so that random reads find what was written.
    (tmp_path / "ram.v").write_text(f"""
        module ram(input clk, rst, we, en, input [3:0] a, b, input [{width - 1}:0] d, output reg [{width - 1}:0] p, q);
          (* no_rw_check *) reg [{width - 1}:0] m [0:{words - 1}];
          wire [{bits - 1}:0] at = {{4{{a}}}}, at2 = {{4{{a == b ? ~b : b}}}};
          always @(posedge clk) begin {first} end
          always @(posedge clk) begin {second} end
        endmodule""")
    synthesise(tmp_path, FAMILIES[family][0], "write_verilog n.v", source="ram.v")
    assert re.search(r"RAMB36E1|RAMB18E1|DP16KD", (tmp_path / "n.v").read_text())
    Driven(laocoon, tmp_path / "n.v", "ram").agrees(tmp_path, tmp_path / "ram.v", cycles=400, least_known=0.4)


def test_what_yosys_and_abc_write_of_a_real_netlist_behaves_as_it_does(laocoon, data, tmp_path):
    source = data / "netlists" / "iscas" / "c880.v"
    writers = ["write_blif n.blif", "aigmap", "write_aiger -symbols n.aig", "write_aiger -ascii -symbols n.aag"]
    synthesise(tmp_path, "synth -flatten", *writers, source=source)
    run(
        "yosys-abc",
        "-c",
        "read n.aig; write_aiger -s abc.aig; if -K 5; write abc.blif; write_bench abc.bench",
        cwd=tmp_path,
    )
    for name in ["n.blif", "n.aig", "n.aag", "abc.aig", "abc.blif", "abc.bench"]:
        Driven(laocoon, tmp_path / name, "c880").agrees(tmp_path, source)


def yosys_models(family):
    folder = YOSYS_MODELS / family
    return "-g2012", "-DNO_ICE40_DEFAULT_ASSIGNMENTS", f"-I{folder}", folder / "cells_sim.v"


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
    Driven(laocoon, tmp_path / "one.v", "one").agrees(tmp_path, *yosys_models(family), tmp_path / "one.v", cycles=400)


def numbered(pin, count):
    return " ".join(f"{pin}{index}" for index in range(count))


SMALL_PRIMITIVES = [
    ("xilinx", "LUT6_2", "INIT:64", numbered("I", 6), "O5 O6"),
    ("xilinx", "CFGLUT5", "INIT:32", f"CLK CE CDI {numbered('I', 5)}", "O5 O6 CDO"),
    ("xilinx", "SRLC32E", "INIT:32", "CLK CE D A:5", "Q Q31"),
    ("xilinx", "CARRY4", "", "CI CYINIT DI:4 S:4", "O:4 CO:4"),
    ("xilinx", "MUXCY", "", "CI DI S", "O"),
    ("xilinx", "RAM64M", "INIT_A:64 INIT_C:64", "WCLK WE ADDRA:6 ADDRC:6 ADDRD:6 DIA DIC DID", "DOA DOC DOD"),
    ("xilinx", "RAM32X1D", "INIT:32", f"WCLK WE D {numbered('A', 5)} {numbered('DPRA', 5)}", "SPO DPO"),
    ("xilinx", "RAM128X1D", "INIT:128", "WCLK WE D A:7 DPRA:7", "SPO DPO"),
    ("xilinx", "RAM256X1S", "INIT:256", "WCLK WE D A:8", "O"),
    ("xilinx", "ROM64X1", "INIT:64", numbered("A", 6), "O"),
    (
        "ice40",
        "ICESTORM_LC",
        "LUT_INIT:16 CARRY_ENABLE DFF_ENABLE SET_NORESET",
        f"CLK CEN SR CIN {numbered('I', 4)}",
        "LO O COUT",
    ),
    ("ecp5", "CCU2C", "INIT0:16 INIT1:16", "CIN A0 B0 C0 D0 A1 B1 C1 D1", "S0 S1 COUT"),
    ("ecp5", "L6MUX21", "", "D0 D1 SD", "Z"),
]


@pytest.mark.parametrize("primitive", SMALL_PRIMITIVES, ids=lambda primitive: primitive[1])
def test_a_small_primitive_behaves_as_yosys_models_it(laocoon, tmp_path, primitive):
    family, name, tables, inputs, outputs = primitive
    rng = random.Random(name)
    sizes = (table.partition(":") for table in tables.split())
    parameters = {key: f"{size}'h{rng.getrandbits(int(size)):x}" if size else 1 for key, _, size in sizes}
    (tmp_path / "one.v").write_text(one_primitive(name, parameters, inputs, outputs).replace("#() ", ""))
    Driven(laocoon, tmp_path / "one.v", "one").agrees(tmp_path, *yosys_models(family), tmp_path / "one.v")
