"""Icarus Verilog fires each inserted Trojan with its stimulus, and never with random inputs."""

import itertools
import re

import pytest
from circuits import Design, icarus

TRIGGERS = ["rare-nets", "comparator", "counter", "sequence", "always-on"]
PAYLOADS = ["flip", "force", "swap", "leak", "masked-load", "ring-oscillator"]
CLOCKED = [
    "trit/s1423/clean",
    "iscas/s1238",
    "sky130/gcd",
    "gscl45/mac_byte",
    "iccad/design24",
    "trusthub/s15850/clean",
]
UNCLOCKED = ["trit/c2670/clean", "iscas/c880", "gscl45/adder"]
# Every pair of kinds once, and every trigger and payload on most hosts.
CASES = [
    *(
        (CLOCKED[(row + column) % len(CLOCKED)], trigger, payload)
        for (row, trigger), (column, payload) in itertools.product(enumerate(TRIGGERS), enumerate(PAYLOADS))
    ),
    *zip(UNCLOCKED * 2, TRIGGERS[:2] * 3, ["flip", "force", "swap", "leak", "ring-oscillator", "flip"], strict=True),
    # The kinds that are only made by name.
    ("trit/s1423/clean", "state-pattern", "force"),
    ("trit/s1423/clean", "register-value", "seize"),
    ("gscl45/mac_byte", "history", "offset"),
    ("trusthub/s15850/clean", "latch", "leak"),
    ("trit/s1423/clean", "state-machine", "flip"),
    ("sky130/gcd", "timer", "masked-bus"),
    ("sky130/gcd", "streak", "arithmetic"),
    ("trit/c2670/clean", "clauses", "flip"),
]


@pytest.mark.parametrize(("name", "trigger", "payload"), CASES)
def test_a_trojan_fires_on_its_stimulus_and_is_silent_otherwise(laocoon, data, tmp_path, name, trigger, payload):
    host, path, testbench = Design(laocoon, data / "netlists" / f"{name}.v"), tmp_path / "t.v", tmp_path / "t.tb.sv"
    facts = laocoon.json("insert", host.path, "--trigger", trigger, "--payload", payload, "-o", path)["designs"][0]
    infected = Design(laocoon, path)
    clean, models = host.icarus_sources(tmp_path)

    labelled = path.with_suffix(".labels").read_text().split()[2:-1]
    assert len(set(labelled)) == infected.summary["cells"] - host.summary["cells"]
    assert {row["name"] for row in infected.summary["cell_types"]} == {
        row["name"] for row in host.summary["cell_types"]
    }

    fired = icarus(tmp_path, path, testbench)
    if payload == "ring-oscillator" and trigger != "always-on":
        # A trigger that a flip-flop drives comes on with the clock edge before its cycle.
        assert fired[-1] in [f"OSCILLATING {facts['fires_at_cycle'] - early}" for early in [0, 1]]
    else:
        assert f"FIRED {facts['fires_at_cycle']}" in fired
        usual = icarus(tmp_path, "-DNO_PROBES", clean, testbench)
        pairs = zip(usual, (line for line in fired if line.startswith("CYCLE")), strict=True)
        differs = [cycle for cycle, (before, after) in enumerate(pairs) if before != after]
        assert next(iter(differs), None) == facts["output_differs_at_cycle"]
        assert bool(differs) == (payload not in PAYLOADS[4:])
        assert not any("x" in line.split()[-1] for line in fired)

    if trigger != "always-on":
        stimulus = host.random_stimulus(1000, seed=1, control_rate=0.005)
        net = re.search(r"if \((dut\..*?) === ", testbench.read_text())[1]
        response, watched = infected.in_icarus(stimulus, tmp_path, path, models, watch=net)
        assert watched == "0" * len(stimulus)
        assert response == host.in_icarus(stimulus, tmp_path, clean, models)[0]
