//! Codes are a contract: users' programs match on them.

use laocoon_core::{Coded, spelled};
use laocoon_learn::Recipe;
use laocoon_train::{Detector, LabelOptions, Labelled, Provenance, TrainOptions, Warning};
use serde_json::json;

use crate::tables::*;

fn of_two_chips() -> laocoon_tables::Table {
    table(readings(8), vec![alternating(8), text("chip", 8, |row| (row % 2).to_string())])
}

#[test]
fn a_warning_has_its_code_and_facts_and_keeps_them_in_a_model_file() {
    let detector = train(&of_two_chips(), "logistic");
    let expected = json!([{
        "code": "model-untested",
        "cause": {"code": "classes-in-one-group", "unit": "chip", "classes": ["clean", "trojan"]},
    }]);
    assert_eq!(serde_json::to_value(detector.provenance()).unwrap()["warning_details"], expected);
    let mut bytes = Vec::new();
    detector.write(&mut bytes).unwrap();
    assert_eq!(Detector::from_bytes(&bytes).unwrap(), detector);
}

#[test]
fn warnings_of_earlier_and_later_releases_keep_their_words() {
    let earlier = Detector::from_bytes(include_bytes!("network-1.model")).unwrap();
    assert_mentions(&earlier.provenance().warnings, "The label can be read off `s5`, `s6`, `s7` alone.");

    let mut later = serde_json::to_value(earlier.provenance()).unwrap();
    later["warning_details"][0] = json!({"code": "not-yet-invented"});
    let later: Provenance = serde_json::from_value(later).unwrap();
    assert!(matches!(later.warnings[..], [Warning::Recorded { .. }]));
    assert_eq!(later.warnings, earlier.provenance().warnings);
}

#[test]
fn an_error_has_the_code_of_its_cause_and_spells_options_as_the_interface_does() {
    let unlabelled = Labelled::new(&table(readings(8), vec![]), &LabelOptions::default()).unwrap_err();
    assert_eq!(unlabelled.code(), "no-column");
    assert!(spelled(|name| format!("{name}="), || unlabelled.to_string()).contains("with label=,"));
    assert_eq!(evaluated(&of_two_chips(), &LabelOptions::default()).unwrap_err().code(), "classes-in-one-group");
    assert_eq!(Recipe::named("oracle").unwrap_err().code(), "unknown-model");
    let no_neighbours = Recipe::named("knn").unwrap().with_setting("k", "0").unwrap();
    assert_eq!(
        Detector::train(&labelled(&lot()), &no_neighbours, TrainOptions::default()).unwrap_err().code(),
        "setting"
    );
}
