use serde_json::Value;

use crate::workspace::{Workspace, suspects};

const SMALL: &str = "--samples 256 --traces 48";

/// Simulates into `sim`, and returns the infected chips.
fn simulate(workspace: &Workspace, flags: &str) -> Vec<Value> {
    let result = workspace.run(&format!("simulate traces -o sim {flags} --format json")).exits(0).json();
    result["infected"].as_array().unwrap().clone()
}

#[test]
fn screening_finds_the_infected_chips_in_each_setting_at_any_thread_count() {
    let workspace = Workspace::new();
    let infected = simulate(&workspace, &format!("{SMALL} --chips 14 --infected 2 --trojan-size 4"));
    workspace.run(&format!("simulate traces -o before {SMALL} --chips 14 --infected 0 --golden 0 --run 1")).exits(0);
    for reference in
        ["--golden sim/golden.csv", "--baseline before/lot.csv", "", "--golden sim/golden.csv --baseline before"]
    {
        // Twelve clean chips in four settings: at 0.01, chance would often flag one.
        let command = format!("screen sim/lot.csv {reference} --false-alarm 0.001 --format json");
        let run = workspace.run(&command).exits(1);
        assert_eq!(suspects(&run.json()), infected.iter().collect::<Vec<_>>(), "{reference}");
        assert_eq!(workspace.run(&format!("{command} --threads 3")).stdout, run.stdout);
    }
    workspace.run("screen before/lot.csv --golden sim/golden.csv --preprocess crop=8:248,lowpass=0.3").exits(0);
}

#[test]
fn the_report_shows_the_evidence() {
    let workspace = Workspace::new();
    simulate(&workspace, &format!("{SMALL} --chips 1 --infected 1"));
    workspace.run("screen sim/chip1.npy --golden sim/golden.csv --report r.html").exits(1);
    for caption in ["Mean traces", "Their difference", "t at each sample", "power at each frequency", "suspect window"]
    {
        assert!(workspace.read("r.html").contains(caption), "{caption}");
    }
}

#[test]
fn of_several_probes_the_one_over_the_trojan_is_named() {
    let workspace = Workspace::new();
    // At the usual noise, the data explains too little to be taken out.
    let probes = "--probe 0.1:0.9,0.7:0.3,0.5:0.5 --trojan-at 0.75:0.25";
    let infected = simulate(&workspace, &format!("{SMALL} --chips 4 --plaintexts --noise 0.1 {probes}"));
    let command = "screen sim/lot.csv --golden sim/golden.csv --channel probe1,probe2,probe3 --false-alarm 0.001";
    let result = workspace.run(&format!("{command} --format json")).exits(1).json();
    assert_eq!(suspects(&result), [&infected[0]]);
    let chip = result["chips"].as_array().unwrap().iter().find(|chip| chip["id"] == infected[0]).unwrap();
    assert_eq!(chip["locations"][0]["channel"], "probe2");
    assert!(result["explained_by_data"].as_f64() > Some(0.0));
}

#[test]
fn many_traces_of_one_golden_chip_are_still_one_chip() {
    let workspace = Workspace::new();
    simulate(&workspace, "--samples 256 --traces 3000 --chips 1 --golden 1");
    assert!(
        workspace
            .run("screen sim/lot.csv --golden sim/golden.csv")
            .exits(3)
            .stdout
            .contains("capture at least 5 golden chips")
    );
    assert!(workspace.run("screen sim/lot.csv").exits(3).stdout.contains("add --golden"));
}

#[test]
fn a_netlist_is_simulated_with_and_without_its_trojan() {
    let workspace = Workspace::new();
    workspace.write("host.v", laocoon_insert::EXAMPLE_HOST);
    let infected =
        simulate(&workspace, &format!("host.v {SMALL} --trigger comparator --payload masked-load --chips 4"));
    let result = workspace.run("screen sim/lot.csv --golden sim/golden.csv --format json").exits(1).json();
    assert_eq!(suspects(&result), [&infected[0]]);
}

#[test]
fn saved_statistics_merge_to_those_of_all_the_traces() {
    let workspace = Workspace::new();
    workspace
        .write("a.csv", "label,s0\nclean,1\nclean,2\nbad,2\nbad,4\n")
        .write("b.csv", "label,s0\nclean,3\nbad,6\nbad,8\n");
    workspace.run("features a.csv --kind traces --statistics -o a.json").exits(0);
    let merged = workspace.run("features a.json b.csv --format json").exits(0).json();
    assert!((merged["t"][0][0].as_f64().unwrap() - 2.1213203436).abs() < 1e-9);
    assert_eq!(
        workspace.run("features b.csv --kind traces --preprocess normalise").exits(0).stdout,
        "label,s0\nclean,0\nbad,0\nbad,0\n"
    );
}

#[test]
fn inspect_previews_a_file_of_several_channels_and_screen_asks_which() {
    let workspace = Workspace::new();
    workspace.write("scope.csv", "Time (ns),CH1 (mV),CH2\n0,1,5\n2,3,6\n");
    let summary = workspace.run("inspect scope.csv --format json").exits(0).json();
    assert_eq!((&summary["sample_period_s"], &summary["unit"]), (&2e-9.into(), &"mV".into()));
    assert_eq!(workspace.run("inspect scope.csv --channel ch2 --format csv").exits(0).stdout, "s0,s1\n5,6\n");
    workspace.run("screen scope.csv").refuses("choose with --channel: `CH1 (mV)`, `CH2`");
    workspace.run("screen scope.csv --channel 2").refuses("too short");
}

#[test]
fn a_model_repeats_its_preprocessing_and_reads_only_its_selection() {
    let workspace = Workspace::new();
    let infected = simulate(&workspace, "--samples 128 --traces 16 --chips 12 --infected 6 --golden 2 --trojan-size 3");
    let flags = "--preprocess align,crop=4:124,normalise,average=2";
    let selection =
        workspace.run(&format!("select sim/lot.csv {flags} -o m --model logistic --format json")).exits(0).json();
    assert!(selection["validation"]["selected"]["metrics"]["accuracy"]["value"].as_f64() > Some(0.9));
    let trained = workspace
        .run(&format!("train sim/lot.csv {flags} --select auto -o m2 --model logistic --format json"))
        .exits(0)
        .json();
    assert_eq!((&trained["columns"], workspace.read("m")), (&selection["selected"], workspace.read("m2")));
    let predicted = workspace.run("predict m sim/golden1.npy --format csv").exits(0).stdout;
    assert_eq!(predicted.matches("clean").count(), 8, "{predicted}");
    let screened =
        workspace.run("screen sim/lot.csv --model m --golden sim/golden.csv --false-alarm 0.12 --format json").json();
    assert!(
        infected.iter().all(|chip| suspects(&screened).contains(&chip)) && screened["lot"]["clear"].as_u64() >= Some(4),
        "{screened}"
    );
    workspace.run("evaluate sim/lot.csv --select top-t --count 9 --model knn").exits(0);
    workspace.write("short.csv", "1,2,3\n").run("predict m short.csv").refuses("3 samples, against 128");
}

#[test]
fn select_keeps_a_tables_own_column_names() {
    let workspace = Workspace::new();
    let rows: String = (0..60)
        .map(|row| format!("{},{},{},{}\n", row % 2, row * row % 17, row % 2 * 9 + row % 5, row * 7 % 11))
        .collect();
    workspace.write("t.csv", format!("label,area,leakage,cells\n{rows}"));
    for method in ["auto", "whale", "top-t --count 1"] {
        let result = workspace.run(&format!("select t.csv --method {method} --format json")).exits(0).json();
        assert_eq!(result["selected"], serde_json::json!(["leakage"]), "{method}");
    }
    workspace.run("select t.csv --agents 1").refuses("`agents` must be");
}

#[test]
fn the_reproduction_runs_at_a_small_scale() {
    let result =
        Workspace::new().run("reproduce whale-selection --sets planted-5 --scale 0.1 --format json").exits(0).json();
    let rows = result["sets"][0]["rows"].as_array().unwrap();
    let default = rows.iter().find(|row| row["method"] == "auto").unwrap();
    assert!(default["accuracy"].as_f64() > rows[0]["accuracy"].as_f64() && default["informative"] == 5.0, "{default}");
}
