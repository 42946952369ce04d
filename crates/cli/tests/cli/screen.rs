//! `screen`, `simulate rings`, `inspect` and `demo` on ring readings.

mod floor;
mod lots;
mod reference;

use crate::workspace::Workspace;

fn with_lots() -> Workspace {
    let workspace = Workspace::new();
    workspace.run("simulate rings --infected 0 --seed 1 -o clean.csv").exits(0);
    workspace.run("simulate rings --infected 2 --trojan-size 8 --trojan-at 2,3 --seed 2 -o infected.csv").exits(0);
    workspace
}

#[test]
fn the_exit_status_and_json_follow_the_verdict() {
    let workspace = with_lots();
    assert!(workspace.run("screen clean.csv").exits(0).stdout.starts_with("The lot is clear"));
    let result = workspace.run("screen infected.csv --golden clean.csv --grid 4x8 --format json").exits(1).json();
    assert_eq!(result["lot"]["verdict"], "suspect");
    let readings = workspace.read("infected.csv");
    for chip in result["chips"].as_array().unwrap() {
        if readings.contains(&format!("\n{},trojan,", chip["id"].as_str().unwrap())) {
            assert_eq!((&chip["verdict"], &chip["locations"][0]["ring"]), (&"suspect".into(), &"ro11".into()));
            assert!(chip["p_value"].as_f64().unwrap() < 1e-6);
        }
    }
}

#[test]
fn labels_and_threads_do_not_change_the_result() {
    let workspace = with_lots();
    workspace.write("blind.csv", workspace.read("infected.csv").replace(",trojan,", ",clean,"));
    let result = |arguments: &str| {
        let mut result = workspace.run(&format!("screen {arguments} --format json")).exits(1).json();
        result["provenance"]["inputs"].take();
        result
    };
    assert_eq!(result("infected.csv --threads 1"), result("blind.csv --threads 3"));
}

#[test]
fn one_chip_is_inconclusive() {
    let run =
        Workspace::new().write("one.csv", "chip,ro1,ro2,ro3\nA,200.1,210.7,205.2\n").run("screen one.csv").exits(3);
    assert!(run.stdout.contains("too few chips"));
}

#[test]
fn bad_input_leaves_no_output() {
    let workspace = with_lots();
    workspace
        .write("old.html", "earlier")
        .write("empty.csv", "")
        .write("ragged.csv", "ro1,ro2\n200,210\n201\n")
        .write("two.csv", "chip,a,b\nA,200,210\n");
    let cases = [
        ("empty.csv", "empty.csv: the file is empty"),
        ("ragged.csv", "ragged.csv:3: this row has 1 fields"),
        ("absent.csv", "absent.csv: No such file"),
        ("clean.csv --golden two.csv", "the golden set has 2 rings, but the lot has 32"),
        ("clean.csv --grid 3x3", "3x3 places 9 rings, but the data has 32"),
        ("clean.csv --false-alarm 5", "expected a chance"),
    ];
    for (arguments, cause) in cases {
        workspace.run(&format!("screen {arguments} --report old.html")).refuses(cause);
    }
    assert_eq!(workspace.read("old.html"), "earlier");
    workspace.run("screen clean.csv --report nowhere/new.html").refuses("cannot write nowhere/new.html");
    workspace.run("simulate rings --chips 2 --infected 3").refuses("more infected chips than chips");
}

#[test]
fn names_stay_text() {
    let workspace = with_lots();
    workspace
        .write("named.csv", workspace.read("infected.csv").replace("sim2-", "=<script>").replace("ro11", "<script>"));
    let csv = workspace.run("screen named.csv --grid 4x8 --format csv --report page.html").exits(1).stdout;
    assert!(csv.lines().skip(1).all(|line| line.starts_with("'=<script>")) && csv.lines().count() == 25);
    assert!(!workspace.read("page.html").contains("<script>"));
}

#[test]
fn inspect_says_what_was_understood() {
    let result = with_lots().run("inspect clean.csv --format json").exits(0).json();
    assert_eq!((&result["chips"], &result["rows"], &result["columns"][31]), (&24.into(), &2400.into(), &"ro32".into()));
}

#[test]
fn the_demo_finds_what_it_put_in() {
    let workspace = Workspace::new();
    let result = workspace.run("demo --format json").exits(0).json();
    for trojan in result["truth"]["trojans"].as_array().unwrap() {
        let chip = result["chips"].as_array().unwrap().iter().find(|chip| chip["id"] == trojan["chip"]).unwrap();
        assert_eq!(chip["verdict"], "suspect");
    }
    assert!(workspace.read("laocoon-demo-screen.html").contains("simulated"));
}

#[test]
fn flags_of_the_other_kind_of_input_are_refused() {
    let workspace = Workspace::new();
    workspace.run("simulate rings -o rings.csv").exits(0);
    workspace.run("simulate traces --traces 2 -o traces.csv").exits(0);
    workspace.run("screen traces.csv --grid 4x8").refuses("--grid is for rings");
    workspace.run("screen traces.csv --baseline-rows 1").refuses("--baseline-rows is for rings");
    workspace.run("screen rings.csv --preprocess align").refuses("add --kind traces");
}
