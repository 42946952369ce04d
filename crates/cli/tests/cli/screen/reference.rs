//! Saved references, and what a result records of its inputs.

use serde_json::Value;

use super::lots::{Chips, at, rings};
use crate::workspace::Workspace;

fn verdicts(workspace: &Workspace, arguments: &str) -> [Value; 2] {
    let result = workspace.run(&format!("screen {arguments} --format json")).json();
    assert!(result["chips"][0]["p_value"].as_f64().unwrap() < 1.0, "{result}");
    [result["lot"].clone(), result["chips"].clone()]
}

#[test]
fn a_reference_gives_the_verdicts_of_its_files_and_can_be_extended() {
    for name in ["ro#", "iddq# (uA)"] {
        let chips = |seed: u64, count| {
            let chips = Chips::new(seed, count, 9, name).scaled(|row, _| 1.0 - 0.03 * (row % 3) as f64);
            chips.with("chip", |row| format!("{seed}-{row}")).with("Kammer", |row| 25 + 30 * (row % 3))
        };
        let workspace = Workspace::new();
        workspace.write("a.csv", chips(1, 15).csv()).write("b.csv", chips(2, 15).csv());
        workspace.write("lot.csv", chips(3, 14).scaled(at(0..1, &[4], 1.1)).csv()).write("one.csv", chips(4, 1).csv());
        workspace.run("reference a.csv --role Kammer=temperature -o a.ref").exits(0);
        let summary = workspace.run("reference a.ref a.csv b.csv -o both.ref --format json").exits(0).json();
        assert_eq!([&summary["chips"], &summary["conditions"][0]["range"][1]], [30.0, 85.0]);
        for lot in ["lot.csv", "one.csv"] {
            let raw = verdicts(&workspace, &format!("{lot} --golden a.csv b.csv --role Kammer=temperature"));
            assert_eq!(verdicts(&workspace, &format!("{lot} --golden both.ref")), raw, "{name} {lot}");
            assert_eq!(verdicts(&workspace, &format!("{lot} --golden a.ref b.csv")), raw, "{name} {lot}");
        }
    }
}

#[test]
fn a_reference_of_traces_gives_the_verdicts_of_its_files() {
    let workspace = Workspace::new();
    workspace.run("simulate traces --chips 3 --golden 6 --traces 30 --samples 128 -o sim").exits(0);
    workspace.run("reference sim/golden.csv -o golden.ref").exits(0);
    assert_eq!(
        verdicts(&workspace, "sim/lot.csv --golden golden.ref"),
        verdicts(&workspace, "sim/lot.csv --golden sim/golden.csv")
    );
    workspace.run("screen sim/lot.csv --golden golden.ref --preprocess normalise").refuses("its own preprocessing");
    workspace.run("screen sim/lot.csv --golden golden.ref --kind rings").refuses("another kind of measurement");
}

#[test]
fn the_first_format_opens_and_damage_is_refused() {
    let stored = include_str!("format-1.reference");
    let workspace = Workspace::new();
    workspace
        .write("lot.csv", Chips::new(1, 2, 4, "ro#").with("temperature", |_| 25).scaled(at(0..1, &[], 0.65)).csv());
    workspace.write("golden.ref", stored).run("screen lot.csv --golden golden.ref").exits(1);
    let damaged = stored.replacen("\"g1\"", "\"g7\"", 1);
    workspace.write("golden.ref", damaged).run("screen lot.csv --golden golden.ref").refuses("is damaged");
}

/// The stored reference is of seeds 1 to 6, with no step.
fn pulses(seed: u64, step: u64) -> String {
    let mut state = seed;
    let mut sample = |place: u64| {
        state = state * 48271 % 2_147_483_647;
        let value = 50 * u64::from(place % 8 < 2) + state % 8 + step * u64::from((18..22).contains(&place));
        value.to_string()
    };
    (0..40).map(|_| (0..32).map(&mut sample).collect::<Vec<_>>().join(",") + "\n").collect()
}

#[test]
fn the_first_format_of_traces_opens() {
    let workspace = Workspace::new();
    workspace.write("golden.ref", include_str!("format-1-traces.reference"));
    workspace.write("clean.csv", pulses(101, 0)).run("screen clean.csv --golden golden.ref").exits(0);
    workspace.write("stepped.csv", pulses(102, 12)).run("screen stepped.csv --golden golden.ref").exits(1);
}

#[test]
fn a_result_names_its_inputs_options_and_version() {
    let workspace = Workspace::new();
    workspace.write("lot.csv", rings(1, 8).csv()).write("a.csv", "x,y\n".to_owned() + &"1,2\n".repeat(16));
    let result = workspace.run("screen lot.csv --positions a.csv --false-alarm 0.05 --format json").json();
    let provenance = &result["provenance"];
    assert_eq!(provenance["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(provenance["options"]["false_alarm"], 0.05);
    assert_eq!([&provenance["inputs"][0]["path"], &provenance["inputs"][1]["path"]], ["a.csv", "lot.csv"]);
    // From `sha256sum`.
    assert_eq!(provenance["inputs"][0]["sha256"], "fed4d542d5fc6080d8a08a1ea67231fc58bb813d4bfe2bc8877fcf8415de978b");
}
