"""Trojans written into RTL elaborate, and in Icarus Verilog equal their host until they fire."""

import json
import sys
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
sys.path.append(str(ROOT))
from training.rtl import verify  # noqa: E402

HOST = ROOT / "crates/designs/insert/tests/rtl/host.v"
PORTS = json.loads(HOST.with_suffix(".json").read_text())["modules"]["host"]["ports"]


def test_a_trojan_changes_no_output_until_it_fires(laocoon, tmp_path):
    made = laocoon.json("insert", HOST, "--count", 150, "-o", tmp_path)["designs"]
    bench = verify.testbench("host", PORTS)
    outcomes = Counter()
    for design in made:
        infected = Path(design["design"], "host.v").read_text()
        outcome = verify.compare(HOST.read_text(), infected, design, bench)
        assert not outcome.isupper(), f"{outcome}\n{infected}"
        outcomes[outcome] += 1
    assert outcomes["equal throughout"] > 100
    assert outcomes["differs once fired"] > 0


def test_a_design_of_several_files_is_copied_whole_and_can_be_read(laocoon, tmp_path):
    sender, host = HOST.read_text().split("module host")
    for name, text in {
        "ip/sender.v": sender,
        "top/host.v": f'`include "width.vh"\nmodule host{host.replace("[15:0] data", "[`TOP:0] data")}',
        "top/width.vh": "`define TOP 15\n",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    files = ["ip/sender.v", "top/host.v"]
    for design in laocoon.json("insert", *files, "--count", 6, "-o", "made", cwd=tmp_path)["designs"]:
        folder = tmp_path / design["design"]
        labels = json.loads((folder / "design.json").read_text())
        assert (labels["top"], labels["files"]) == ("host", files)
        changed = [name for name in files if (folder / name).read_text() != (tmp_path / name).read_text()]
        assert changed == list(labels["trojan"]) != []
        laocoon("inspect", *files, cwd=folder)
    assert "must be a folder" in laocoon("insert", *files, "-o", "one.v", cwd=tmp_path, status=(2,)).stderr


def test_one_file_gets_its_labels_beside_it(laocoon, tmp_path):
    laocoon("insert", HOST, "--trigger", "extra-state", "--payload", "leak", "-o", tmp_path / "one.v")
    labels = json.loads((tmp_path / "one.json").read_text())
    assert (labels["files"], list(labels["trojan"]), labels["trigger"]) == (["one.v"], ["one.v"], "extra-state")


def test_rtl_can_be_turned_into_gates_first(laocoon, tmp_path):
    made = laocoon.json("insert", HOST, "--gates", "--trigger", "comparator", "--size", 8, "-o", tmp_path / "one.v")
    assert made["level"] == "gates"
    assert (tmp_path / "one.labels").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([HOST, "--size", 8], "--size is for netlists"),
        ([HOST, "--trigger", "rare-nets"], "add --gates"),
        ([HOST, "--trigger", "always-on", "--payload", "flip"], "always on"),
        (["--example", "--payload", "stall"], "only into RTL"),
    ],
)
def test_what_is_for_the_other_form_is_refused(laocoon, tmp_path, arguments, message):
    assert message in laocoon("insert", *arguments, cwd=tmp_path, status=(2,)).stderr
    assert not list(tmp_path.iterdir())
