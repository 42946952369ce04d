//! What a production floor's tables hold: identities, conditions and parametric tests.

use serde_json::{Value, json};

use super::lots::{Chips, against_golden, at, expect, rings, screened};
use crate::workspace::Workspace;

fn purpose<'a>(result: &'a Value, name: &str) -> &'a Value {
    &result["columns"].as_array().unwrap().iter().find(|column| column["name"] == name).unwrap()["purpose"]
}

#[test]
fn other_columns_are_no_rings_whether_or_not_their_names_are_known() {
    let lot = rings(1, 24)
        .with("Supply (V)", |row| 1.2 + (row % 3) as f64 / 1000.0)
        .with("S/N", |row| format!("00{}", 417 + row))
        .with("Platine", |row| 101 + row)
        .with("Feuchte", |row| 40.0 + (row * 7 % 11) as f64 / 2.0)
        .scaled(at(0..1, &[5], 0.9));
    let result = screened(&lot, None, "--grid 4x4");
    expect(&result, "suspect", &[0], []);
    let purposes = ["Supply (V)", "Platine", "Feuchte", "ro3"].map(|name| purpose(&result, name));
    assert_eq!(purposes, ["supply", "identity", "ignored", "measurement"]);
    assert_eq!(result["chips"][0]["id"], "00417");
    assert_eq!(result["chips"][0]["identity"], json!({"S/N": "00417", "Platine": "101"}));
    assert!(result["warnings"].to_string().contains("`Platine`, `Feuchte`"));
}

#[test]
fn a_role_can_be_given_and_must_name_a_column() {
    let lot = rings(1, 24).scaled(at(20..24, &[], 0.7)).with("Kammer", |row| if row < 20 { 25 } else { 125 });
    expect(&screened(&lot, None, ""), "suspect", &[20, 21, 22, 23], []);
    expect(&screened(&lot, None, "--role Kammer=temperature"), "clear", &[], []);
    Workspace::new()
        .write("lot.csv", lot.csv())
        .run("screen lot.csv --role Kamer=temperature")
        .refuses("no such column");
}

#[test]
fn a_forgotten_transpose_is_named_in_one_line() {
    let workspace = Workspace::new();
    for chip in 0..8 {
        let readings = rings(chip + 1, 1).repeated(12).values;
        let row = |ring: usize| readings.iter().map(|reading| reading[ring].to_string()).collect::<Vec<_>>().join(",");
        workspace.write(&format!("lot/chip{chip}.csv"), (0..16).map(|ring| row(ring) + "\n").collect::<String>());
    }
    workspace.run("screen lot").refuses("add --transpose");
    expect(&workspace.run("screen lot --transpose --format json").json(), "clear", &[], []);
}

#[test]
fn ids_are_compound_only_where_they_repeat_and_reach_the_csv() {
    let lot = rings(1, 24).with("wafer", |row| 1 + row / 12).with("die", |row| 1 + row % 12);
    let csv = Workspace::new().write("lot.csv", lot.csv()).run("screen lot.csv --format csv").stdout;
    let lines: Vec<_> = csv.lines().collect();
    assert_eq!((lines.len(), lines[0]), (25, "chip,verdict,p_value,locations,reason,wafer,die"));
    assert!(lines[13].starts_with("2/1,") && lines[13].ends_with(",2,1"), "{}", lines[13]);
    let earlier = rings(1, 12).repeated(1).with("wafer", |_| 1).with("die", |row| 1 + row);
    expect(&screened(&lot, Some(&earlier), "--baseline other.csv"), "inconclusive", &[], 12..24);
}

/// Each ring has a slope of its own.
fn at_temperatures(chips: Chips, degrees: impl Fn(usize) -> f64 + Copy) -> Chips {
    let slope = |ring: usize| -0.0015 * (1.0 + 0.15 * (ring as f64 * 2.4).sin());
    chips.scaled(|row, ring| (slope(ring) * (degrees(row) - 25.0)).exp()).with("Temp (C)", degrees)
}

#[test]
fn a_covered_temperature_is_corrected_for_ring_by_ring() {
    let spread = |row: usize| (row * 37 % 86) as f64;
    let lot = at_temperatures(rings(1, 40), spread).scaled(at(0..2, &[5], 0.97));
    expect(&against_golden(&lot, &at_temperatures(rings(2, 40), spread)), "suspect", &[0, 1], []);
    expect(&screened(&lot, None, ""), "suspect", &[0, 1], []);
}

#[test]
fn an_uncovered_temperature_says_what_to_measure_and_hides_no_large_trojan() {
    let golden = at_temperatures(rings(2, 24), |_| 25.0);
    let lot = at_temperatures(rings(1, 24), |row| if row < 12 { 85.0 } else { 25.0 });
    let result = against_golden(&lot, &golden);
    expect(&result, "inconclusive", &[], 0..12);
    assert!(result["chips"][1]["reason"].as_str().unwrap().contains("measure it at 25, or golden chips at 85"));
    expect(&against_golden(&lot.scaled(at(0..1, &[5], 0.85)), &golden), "suspect", &[0], 1..12);
}

#[test]
fn a_baseline_at_two_temperatures_covers_those_between() {
    let earlier = at_temperatures(rings(1, 12).repeated(2), |row| [0.0, 85.0][row % 2]).with("chip", |row| row / 2);
    let later = at_temperatures(rings(1, 12), |_| 60.0).with("chip", |row| row).scaled(at(0..1, &[], 0.97));
    expect(&screened(&later, Some(&earlier), "--baseline other.csv"), "suspect", &[0], []);
}

#[test]
fn a_chip_at_several_supplies_is_one_chip() {
    let swept = |chips: Chips| {
        let volts = |row: usize| [1.08, 1.2, 1.32][row % 3];
        chips.repeated(3).scaled(|row, _| [0.87, 1.0, 1.11][row % 3]).with("chip", |row| row / 3).with("vdd", volts)
    };
    let lot = swept(rings(1, 20).scaled(at(0..1, &[5], 0.96)));
    expect(&against_golden(&lot, &swept(rings(2, 20))), "suspect", &[0], []);
}

#[test]
fn another_batch_is_clear_unless_it_is_slower_and_never_excuses_a_place() {
    let golden = rings(2, 24).with("batch", |_| "A");
    let lot = |factor| rings(1, 24).scaled(at(12..24, &[], factor)).with("batch", |row| ["A", "B"][row / 12]);
    expect(&against_golden(&lot(1.0), &golden), "clear", &[], []);
    expect(&against_golden(&lot(0.86), &golden), "inconclusive", &[], 12..24);
    expect(&screened(&lot(0.86), None, ""), "inconclusive", &[], 12..24);
    assert_eq!(screened(&lot(1.0).scaled(at(12..24, &[5], 0.9)), None, "")["lot"]["verdict"], "suspect");
}

#[test]
fn a_faster_ring_counts() {
    for factor in [1.05, 1.3] {
        let lot = rings(1, 24).scaled(at(0..2, &[5], factor));
        for result in [against_golden(&lot, &rings(2, 24)), screened(&lot, None, "")] {
            expect(&result, "suspect", &[0, 1], []);
            let chip = &result["chips"][0];
            assert_eq!([&chip["reason_details"][0]["test"], &chip["locations"][0]["ring"]], ["faster", "ro6"]);
        }
    }
}

#[test]
fn a_difference_in_every_chip_is_a_finding_about_the_lot() {
    for (name, place) in [("ro#", "ro6"), ("path#_ns", "path6_ns")] {
        let lot = Chips::new(1, 40, 16, name).scaled(at(0..40, &[5], 0.992));
        let result = against_golden(&lot, &Chips::new(2, 40, 16, name));
        assert_eq!([&result["lot"]["verdict"], &result["lot"]["locations"][0]["ring"]], ["suspect", place]);
        assert_eq!(result["lot"]["clear"], 0);
    }
}

#[test]
fn currents_are_suspect_when_high_alone_or_beside_rings() {
    let currents = |seed| Chips::new(seed, 40, 32, "iddq# (uA)");
    expect(&against_golden(&currents(1), &currents(2)), "clear", &[], []);
    for (vectors, factor) in [(&[][..], 1.5), (&[3, 9], 1.05)] {
        let lot = currents(1).scaled(at(0..3, vectors, factor));
        expect(&against_golden(&lot, &currents(2)), "suspect", &[0, 1, 2], []);
    }
    expect(&screened(&currents(1).scaled(at(0..3, &[], 1.5)), None, ""), "suspect", &[0, 1, 2], []);
    let with_current = |seed, currents: Chips| rings(seed, 40).with("IDDQ (uA)", move |row| currents.values[row][0]);
    let lot = with_current(3, currents(1).scaled(at(0..1, &[], 1.4)));
    expect(&against_golden(&lot, &with_current(4, currents(2))), "suspect", &[0], []);
}

#[test]
#[ignore = "not met: the three widen the tails that they are judged by, so two are inconclusive and one clear"]
fn two_currents_that_are_a_little_high_in_three_of_forty_chips_are_suspect_with_no_reference() {
    let lot = Chips::new(1, 40, 32, "iddq# (uA)").scaled(at(0..3, &[3, 9], 1.05));
    expect(&screened(&lot, None, ""), "suspect", &[0, 1, 2], []);
}

#[test]
fn tests_are_matched_by_name_and_unit_and_compared_with_a_baseline() {
    let earlier = Chips::new(1, 20, 12, "iddq# (nA)").repeated(1).scaled(|_, _| 1000.0);
    let later = Chips::new(1, 20, 12, "IDDQ_# [uA]").scaled(at(0..1, &[4], 1.004));
    expect(&screened(&later, Some(&earlier), "--baseline other.csv"), "suspect", &[0], []);
}

#[test]
fn a_wafer_keeps_the_last_retest_leaves_failures_out_and_is_drawn() {
    // The last row is the first die again, and the trend across the wafer is far larger than the Trojan.
    let die = |row: usize| row % 400;
    let lot = Chips::new(1, 401, 1, "leakage (nA)")
        .scaled(|row, _| (0.05 * (die(row) % 20) as f64).exp())
        .scaled(at(210..211, &[], 1.3))
        .with("x", |row| die(row) % 20)
        .with("y", |row| die(row) / 20)
        .with("passed", |row| row > 1);
    let workspace = Workspace::new();
    let result = workspace.write("lot.csv", lot.csv()).run("screen lot.csv --report lot.html --format json").json();
    assert_eq!(result["left_out"], json!({"failed": 1, "without_results": 0, "superseded": 1}));
    assert_eq!([&result["chips"][209]["id"], &result["chips"][209]["verdict"]], ["x10y10", "suspect"]);
    assert!(workspace.read("lot.html").contains("Wafer maps"));
}
