"""Area and power against Design Compiler's reports and OpenSTA. Run with -s to see the figures."""

import re
import subprocess

import pytest
from circuits import run
from scipy.stats import spearmanr

UNCLOCKED = ["adder", "adder_byte", "div_byte_dw", "fu", "lazy_multiplier", "mult_byte", "rotator"]
PARTS = ["internal_w", "switching_w", "leakage_w"]
TIMING_TABLES = ["cell_rise", "cell_fall", "rise_transition", "fall_transition"]


@pytest.fixture(scope="module")
def library(data):
    return data / "liberty" / "gscl45nm.lib"


@pytest.fixture(scope="module")
def folder(data):
    return data / "netlists" / "gscl45"


def figures(laocoon, *arguments):
    return {row["design"]: row for row in laocoon.json("features", *arguments)["designs"]}


@pytest.fixture(scope="module")
def ours(laocoon, folder, library):
    return figures(laocoon, folder, "--lib", library)


@pytest.fixture(scope="module")
def reported(laocoon, folder):
    return figures(laocoon, folder)


def test_reports_are_read_as_they_are_printed(folder, reported):
    assert len(reported) == 14
    for name, row in reported.items():
        area, power = (folder / f"{name}.area").read_text(), (folder / f"{name}.power").read_text()
        counts = [int(count) for count in re.findall(r"Number of (?:ports|nets|cells|seq.*|ref.*): +(\d+)", area)]
        assert list(row["features"].values())[:5] == counts
        # The last line of the table, which the reader does not use, repeats the totals to four digits.
        switching, total = re.search(r"^Total +\S+ mW +(\S+) mW +\S+ nW +(\S+) mW", power, re.M).groups()
        assert row["features"]["total_switching_power_mw"] == pytest.approx(float(switching), rel=1e-3)
        assert row["features"]["total_power_mw"] == pytest.approx(float(total), rel=1e-3)


def test_area_and_counts_match_design_compiler(ours, reported):
    assert ours.keys() == reported.keys()
    for name in ours:
        our, their = ours[name]["area"], reported[name]["area"]
        print(name, {key: our[key] - their[key] for key in our})
        assert our["cell_area"] == pytest.approx(their["cell_area"], rel=1e-6)
        assert (our["ports"], our["references"]) == (their["ports"], their["references"])
        # Design Compiler may keep several cells for one constant, which its Verilog does not show.
        hidden = their["cells"] - our["cells"]
        assert 0 <= hidden <= 0.005 * their["cells"]
        assert their["sequential_cells"] - our["sequential_cells"] == hidden
        assert our["nets"] == pytest.approx(their["nets"], rel=0.01)


def test_power_follows_design_compiler_where_it_has_no_clock(ours, reported):
    for feature in [name for name in ours["adder"]["features"] if name.endswith("_mw")]:
        our, their = ([rows[name]["features"][feature] for name in UNCLOCKED] for rows in [ours, reported])
        ratios = [a / b for a, b in zip(our, their, strict=True)]
        print(feature, "rank correlation", spearmanr(our, their).statistic, "ratios", min(ratios), max(ratios))
        assert spearmanr(our, their).statistic >= 0.9
        assert all(0.75 <= ratio <= 1.25 for ratio in ratios)


def opensta(library, netlist, top, clocked, folder):
    """Internal, switching and leakage power at 1 GHz, with 0.1 changes per cycle on every net."""
    (folder / "power.tcl").write_text(f"""
        read_liberty {library}
        read_verilog {netlist}
        link_design {top}
        create_clock -name clock -period 1 {"[get_ports clk]" if clocked else ""}
        set_input_delay 0 -clock clock [delete_from_list [all_inputs] [get_ports -quiet clk]]
        set_power_activity -global -activity 0.1
        report_power -digits 6
        exit""")
    log = run("sta", "-no_splash", "power.tcl", cwd=folder, stdin=subprocess.DEVNULL)
    return dict(zip(PARTS, map(float, re.search(r"^Total +(\S+) +(\S+) +(\S+)", log, re.M).groups()), strict=True))


@pytest.fixture(scope="module")
def beside_opensta(laocoon, folder, library, tmp_path_factory):
    pairs = {}
    for name, row in figures(laocoon, folder, "--lib", library, "--uniform-activity").items():
        theirs = opensta(library, folder / f"{name}.v", name, name not in UNCLOCKED, tmp_path_factory.mktemp(name))
        pairs[name] = (row["power"]["total"], theirs)
        ratios = {part: round(pairs[name][0][part] / theirs[part], 3) for part in PARTS}
        print(name, ratios, "total", round(sum(pairs[name][0].values()) / sum(theirs.values()), 3))
    return pairs


@pytest.mark.parametrize("part", ["switching_w", "leakage_w"])
def test_switching_and_leakage_are_within_a_quarter_of_opensta(beside_opensta, part):
    for name, (our, their) in beside_opensta.items():
        assert our[part] == pytest.approx(their[part], rel=0.25), name


@pytest.mark.xfail(strict=True, reason="OpenSTA 2.0.17 overcounts internal power; the next check shows how")
def test_total_power_is_within_a_quarter_of_opensta(beside_opensta):
    for name, (our, their) in beside_opensta.items():
        assert sum(our.values()) == pytest.approx(sum(their.values()), rel=0.25), name


def test_opensta_charges_each_transition_for_a_rise_and_a_fall(laocoon, tmp_path):
    """One AND gate, in which every change of the output costs 1 pJ: 0.1 mW at 0.1 changes per nanosecond."""
    energy = 'rise_power(scalar) { values("1"); } fall_power(scalar) { values("1"); }'
    arcs = "".join(
        f'internal_power() {{ related_pin : "{pin}"; {energy} }} timing() {{ related_pin : "{pin}"; '
        + " ".join(f'{table}(scalar) {{ values("0.1"); }}' for table in TIMING_TABLES)
        + " }"
        for pin in "AB"
    )
    levels = {"input": 50, "output": 50, "slew_lower": 20, "slew_upper": 80}
    thresholds = " ".join(f"{at}_threshold_pct_{edge} : {levels[at]};" for at in levels for edge in ["rise", "fall"])
    (tmp_path / "one.lib").write_text(f"""library(one) {{
        delay_model : table_lookup; time_unit : "1ns"; voltage_unit : "1V"; capacitive_load_unit(1, pf);
        leakage_power_unit : "1nW"; {thresholds}
        operating_conditions(usual) {{ voltage : 1; }} default_operating_conditions : usual;
        cell(AND) {{ area : 1; pin(A) {{ direction : input; }} pin(B) {{ direction : input; }}
          pin(Y) {{ direction : output; function : "A&B"; {arcs} }} }} }}""")
    (tmp_path / "one.v").write_text(
        "module one(a, b, y); input a, b; output y; AND g(.A(a), .B(b), .Y(y)); endmodule\n"
    )
    our = figures(laocoon, tmp_path / "one.v", "--lib", tmp_path / "one.lib", "--uniform-activity")["one"]
    assert our["power"]["total"]["internal_w"] == pytest.approx(1e-4)
    assert opensta("one.lib", "one.v", "one", False, tmp_path)["internal_w"] == pytest.approx(2e-4, rel=1e-3)
