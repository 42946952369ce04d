"""`scan --golden` on scrambled benchmark pairs, on copies that Yosys has optimised, on single edits, and on RTL."""

import random
import re

import pytest
from circuits import Design, resynthesise, run, score, yosys_finds_equal

ANY_VERDICT = (0, 1, 3)
GOLDEN = "--golden {golden}"


def test_added_gates_are_named_in_scrambled_trit_pairs(laocoon, data):
    summary = score(laocoon, data / "netlists/trit", "--per-folder", 6, "--seed", 7, flags=GOLDEN)
    assert (summary["infected"], summary["detected"], summary["clean"], summary["cleared"]) == (36, 36, 6, 6)
    assert summary["gate_f1"] >= 0.99


def test_added_gates_are_named_in_scrambled_trusthub_pairs(laocoon, data):
    summary = score(laocoon, *sorted(path.parent for path in data.glob("netlists/trusthub/*/clean.v")), flags=GOLDEN)
    assert (summary["infected"], summary["detected"], summary["clean"], summary["cleared"]) == (9, 9, 4, 4)
    assert summary["gate_f1"] >= 0.99


@pytest.mark.parametrize("host", ["trit/c2670/clean", "trit/c6288/clean", "trit/s1423/clean", "trit/s13207/clean"])
def test_a_resynthesised_copy_is_proved_the_same(laocoon, data, tmp_path, host):
    golden = data / "netlists" / f"{host}.v"
    result = laocoon.json("scan", resynthesise(Design(laocoon, golden), tmp_path / "copy.v"), "--golden", golden)
    assert result["golden"]["matched_share"] < 0.8
    assert (result["verdict"], result["golden"]["function"]) == ("clear", "same")


@pytest.mark.parametrize("name", ["c2670/tc-T000", "s1423/tc-T000", "s1423/ts-T400", "s13207/ts-T424"])
def test_a_trojan_is_found_after_resynthesis(laocoon, data, tmp_path, name):
    infected = data / "netlists/trit" / f"{name}.v"
    copy = resynthesise(Design(laocoon, infected), tmp_path / "copy.v")
    result = laocoon.json("scan", copy, "--golden", infected.with_name("clean.v"), status=(1,))
    assert result["golden"]["function"] == "different"
    assert result["findings"][0]["triggers"][0]["probability"] < 1e-3


@pytest.mark.parametrize("seed", range(12))
def test_one_edit_is_named_and_judged_as_yosys_judges_it(laocoon, data, tmp_path, seed):
    rng, design = random.Random(seed), Design(laocoon, data / "netlists/trit/c2670/clean.v")
    text = design.path.read_text()
    gate = rng.choice(list(re.finditer(r"nnd2(s\d) (\w+) ?\([^;]*?\.DIN1\((\w+)\)", text)))
    if seed % 2:
        start, end, word, change = gate.start(), gate.start(1), "nor2", "changed"
    else:
        other = rng.choice([port["name"] for port in design.ports("input") if port["name"] != gate[3]])
        start, end, word, change = gate.start(3), gate.end(3), other, "rewired"
    edited = tmp_path / "edited.v"
    edited.write_text(text[:start] + word + text[end:])

    result = laocoon.json("scan", edited, "--golden", design.path, status=ANY_VERDICT)
    assert (change, gate[2]) in [(row["change"], row["name"]) for row in result["golden"]["gates"]]
    assert len(result["golden"]["gates"]) <= 2
    assert (result["verdict"] == "suspect") != yosys_finds_equal(design, Design(laocoon, edited), tmp_path)


# Each leaves something to synthesis. It comes with an edit that changes what it defines.
PORTS = "input clk, rst, go, input [2:0] i, input [7:0] a, b, output reg [7:0] y"
RTL = {
    "unknown": ("always @(posedge clk) case (i) 0: y <= a + b; 1: y <= a ^ b; default: y <= 'bx; endcase", "^", "|"),
    "pragmas": (
        "always @(posedge clk) case (1'b1) // synopsys parallel_case full_case\n i[0]: y <= a; i[1]: y <= ~b; endcase",
        "~b",
        "b",
    ),
    "part-select": ("wire [4:0] v = a[4:0]; always @(posedge clk) y <= {b[7:1], v[i]};", "a[4:0]", "a[5:1]"),
    "short-memory": (
        "reg [7:0] m [0:5]; always @(posedge clk) begin if (go) m[i] <= a; y <= m[b[2:0]]; end",
        "go)",
        "!go)",
    ),
    "large-memory": (
        "reg [31:0] m [0:127]; always @(posedge clk) begin if (go) m[a[6:0]] <= {4{b}};"
        " y <= m[b[6:0]] >> 8 * i[1:0]; end",
        "{4{b}}",
        "{4{~b}}",
    ),
    "initial-value": ("reg [7:0] s = 8'h5a; always @(posedge clk) begin if (go) s <= a; y <= s ^ b; end", "^", "&"),
    "state-machine": (
        "reg [2:0] s; always @(posedge clk) if (rst) s <= 0; else case (s) 0: if (go) s <= 3; 3: s <= i[0] ? 5 : 6;"
        " 5: s <= 6; 6: if (!go) s <= 0; endcase always @(posedge clk) y <= s == 5 ? a : s == 6 ? b : 0;",
        "5: s <= 6",
        "5: s <= 0",
    ),
    "long-sum": ("always @(posedge clk) y <= a + b - {a[3:0], b[7:4]} + {b[3:0], a[7:4]} + i;", "+ b", "- b"),
}


def synthesised(body, folder, library):
    folder.mkdir()
    source, netlist = folder / "rtl.v", folder / "netlist.v"
    source.write_text(f"module m({PORTS});\n{body}\nendmodule\n")
    mapping = f"dfflibmap -liberty {library}; abc -liberty {library}; opt_clean -purge"
    run("yosys", "-q", "-p", f"read_verilog {source}; synth -noabc; {mapping}; write_verilog -noattr {netlist}")
    return source, netlist


@pytest.mark.parametrize("name", RTL)
def test_rtl_is_proved_the_same_as_its_netlist_and_not_as_an_edited_one(laocoon, data, tmp_path, name):
    body, old, new = RTL[name]
    library = data / "liberty/gscl45nm.lib"
    source, netlist = synthesised(body, tmp_path / "sent", library)
    assert laocoon.json("scan", netlist, "--golden", source)["golden"]["function"] == "same"
    _, edited = synthesised(body.replace(old, new), tmp_path / "edited", library)
    assert laocoon.json("scan", edited, "--golden", source, status=(1,))["golden"]["function"] == "different"
