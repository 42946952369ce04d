"""The simulator against Icarus Verilog, and the built-in cells against their libraries and each other."""

import random

import pytest
from circuits import Design, liberty_models

LIBERTY = {"gscl45": "gscl45nm.lib", "sky130": "sky130hd_tt.lib.gz", "sg13g2": "sg13g2_stdcell_typ_1p20V_25C.lib"}
DESIGNS = [
    *(f"iscas/{name}" for name in ["c432", "c880", "s27", "s420", "s1423", "s5378", "s9234"]),
    *(f"iccad/design{number}" for number in [0, 1, 2, 3, 4, 8, 9, 23, 24]),
    *(f"gscl45/{name}" for name in ["adder_clk", "div_byte_dw", "hdu", "mac_byte", "multiplier"]),
    *(f"trusthub/{name}" for name in ["rs232/T1200", "s15850/T100", "s35932/T100", "s38584/T200"]),
    *(f"trit/{name}" for name in ["c2670/tc-T000", "s1423/ts-T400", "s13207/ts-T400"]),
]


@pytest.mark.parametrize("name", DESIGNS)
def test_simulation_agrees_with_icarus_cycle_for_cycle(laocoon, data, tmp_path, name):
    libraries = [data / "liberty" / LIBERTY["gscl45"]] if name.startswith("gscl45") else []
    design = Design(laocoon, data / "netlists" / f"{name}.v", *libraries)
    # Some designs need a long run with no reset before any output moves.
    stimulus = design.random_stimulus(150) + design.random_stimulus(250, seed=1, control_rate=0)
    ours = design.simulate(stimulus)
    assert len(set(ours)) > 1
    assert ours == design.in_icarus(stimulus, tmp_path, *design.icarus_sources(tmp_path))[0]


@pytest.mark.parametrize("name", ["sky130/gcd", "gscl45/mac_byte", "iscas/s1423"])
def test_what_we_write_behaves_in_icarus_as_the_original_does_here(laocoon, data, tmp_path, name):
    design = Design(laocoon, data / "netlists" / f"{name}.v")
    (tmp_path / "written.v").write_text(design.driver("write") + design.driver("models"))
    stimulus = design.random_stimulus(200)
    assert design.simulate(stimulus) == design.in_icarus(stimulus, tmp_path, tmp_path / "written.v")[0]


@pytest.mark.parametrize(
    ("first", "second", "shared_outputs"),
    [
        ("trit/c5315/clean", "iscas/c5315", 123),
        ("trit/c6288/clean", "iscas/c6288", 32),
        ("trit/s1423/clean", "iscas/s1423", 5),
        # One circuit in two libraries: evidence for SAED's isolation cell, and for both scan flip-flops.
        ("trit/s35932/clean", "trusthub/s35932/clean", 320),
    ],
)
def test_twins_in_different_libraries_behave_alike(laocoon, data, first, second, shared_outputs):
    def respond(name):
        design = Design(laocoon, data / "netlists" / f"{name}.v")

        def column(port, level):
            rng = random.Random(str(port))
            rate = {"RESET": 0.98, "test_se": 0}.get(port[0], 0.5)
            return [str(int(level != "c" and rng.random() < rate)) for _ in range(2000)]

        columns = map(column, design.names("input"), design.levels)
        response = design.simulate(map("".join, zip(*columns, strict=True)))
        return dict(zip(design.names("output"), zip(*response, strict=True), strict=True))

    ours, theirs = respond(first), respond(second)
    shared = [port for port in ours if port in theirs and not port[0].startswith("test_so")]
    assert len(shared) == shared_outputs
    assert [port for port in shared if ours[port] != theirs[port]] == []


def every_cell(cells):
    """A design with each cell once. Pins of one name share an input."""
    clocks = {"CLK", "CLK_N"}
    inputs = sorted({pin for cell in cells for pin in cell["inputs"]} - clocks)
    outputs, instances = [], []
    for cell in cells:
        pins = [f".{pin}({'clock' if pin in clocks else pin})" for pin in cell["inputs"]]
        for pin in set(cell["outputs"]) - set(cell["inputs"]):
            outputs.append(f"{cell['name']}_{pin}")
            pins.append(f".{pin}({outputs[-1]})")
        instances.append(f"{cell['name']} u_{cell['name']} ({', '.join(pins)});")
    header = f"module cells (input clock, {', '.join(inputs)}, output {', '.join(outputs)});"
    return "\n".join([header, *instances, "endmodule"])


def one_change_a_cycle(design, cycles, allowed=lambda _: True):
    """So that no latch sees its enable and its data change together."""
    rng, names = random.Random(0), [name for name, _ in design.names("input")]
    values, lines = {name: int(name != "clock") for name in names}, []
    while len(lines) < cycles:
        name = rng.choice(names[1:])
        if allowed(changed := values | {name: 1 - values[name]}):
            values = changed
            lines.append("".join(str(values[name]) for name in names))
    return lines


def differing_outputs(design, ours, theirs):
    columns = zip(design.names("output"), zip(*ours, strict=True), zip(*theirs, strict=True), strict=True)
    return [name for (name, _), our, their in columns if our != their]


@pytest.mark.parametrize("library", LIBERTY.values())
def test_built_in_cells_behave_as_their_liberty_file_says(laocoon, data, tmp_path, library):
    library = data / "liberty" / library
    (tmp_path / "cells.v").write_text(every_cell(laocoon.json("inspect", library)["cell_types"]))
    built_in, read = Design(laocoon, tmp_path / "cells.v"), Design(laocoon, tmp_path / "cells.v", library)
    assert built_in.levels[0] == read.levels[0] == "c"
    stimulus = one_change_a_cycle(read, 20_000)
    assert differing_outputs(read, built_in.simulate(stimulus), read.simulate(stimulus)) == []


@pytest.mark.parametrize("library", LIBERTY.values())
def test_liberty_cells_behave_as_yosys_reads_them(laocoon, data, tmp_path, library):
    library = data / "liberty" / library
    models = liberty_models(library, tmp_path)
    # Yosys 0.23 leaves out clock gates and tristate controls, and miswires a latch that has a clear.
    kinds = {"combinational", "flip-flop", "latch"}
    cells = [cell for cell in laocoon.json("inspect", library)["cell_types"] if cell["kind"] in kinds]
    cells = [cell for cell in cells if cell["kind"] != "latch" or "RESET_B" not in cell["inputs"]]
    (tmp_path / "cells.v").write_text(every_cell(cells))
    design = Design(laocoon, tmp_path / "cells.v", library)

    def never_both(values):
        """Edge-triggered Verilog models miss the release of one control while the other is active."""
        return all(values.get(clear, 1) or values.get(preset, 1) for clear, preset in [("RESET_B", "SET_B"), "RS"])

    stimulus = one_change_a_cycle(design, 3000, never_both)
    theirs = design.in_icarus(stimulus, tmp_path, tmp_path / "cells.v", models)[0]
    # Those models take power-up for a clock edge.
    assert differing_outputs(design, design.simulate(stimulus)[200:], theirs[200:]) == []
