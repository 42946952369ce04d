"""`scan --known` on the contest's Trojans, and on copies that Yosys has restructured."""

import sys
from pathlib import Path

import pytest
from circuits import run, score

ROOT = Path(__file__).parent.parent
# A chain of 96 registers that mixes its inputs, in the cells of `training.cells`.
STAGE = "XOR2 x{0}(.A(q[{0}]), .B(d[{1}]), .Y(n[{0}])); DFFR r{0}(.C(c), .R(r), .D(n[{0}]), .Q(q[{2}]));"
HOST = f"""module host(input c, r, input [7:0] d, output [96:0] q);
wire [95:0] n;
assign q[0] = d[7];
{" ".join(STAGE.format(bit, bit % 8, bit + 1) for bit in range(96))}
endmodule"""


def labelled(design):
    return set(design.with_suffix(".labels").read_text().split()[2:-1])


@pytest.fixture(scope="module")
def contest(laocoon, data):
    return score(laocoon, data / "netlists/iccad", flags=f"--known {data / 'known-trojans'}")


def test_patterns_find_more_of_the_contests_trojans_and_accuse_no_clean_design(contest):
    assert contest["detected"] >= 8 and contest["cleared"] == 5 and contest["points"] >= 33


@pytest.mark.xfail(strict=True, reason="two of the ten are missed, which leaves 85% of the points")
def test_the_contests_trojans_are_found_in_its_designs(contest):
    assert contest["points"] >= 0.95 * contest["max_points"]


def test_a_match_names_its_pattern_ports_and_constant(laocoon, data):
    design = data / "netlists/iccad/design6.v"
    [finding] = laocoon.json("scan", design, "--known", data / "known-trojans/trojan6.v", status=(1,))["findings"]
    known = finding["known"]
    assert (known["pattern"], known["proved"]) == ("trojan6", True)
    assert {gate["name"] for gate in finding["gates"]} == labelled(design)
    # Read off the design's gates; the pattern has 32'h0aaa5c5c.
    assert known["constants"][0]["value"] == "32'h0aa970b8"
    assert sorted(known["outputs"][0]["nets"]) == ["n10[0]", "n10[1]"]


def test_the_contests_call_takes_patterns(laocoon, data, tmp_path):
    design, result = data / "netlists/iccad/design9.v", tmp_path / "result.txt"
    laocoon("-netlist", design, "-output", result, "--known", data / "known-trojans/trojan9.v", status=(0, 1))
    assert set(result.read_text().split()[2:-1]) == labelled(design)


@pytest.fixture(scope="module")
def copies(laocoon, data, tmp_path_factory):
    """Three patterns, each twice in a small host, with other constants and cells."""
    work = tmp_path_factory.mktemp("known")
    host = work / "host.v"
    host.write_text(HOST)
    making = ["make", work, "--data", data, "--hosts", host, "--copies", 2, "--only", "time_bomb", "knock", "replay"]
    run(sys.executable, "-m", "bench.known_trojans", *making, cwd=ROOT)
    return work


def scan(laocoon, work, design, *flags):
    cells = work / "library/training.cells"
    return laocoon.json("scan", work / "designs" / design, "--lib", cells, *flags, status=(1,))


UNMATCHED = pytest.mark.xfail(strict=True, reason="one copy is found only by the plain scan")


@pytest.mark.parametrize("name", ["time_bomb", pytest.param("knock", marks=UNMATCHED), "replay"])
def test_copies_with_other_constants_are_found(laocoon, copies, name):
    for design in [f"{name}-0.v", f"{name}-1.v"]:
        findings = scan(laocoon, copies, design, "--known", copies / "patterns")["findings"]
        [found] = [finding for finding in findings if "known" in finding]
        gates, truth = {gate["name"] for gate in found["gates"]}, labelled(copies / "designs" / design)
        assert found["known"]["pattern"] == name
        assert 2 * len(gates & truth) / (len(gates) + len(truth)) >= 0.95


def test_a_saved_finding_finds_another_copy(laocoon, copies, tmp_path):
    first = scan(laocoon, copies, "time_bomb-0.v", "--known", copies / "patterns", "--save-patterns", tmp_path)
    saved = Path(first["findings"][0]["pattern_file"])
    second = scan(laocoon, copies, "time_bomb-1.v", "--known", saved)
    assert second["findings"][0]["known"]["pattern"] == "time_bomb-0-1"
