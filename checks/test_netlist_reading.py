"""Real netlists and libraries load, with the cell counts that Yosys finds.

Yosys and the scrambler are slow, so they see every host and a sample of TRIT's variants; LAOCOON_EVERY=1 gives all.
"""

import gzip
import os
import random
import re
import runpy
from concurrent.futures import ThreadPoolExecutor

import pytest
from circuits import Design, run

PRIMITIVE = re.compile(r"(?<![\w$\\])(and|nand|or|nor|xor|xnor|not|buf)(?=\s+[\w\\]+\s*\()")


def in_parallel(check, items):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(check, items))


@pytest.fixture(scope="module")
def netlists(data):
    found = sorted((data / "netlists").rglob("*.v"))
    assert len(found) > 700
    return found


@pytest.fixture(scope="module")
def sample(netlists):
    variants = [path for path in netlists if path.name.startswith(("tc-", "ts-"))]
    return netlists if os.environ.get("LAOCOON_EVERY") else sorted(set(netlists) - set(variants)) + variants[::60]


def test_every_netlist_loads_with_no_library(laocoon, netlists):
    for summary in in_parallel(lambda path: laocoon.json("inspect", path), netlists):
        assert summary["cells"] > 0 and summary["implied_gates"] == 0
        # A few TRIT files have a constant with a name stuck to it.
        assert all("read as the constant" in warning for warning in summary["warnings"])


def test_cell_counts_agree_with_yosys(laocoon, sample, tmp_path):
    def check(path):
        # Yosys would split a primitive into two-input cells; under another name it stays one.
        copy = tmp_path / f"{path.parent.name}-{path.name}"
        text = PRIMITIVE.sub(r"primitive_\1", path.read_text(errors="replace"))
        copy.write_text(re.sub(r"\b[a-z]\w*1'b", "1'b", text))
        log = run("yosys", "-p", f"read_verilog {copy}; hierarchy -auto-top; proc -noopt; flatten; stat")
        copy.unlink()
        assert laocoon.json("inspect", path)["cells"] == int(re.findall(r"Number of cells: +(\d+)", log)[-1]), path

    in_parallel(check, sample)


def test_scrambling_changes_nothing_that_is_read(laocoon, sample, tmp_path):
    if "LAOCOON_SCORER" not in os.environ:
        pytest.skip("LAOCOON_SCORER does not name the score-netlists script")
    scramble = runpy.run_path(os.environ["LAOCOON_SCORER"])["scramble"]

    def essence(path):
        summary = laocoon.json("inspect", path)
        sizes = [summary[key] for key in ["cells", "nets", "inputs", "outputs", "stored_bits"]]
        controls = [sorted(row["loads"] for row in summary[key]) for key in ["clocks", "resets"]]
        return sizes, controls, sorted(chain["length"] for chain in summary["scan_chains"]), len(summary["problems"])

    for path in sample:
        one_strength = bool({"trit", "trusthub"} & set(path.parts))
        (tmp_path / "design.v").write_text(
            scramble(path.read_text(errors="replace"), random.Random(0), one_strength)[0]
        )
        assert essence(tmp_path / "design.v") == essence(path), path


def test_every_cell_of_every_library_is_understood(laocoon, data):
    libraries = sorted((data / "liberty").iterdir())
    assert len(libraries) == 3
    for path in libraries:
        text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        summary = laocoon.json("inspect", path)
        assert summary["cells"] == len(re.findall(rb"^\s*cell\s*\(", text, re.M))
        assert summary["warnings"] == []


@pytest.mark.parametrize(
    ("name", "clock", "reset", "chained"),
    [
        ("trit/s35932/clean.v", "CK", "RESET", 1728),
        ("trusthub/s35932/clean.v", "CK", "RESET", 1728),
        ("trusthub/rs232/T1000.v", "sys_clk", "sys_rst_l", 58),
        ("gscl45/cardinal_processor.v", "clk", "reset", 0),
        ("sky130/gcd.v", "clk", "reset", 0),
    ],
)
def test_structure_finds_the_controls_that_the_names_give_away(laocoon, data, name, clock, reset, chained):
    summary = laocoon.json("inspect", data / "netlists" / name)
    assert [[row["input"] for row in summary[key]] for key in ["clocks", "resets"]] == [[clock], [reset]]
    assert sum(chain["length"] for chain in summary["scan_chains"]) == chained
    assert all(chain["enable"] == "test_se" and chain["active_high"] for chain in summary["scan_chains"])


RTL = """module part #(parameter W = 2) (input clk, rst_n, en, input [W-1:0] d, output reg [W-1:0] q = 5);
  always @(posedge clk or negedge rst_n) if (!rst_n) q <= 3; else if (en) q <= q + d;
endmodule
module top (input clk, rst_n, en, input [7:0] d, output [7:0] sum, output reg [7:0] word = 0);
  part #(8) adder (clk, rst_n, en, d, sum);
  reg [7:0] memory [0:3];
  reg [3:0] unobserved = 0;
  integer i;
  initial for (i = 0; i < 4; i = i + 1) memory[i] = i;
  always @(posedge clk) begin
    unobserved <= unobserved + 1;
    case (d[1:0]) 0: memory[d[3:2]] <= sum; 1: word <= memory[d[5:4]] >> d[7:6]; default: word <= word * 3; endcase
  end
endmodule
"""


def test_rtl_goes_through_yosys_and_keeps_unobserved_state(laocoon, tmp_path):
    path = tmp_path / "my rtl.v"
    path.write_text(RTL)
    design = Design(laocoon, path)
    assert design.summary["stored_bits"] == 8 + 8 + 32 + 4
    stimulus = design.random_stimulus(300)
    assert design.simulate(stimulus) == design.in_icarus(stimulus, tmp_path, path)[0]


def test_gates_made_from_rtl_keep_its_lines(laocoon, tmp_path):
    (tmp_path / "-rtl.v").write_text(
        "module t(input [1:0] a, output [1:0] y);\nwire [1:0] b;\nassign y = a + b;\nendmodule"
    )
    problems = laocoon.json("inspect", "./-rtl.v", cwd=tmp_path)["problems"]
    assert {place["line"] for problem in problems for place in problem["locations"]} == {3}


@pytest.mark.parametrize("flags", ["", "-noexpr"])
def test_what_yosys_writes_is_read(laocoon, data, tmp_path, flags):
    (tmp_path / "rtl.v").write_text(RTL)
    script = f"read_verilog rtl.v; synth -top top; zinit; techmap; write_verilog {flags} gates.v"
    run("yosys", "-q", "-p", script, cwd=tmp_path)
    design = Design(laocoon, tmp_path / "gates.v")
    stimulus = design.random_stimulus(200)
    assert design.simulate(stimulus) == design.in_icarus(stimulus, tmp_path, tmp_path / "rtl.v")[0]


def test_placed_netlists_load_with_no_library_unless_they_lack_a_macro(laocoon, data):
    paths = sorted([*(data / "tinytapeout").rglob("*.v"), *(data / "trusthub-large").rglob("*.v")])
    assert len(paths) == 407
    results = in_parallel(lambda path: laocoon("inspect", path, status=(0, 2)), paths)
    errors = [result.stderr for result in results if result.returncode]
    missing = sorted(cell for error in errors for cell in re.findall(r"unknown cell `(\w+)`", error))
    assert missing == ["RAM16", "RAM32", "custom_matrix_1", "skullfet_nand", "sky130_ht_sc_tt05__mux2i_2"]
    assert len(errors) == len(missing)
