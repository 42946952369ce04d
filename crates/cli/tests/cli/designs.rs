use serde_json::json;

use crate::workspace::Workspace;

const COUNTER: &str = "module counter(input clk, rst_n, output [1:0] q);
  dff low(.CK(clk), .D(a), .RN(rst_n), .SN(1'b1), .Q(q[0])), high(.CK(clk), .D(b), .RN(rst_n), .SN(1'b1), .Q(q[1]));
  not g(a, q[0]);
  xor h(b, q[0], q[1], forgotten);
endmodule";
const LIBRARY: &str = "library(mine) { capacitive_load_unit(1, ff); nom_voltage : 1; leakage_power_unit : 1uW;
  cell(FLIP) { area : 2.5; cell_leakage_power : 3; pin(I) { direction : input; capacitance : 4; }
    pin(O) { direction : output; function : \"!I\"; } } }";
const PAIR: &str = "module pair(input a, output y);\nFLIP u(.I(a), .O(n)), v(.I(n), .O(y));\nendmodule";

#[test]
fn inspect_shows_cells_controls_and_problems() {
    let workspace = Workspace::new();
    let found = workspace.write("counter.v", COUNTER).run("inspect counter.v --format json").exits(0).json();
    assert_eq!(found["cells"], 4);
    assert_eq!(found["resets"], json!([{"input": "rst_n", "active_high": false, "asynchronous": true, "loads": 2}]));
    assert_eq!(
        found["problems"],
        json!([{"kind": "undriven", "nets": ["forgotten"], "gates": ["h"], "locations": [{"file": "counter.v", "line": 4}]}])
    );
    let text = workspace.run("inspect counter.v").exits(0).stdout;
    assert!(text.contains("clk (2 bits)") && text.contains("counter.v:4"), "{text}");
}

#[test]
fn an_unknown_cell_needs_a_library_or_opaque() {
    let workspace = Workspace::new();
    workspace.write("pair.v", PAIR).write("mine.lib", LIBRARY).write("mine.cells", "FLIP: O = !I");
    workspace.run("inspect pair.v").refuses("pair.v:2: unknown cell `FLIP`");
    for (flags, kind) in
        [("--lib mine.lib", "combinational"), ("--lib mine.cells", "combinational"), ("--opaque", "opaque")]
    {
        assert_eq!(
            workspace.run(&format!("inspect pair.v {flags} --format json")).exits(0).json()["cell_types"][0]["kind"],
            kind
        );
    }
    workspace.run("inspect pair.v mine.lib").refuses("pass it with --lib");
    assert_eq!(
        workspace.run("inspect mine.lib --format csv").exits(0).stdout,
        "cell,kind,area,inputs,outputs\nFLIP,combinational,2.5,I,O\n"
    );
}

#[test]
fn features_has_a_row_for_each_netlist_of_a_folder() {
    let workspace = Workspace::new();
    workspace
        .write("designs/one.v", PAIR)
        .write("designs/two.v", PAIR)
        .write("designs/two.tb.sv", "no design")
        .write("mine.lib", LIBRARY);
    let found = workspace
        .run("features designs --lib mine.lib --toggle-rate 1 --period-ns 2 -o table.csv --format json")
        .exits(0)
        .json();
    // 4 fF at 1 V, changing at 500 MHz, and twice 3 uW of leakage.
    assert!((found["designs"][1]["features"]["total_power_mw"].as_f64().unwrap() - 0.007).abs() < 1e-12);
    let table = workspace.read("table.csv");
    assert!(table.starts_with("chip,ports,nets,cells,") && table.contains("\ntwo,2,3,2,0,1,"), "{table}");
    workspace.run("features designs").refuses("give their Liberty file with --lib");
    workspace.run("features designs --lib mine.lib --period-ns 0").refuses("the clock period must be positive");
}

#[test]
fn insert_writes_a_design_with_labels_and_a_stimulus() {
    let workspace = Workspace::new();
    let found =
        workspace.run("insert --example --trigger sequence --payload flip -o out/a.b.v --format json").exits(0).json();
    let (trojan, labels) = (&found["designs"][0], workspace.read("out/a.b.labels"));
    let added = trojan["trigger_gates"].as_u64().unwrap() + trojan["payload_gates"].as_u64().unwrap();
    assert_eq!(labels.lines().count() as u64, added + 3);
    assert_eq!(
        workspace.run("inspect out/a.b.v --format json").exits(0).json()["cells"],
        found["host_cells"].as_u64().unwrap() + added
    );
    assert!(workspace.read("out/a.b.stimulus").starts_with("reset_n write address data\n0 "));
    assert!(workspace.read("out/a.b.tb.sv").contains("accumulator dut"));
}

#[test]
fn insert_gives_the_same_designs_on_any_number_of_threads() {
    let workspace = Workspace::new();
    let designs = |threads: usize| {
        let found = workspace
            .run(&format!("insert --example --count 3 --seed 7 -o {threads} --threads {threads} --format json"))
            .exits(0)
            .json();
        found["designs"]
            .as_array()
            .unwrap()
            .iter()
            .map(|trojan| workspace.read(trojan["design"].as_str().unwrap()))
            .collect::<Vec<_>>()
    };
    assert_eq!(designs(1), designs(3));
}

#[test]
fn insert_refuses_what_it_cannot_do() {
    let workspace = Workspace::new();
    workspace.write("pair.v", PAIR).write("mine.lib", LIBRARY);
    workspace.run("insert pair.v --lib mine.lib -o ./pair.v").refuses("would replace the clean design");
    workspace.run("insert pair.v --lib mine.lib --trigger counter").refuses("the host has no clock");
    workspace.run("insert pair.v --opaque").refuses("opaque cell `FLIP`");
    workspace.run("insert --example --rarity 2").refuses("the rarity must be");
    workspace.run("insert --example --count 2 -o one.v").refuses("must be a folder");
    assert_eq!(workspace.read("pair.v"), PAIR);
}

#[test]
fn features_never_overwrite_a_netlist() {
    let (workspace, design) = (Workspace::new(), "module m(input a, output y); not g(y, a); endmodule\n");
    workspace.write("m.v", design).run("features m.v --output m.v").refuses("is an input");
    assert_eq!(workspace.read("m.v"), design);
}
