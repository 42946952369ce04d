"""`features` on RTL: the netlist against Icarus, and its figures against Yosys's. Run with -s to see them."""

import gzip
import importlib.util
from pathlib import Path

import pytest
from circuits import Design, liberty_models, run

BLOCKS = Path(importlib.util.find_spec("logikbench").origin).parent / "benchmarks/blocks"
LIBRARIES = ["gscl45nm.lib", "sg13g2_stdcell_typ_1p20V_25C.lib", "sky130hd_tt.lib.gz"]


def sources(block):
    return sorted(BLOCKS.glob(f"{block}/rtl/*.v"))


@pytest.fixture(scope="module", params=LIBRARIES)
def library(request, data, tmp_path_factory):
    path = data / "liberty" / request.param
    if path.suffix != ".gz":
        return path
    unpacked = tmp_path_factory.mktemp("library") / path.stem
    unpacked.write_bytes(gzip.decompress(path.read_bytes()))
    return unpacked


@pytest.fixture(scope="module")
def features(laocoon, data):
    def rows(*arguments, library=data / "liberty" / LIBRARIES[0]):
        return laocoon.json("features", *arguments, "--lib", library, "--period-ns", 10)["designs"]

    return rows


@pytest.mark.parametrize("block", ["codec8b10b", "huffman"])
def test_the_netlist_does_what_the_rtl_does(laocoon, library, block, tmp_path):
    netlist = tmp_path / "mapped.v"
    netlist.write_text(run(laocoon.examples / "synthesis_driver", library, block, *sources(block)))
    design = Design(laocoon, netlist, library)
    stimulus = design.random_stimulus(2, control_rate=1) + design.random_stimulus(300, control_rate=0.01)
    expected, _ = design.in_icarus(stimulus, tmp_path, "-g2012", *sources(block))
    found, _ = design.in_icarus(stimulus, tmp_path, netlist, liberty_models(library, tmp_path))
    known = [(a, b) for a, b in zip("".join(expected[2:]), "".join(found[2:]), strict=True) if a in "01"]
    assert len(known) > 0.9 * len("".join(expected)) and len(set(expected)) > 10
    assert all(a == b for a, b in known)


@pytest.mark.parametrize(("block", "top"), [("serv", "serv_top"), ("codec8b10b", "codec8b10b")])
def test_the_figures_are_near_those_of_yosys(features, library, block, top, tmp_path):
    netlist = tmp_path / "theirs.v"
    mapping = f"dfflibmap -liberty {library}; abc -liberty {library}; opt_clean -purge; write_verilog -noattr {netlist}"
    run("yosys", "-q", "-p", f"synth -flatten -nofsm -top {top}; {mapping}", *sources(block))
    [ours] = features(*sources(block), "--one-design", "--top", top, library=library)
    [theirs] = features(netlist, library=library)
    ratios = {name: ours["features"][name] / value for name, value in theirs["features"].items()}
    print(block, library.name, ours["area"]["cell_area"] / theirs["area"]["cell_area"], ratios)
    assert (ours["synthesised"], theirs["synthesised"], ratios["ports"]) == (True, False, 1)
    assert ours["area"]["sequential_cells"] == pytest.approx(theirs["area"]["sequential_cells"], abs=2)
    assert ours["area"]["cell_area"] == pytest.approx(theirs["area"]["cell_area"], rel=0.35)
    assert ratios["total_power_mw"] == pytest.approx(1, abs=0.35)


LEAKY = """module leaky(input clk, input [7:0] d, output reg [7:0] q);
  reg [7:0] sum;
  {before} reg [2:0] leak {after};
  always @(posedge clk) begin sum = q + d; q <= sum; leak <= leak + d[2:0]; end
endmodule"""


@pytest.mark.parametrize(
    ("before", "after", "bits"),
    [
        ("", "", 8),
        ("/* keep this */", "", 8),
        ("(* keep *)", "", 11),
        ('(* DONT_TOUCH = "true" *)', "", 11),
        ("", "/* synthesis syn_noprune = 1 */", 11),
    ],
)
def test_a_register_that_reaches_no_output_counts_only_if_it_is_to_be_kept(features, tmp_path, before, after, bits):
    (tmp_path / "leaky.v").write_text(LEAKY.format(before=before, after=after))
    assert features(tmp_path / "leaky.v")[0]["features"]["sequential_cells"] == bits


def test_a_kept_instance_counts(features, tmp_path):
    (tmp_path / "top.v").write_text("""module store(input clk, d, output reg q); always @(posedge clk) q <= d; endmodule
        module top(input clk, a, b, output y); (* keep *) store s(clk, a, ); store t(clk, b, ); assign y = a + b;
        endmodule""")
    assert features(tmp_path / "top.v")[0]["features"]["sequential_cells"] == 1


RAM = """module ram #(parameter BITS = 9) (input clk, write, input [BITS-1:0] at, input [15:0] d, inout [15:0] q);
  reg [15:0] words [0:2**BITS-1];
  always @(posedge clk) if (write) words[at] <= d;
  assign q = write ? 16'bz : words[at];
endmodule"""


def test_a_memory_becomes_flip_flops_up_to_a_limit(laocoon, features, data, tmp_path):
    (tmp_path / "ram.v").write_text(RAM)
    (tmp_path / "ram.f").write_text("ram.v\n")
    [row] = features("-f", tmp_path / "ram.f")
    assert (row["design"], row["features"]["ports"], row["features"]["sequential_cells"]) == ("ram", 43, 8192)
    library = data / "liberty" / LIBRARIES[0]
    refusal = laocoon("features", tmp_path / "ram.v", "-G", "BITS=20", "--lib", library, status=(2,)).stderr
    assert "ram.v: `words` cannot be synthesised" in refusal


def test_vhdl_gives_the_figures_of_the_same_verilog(features, tmp_path):
    (tmp_path / "one.v").write_text("""module count(input clk, output reg [7:0] q);
        always @(posedge clk) q <= q + 8'd1; endmodule""")
    (tmp_path / "two.vhd").write_text("""library ieee; use ieee.std_logic_1164.all; use ieee.numeric_std.all;
        entity count is port (clk : in std_logic; q : buffer unsigned(7 downto 0)); end;
        architecture rtl of count is begin q <= q + 1 when rising_edge(clk); end;""")
    verilog, vhdl = features(tmp_path)
    assert verilog["area"] == vhdl["area"] and verilog["area"]["sequential_cells"] == 8


def test_a_trojan_never_lowers_the_area_of_its_host(laocoon, features, tmp_path):
    laocoon("insert", *sources("huffman"), "--top", "huffman", "--count", 6, "--output", tmp_path)
    designs = [sources("huffman"), *sorted([folder] for folder in tmp_path.iterdir() if folder.is_dir())]
    clean, *infected = (features(*files, "--one-design", "--top", "huffman")[0]["area"] for files in designs)
    added = [design["cell_area"] - clean["cell_area"] for design in infected]
    # One may only rewire its host.
    assert len(added) == 6 and min(added) > -1e-6 and sum(area > 1 for area in added) >= 5, added
