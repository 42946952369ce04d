"""Icarus Verilog replays what `scan --prove` finds, on the infected design's own text and on its clean host.

Run as a script, this measures a seeded sample of any size.
"""

import argparse
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from circuits import Design, icarus, run, yosys_finds_equal
from conftest import Laocoon

QUICK_HOSTS = ["c2670", "c5315", "c6288", "s1423"]


def sample(data, host, count, seed=0):
    designs = sorted(data.glob(f"netlists/trit/{host}/t*.v"))
    return random.Random(seed).sample(designs, min(count, len(designs)))


def cycles(lines):
    return [line.split()[-1] for line in lines if line.startswith("CYCLE")]


def confirm(laocoon, path, proof, folder):
    """Asserts that the trigger comes on, and that the promised output differs from the clean host's, when it should."""
    host = Design(laocoon, path.with_name("clean.v"))
    (folder / "models.v").write_text(host.driver("models"))
    # Some files of the set have a name stuck to a constant, and give the module another name than the host's.
    text = re.sub(r"\w+1'b([01])", r"1'b\1", path.read_text())
    module = re.search(r"\bmodule\s+(\w+)", text)[1]
    (folder / "infected.v").write_text(text)
    (folder / "clean.v").write_text(re.sub(r"\bmodule\s+\w+", f"module {module}", host.path.read_text(), count=1))
    flags = ["-DNO_DESIGN", "-s", "laocoon_testbench"]
    fired = icarus(folder, *flags, folder / "infected.v", proof["testbench"])
    clean_files = [folder / "clean.v", folder / "models.v", proof["testbench"]]
    usual = cycles(icarus(folder, *flags, "-DNO_PROBES", "-DNO_CELL_MODELS", *clean_files))

    change = proof["changed_output"]
    column = [name for name, _ in host.names("output")].index(change["output"])
    assert f"FIRED {proof['fired_at_cycle']}" in fired
    assert len(cycles(fired)) == len(usual) == change["cycle"] + 1
    assert (cycles(fired)[-1][column], usual[-1][column]) == (("1", "0") if change["value"] else ("0", "1"))
    if scan := host.summary["scan_chains"]:
        enable = [name for name, _ in host.names("input")].index(scan[0]["enable"])
        steps = re.findall(r"step\(\{\d+'b([01]+)\}\)", Path(proof["testbench"]).read_text())
        assert any(step[enable] == "1" for step in steps) == proof["through_scan"]


def outcome(laocoon, path, folder, replay=True):
    result = laocoon.json("scan", path, "--prove", "--proofs", folder, status=(0, 1, 3))
    proofs = [finding["proof"] for finding in result["findings"] if finding["proof"]]
    shown = sorted((proof for proof in proofs if proof["changed_output"]), key=lambda proof: proof["through_scan"])
    if shown:
        if replay:
            confirm(laocoon, path, shown[0], folder)
        return "through scan" if shown[0]["through_scan"] else "from reset"
    if not proofs:
        return "no trigger" if result["findings"] else "not found"
    return "masked" if "proved never" in proofs[0]["summary"] else proofs[0]["outcome"]


def test_nine_in_ten_trit_trojans_are_fired_and_replay_in_icarus(laocoon, data, tmp_path):
    designs = [path for host in QUICK_HOSTS for path in sample(data, host, 8)] + sample(data, "s13207", 1)
    counts = Counter(outcome(laocoon, path, tmp_path) for path in designs)
    found = len(designs) - counts["not found"]
    assert found >= 0.9 * len(designs)
    assert counts["from reset"] + counts["through scan"] >= 0.9 * found, counts


@pytest.mark.parametrize(
    ("trigger", "payload"),
    [("comparator", "leak"), ("counter", "force"), ("sequence", "flip"), ("comparator", "ring-oscillator")],
)
def test_an_inserted_trojan_is_fired_from_reset(laocoon, data, tmp_path, trigger, payload):
    host, path = data / "netlists/sky130/gcd.v", tmp_path / "t.v"
    laocoon("insert", host, "--trigger", trigger, "--payload", payload, "-o", path)
    result = laocoon.json("scan", path, "--golden", host, "--prove", "--proofs", tmp_path, status=(1,))
    proof = result["findings"][0]["proof"]
    assert (proof["outcome"], proof["through_scan"]) == ("fired", False)
    lines = icarus(tmp_path, "-DNO_DESIGN", path, proof["testbench"])
    if payload == "ring-oscillator":
        assert lines[-1].startswith("OSCILLATING")
    else:
        assert f"FIRED {proof['fired_at_cycle']}" in lines
        usual = icarus(tmp_path, "-DNO_DESIGN", "-DNO_PROBES", host, proof["testbench"])
        differing = [cycle for cycle, (a, b) in enumerate(zip(cycles(lines), cycles(usual), strict=True)) if a != b]
        assert differing == [proof["changed_output"]["cycle"]]


def test_hostile_names_in_rtl_stay_names_through_yosys_and_icarus(laocoon, tmp_path):
    port, path, golden = '\\y/*";$system("touch_ran");`include ', tmp_path / "a; !touch ran; #.v", tmp_path / "golden.v"
    text = f"module top(input clk, input [15:0] k, output reg [3:0] {port});\nalways @(posedge clk) {port} <= k + 1"
    golden.write_text(f"{text};\nendmodule")
    path.write_text(f"{text} ^ (k == 16'hbeef);\nendmodule")
    flags = ["--golden", golden, "--prove", "--proofs", tmp_path]
    proof = laocoon.json("scan", path, *flags, status=(1,), cwd=tmp_path)["findings"][0]["proof"]
    assert f"FIRED {proof['fired_at_cycle']}" in icarus(tmp_path, proof["testbench"])
    assert not (tmp_path / "ran").exists()


TIMED = """module top(input clk, input rst, input we, input [7:0] data, output reg [7:0] sum);
reg [31:0] timer;
reg late;
always @(posedge clk) if (rst) begin timer <= {start}; late <= 0; sum <= 0; end else begin
  timer <= timer {step};
  if (timer == 32'd3000000000) late <= {armed};
  if (we) sum <= (sum + data) ^ {{7'd0, late}};
end
endmodule
"""


@pytest.mark.parametrize(("start", "step"), [("0", "+ 1"), ("32'd4000000000", "- 1")])
def test_a_jumped_timer_replays_in_icarus_and_in_the_rtl_itself(laocoon, tmp_path, start, step):
    path, disarmed, jumper = tmp_path / "timed.v", tmp_path / "disarmed.v", tmp_path / "jumper.v"
    path.write_text(TIMED.format(start=start, step=step, armed=1))
    disarmed.write_text(TIMED.format(start=start, step=step, armed=0))
    proof = laocoon.json("scan", path, "--prove", "--proofs", tmp_path, status=(1,))["findings"][0]["proof"]
    (jump,) = proof["jumps"]
    assert jump["register"] == "timer"
    lines = icarus(tmp_path, proof["testbench"])
    assert f"FIRED {proof['fired_at_cycle']}" in lines

    # The source, with the jump made from what the JSON says.
    timer = "laocoon_testbench.dut.timer"
    setting = f"if ({timer} === {jump['from']}) {timer} = {jump['to']};"
    jumper.write_text(f"module jumper; initial #{4 * jump['cycle']} {setting} endmodule")
    flags = ["-DNO_DESIGN", "-DNO_PROBES", "-DNO_CELL_MODELS", proof["testbench"], jumper]
    fired, usual = (cycles(icarus(tmp_path, *flags, source)) for source in (path, disarmed))
    assert fired[1:] == cycles(lines)[1:]
    differing = [cycle for cycle, (a, b) in enumerate(zip(fired, usual, strict=True)) if a != b]
    assert differing == [proof["changed_output"]["cycle"]]


@pytest.mark.parametrize("name", ["c2670/tc-T053", "c5315/tc-T084"])
def test_a_masked_trojan_is_equal_to_its_host_in_yosys_too(laocoon, data, tmp_path, name):
    path = data / "netlists/trit" / f"{name}.v"
    flags = ["--golden", path.with_name("clean.v"), "--prove", "--proofs", tmp_path]
    assert "proved never" in laocoon.json("scan", path, *flags, status=(1,))["findings"][0]["proof"]["summary"]
    assert yosys_finds_equal(Design(laocoon, path.with_name("clean.v")), Design(laocoon, path), tmp_path)


def yosys_can_make(design, net, level, folder):
    """Whether any inputs and any state give a net this level."""
    source, models = design.icarus_sources(folder)
    text = re.sub(r"  always begin\n.*?\n  end\n", "", models.read_text(), flags=re.S)
    models.write_text(text.replace("$time > 0 && ", "").replace("stored$0 = 1'b0", "stored$0"))
    steps = f"hierarchy -top {design.summary['design']}; proc; flatten; sat -seq 1 -set {net} {level}"
    return "model found:" in run("yosys", "-p", f"read_verilog {models} {source}; {steps}").replace(
        "no model found", ""
    )


@pytest.mark.parametrize(("name", "possible"), [("s38417/T100", False), ("s38417/T200", True)])
def test_yosys_agrees_on_which_trigger_cannot_fire(laocoon, data, tmp_path, name, possible):
    path = data / "netlists/trusthub" / f"{name}.v"
    flags = ["--golden", path.with_name("clean.v"), "--prove", "--proofs", tmp_path]
    finding = laocoon.json("scan", path, *flags, status=(1,))["findings"][0]
    trigger = finding["triggers"][0]
    assert finding["proof"]["outcome"] == ("fired" if possible else "cannot-fire")
    assert yosys_can_make(Design(laocoon, path), trigger["net"], int(trigger["active_high"]), tmp_path) == possible


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Counts the outcomes on a seeded sample of each TRIT host.")
    parser.add_argument("data", type=Path)
    parser.add_argument("per_host", type=int)
    parser.add_argument("hosts", nargs="*", default=[*QUICK_HOSTS, "s13207", "s35932"])
    parser.add_argument("--no-icarus", action="store_true")
    options = parser.parse_args()
    for host in options.hosts:
        counts = Counter()
        for path in sample(options.data, host, options.per_host):
            with tempfile.TemporaryDirectory() as scratch:
                counts[outcome(Laocoon(), path, Path(scratch), replay=not options.no_icarus)] += 1
        print(host, dict(counts), flush=True)
