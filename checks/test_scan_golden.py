"""`scan --golden` on scrambled benchmark pairs, on copies that Yosys has optimised, and on single edits."""

import random
import re

import pytest
from circuits import Design, resynthesise, score, yosys_finds_equal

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
