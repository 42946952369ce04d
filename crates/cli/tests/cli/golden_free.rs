//! `features`, the paper's methods, `screen --model`, `harden` and `reproduce golden-free-rings`.

use serde_json::Value;

use crate::workspace::{Workspace, suspects};

/// Ids of the chips that a simulation infected.
fn infected(truth: &Value) -> Vec<&Value> {
    truth["trojans"].as_array().unwrap().iter().map(|trojan| &trojan["chip"]).collect()
}

#[test]
fn every_paper_method_names_the_infected_cluster_without_labels_and_warns() {
    let workspace = Workspace::new();
    let truth = workspace.run("simulate rings --chips 16 --infected 8 --trojan-size 1 --trojan-at 2,2 --trojan-activity 0.5 -o lot.csv --format json").exits(0).json();
    for method in ["agnes", "k-means", "k-means-plus-plus", "spectral", "som", "pseudo-labels", "adversarial"] {
        let result = workspace.run(&format!("screen lot.csv --method {method} --format json")).exits(1).json();
        let right = suspects(&result).iter().filter(|chip| infected(&truth).contains(chip)).count();
        // A stump fitted to a few seeds can miss chips that the clusters got right.
        let enough = if method == "pseudo-labels" { 6 } else { 8 };
        assert!(right >= enough && right == suspects(&result).len(), "{method}: {:?}", suspects(&result));
        assert_eq!(result["calibrated"], false);
        let suspect = result["chips"].as_array().unwrap().iter().find(|chip| chip["verdict"] == "suspect").unwrap();
        assert_eq!(suspect["locations"][0]["ring"], "ro10", "{method}");
    }
    workspace.run("screen lot.csv --golden lot.csv --method som").refuses("takes no --golden");
}

#[test]
fn clusters_of_rings_are_not_named_by_their_chips_speed() {
    let workspace = Workspace::new();
    // The clean chips of this lot happen to be the slower ones.
    let lot = "--chips 18 --infected 9 --readings 1001 --trojan-size 0.166,0.235,0.332 --trojan-activity 0.5 --seed 2";
    let truth = workspace.run(&format!("simulate rings {lot} -o lot.csv --format json")).exits(0).json();
    for (clusters, enough) in [(2, 5), (5, 9)] {
        let command = format!("screen lot.csv --method agnes --by-ring --clusters {clusters} --format json");
        let result = workspace.run(&command).exits(1).json();
        let found = suspects(&result);
        assert!(found.len() >= enough && found.iter().all(|chip| infected(&truth).contains(chip)), "{found:?}");
    }
    workspace.run("screen lot.csv --method agnes --clusters 1").refuses("from 2 to 100");
    workspace.run("screen lot.csv --clusters 5").refuses("--method");
}

#[test]
fn a_steady_dip_names_a_cluster_of_chips_whatever_their_speeds() {
    let workspace = Workspace::new();
    for seed in 0..8 {
        let lot = format!("--chips 16 --infected 8 --readings 1 --trojan-size 8 --trojan-at 2,2 --seed {seed}");
        let truth = workspace.run(&format!("simulate rings {lot} -o lot.csv --format json")).exits(0).json();
        let result = workspace.run("screen lot.csv --method agnes --format json").exits(1).json();
        assert_eq!(suspects(&result), infected(&truth), "{seed}");
    }
}

/// Labelled chips whose Trojan slows one corner, and a new lot with two such.
fn with_training() -> (Workspace, Value) {
    let workspace = Workspace::new();
    let chips = "simulate rings --grid 2x4 --readings 3 --trojan-size 12 --trojan-at 1,1";
    workspace.run(&format!("{chips} --chips 90 --infected 45 -o training.csv")).exits(0);
    let truth =
        workspace.run(&format!("{chips} --chips 6 --infected 2 --seed 5 -o lot.csv --format json")).exits(0).json();
    (workspace, truth)
}

#[test]
fn a_model_screens_no_more_surely_than_its_clean_chips_allow() {
    let (workspace, truth) = with_training();
    workspace.run("features training.csv --output features.csv").exits(0);
    assert_eq!(workspace.read("features.csv").lines().count(), 91);
    for table in ["training.csv", "features.csv"] {
        workspace.run(&format!("train {table} --model logistic --output m.model")).exits(0);
        let strict = workspace.run("screen lot.csv --model m.model").exits(3);
        assert!(strict.stdout.contains("--false-alarm 0.022"), "{}", strict.stdout);
        let result = workspace.run("screen lot.csv --model m.model --false-alarm 0.022 --format json").json();
        assert_eq!(suspects(&result), infected(&truth));
        assert_ne!(result["lot"]["verdict"], "clear");
    }
    workspace
        .write("other.csv", "chip,a,b\nA,200,210\n")
        .run("screen other.csv --model m.model")
        .refuses("does not fit the model");
}

#[test]
fn hardening_stops_old_examples_and_is_attacked_afresh() {
    let (workspace, _) = with_training();
    let result = workspace
        .run("harden training.csv --model random-forest --output hard.model --report page.html --format json")
        .exits(0)
        .json();
    let passing = |stage: &str, attack: &str| {
        let distances = result[stage][attack]["distances"].as_array().unwrap();
        distances.iter().filter(|distance| distance.as_f64() <= result["budget"].as_f64()).count()
    };
    assert!(passing("after", "replayed") < passing("before", "replayed"), "{result}");
    for stage in ["before", "after"] {
        assert!(passing(stage, "boundary_search") > passing(stage, "sign_steps"));
    }
    assert_eq!(workspace.run("predict hard.model lot.csv --format csv").exits(0).stdout.lines().count(), 19);
    workspace.run("harden training.csv --like hard.model --output training.csv").refuses("is an input");
}

#[test]
fn no_cheap_trojan_hides_from_the_default_method() {
    let result = Workspace::new().run("harden screen --grid 6x6 --format json").exits(0).json();
    let hidden = result["hidden"].as_array().unwrap();
    assert_eq!(hidden.len(), 13);
    for trojan in hidden.iter().filter(|trojan| trojan["name"] != "whole die") {
        // Rings differ by 0.5%, and readings by 0.015%.
        let bound = if trojan["activity"] == 1.0 { 5.0 } else { 0.6 };
        assert!((0.004..bound).contains(&trojan["peak_percent"].as_f64().unwrap()), "{trojan}");
    }
}
