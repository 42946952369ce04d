//! What would make an evaluation too good.

use laocoon_learn::conformance::blobs;
use laocoon_learn::validate::Metric;
use laocoon_train::{LabelOptions, Labelled, SplitBy};
use ndarray::{Array2, Axis};

use crate::tables::*;

fn by_row() -> LabelOptions {
    LabelOptions { split_by: SplitBy::Row, ..LabelOptions::default() }
}

/// Sixty sources of five near-copies each. Their labels mean nothing.
fn fingerprints(jitter: f64) -> Array2<f64> {
    let sources = blobs(60, 2, 0.0, 1).0;
    let noise = blobs(300, 2, 0.0, 2).0;
    Array2::from_shape_fn((300, 4), |(row, column)| sources[[row % 60, column]] + jitter * noise[[row, column]])
}

#[test]
fn a_model_cannot_score_by_recognising_the_chip_or_the_batch() {
    for name in ["chip", "batch"] {
        let table = table(fingerprints(0.01), vec![alternating(300), text(name, 300, |row| (row % 60).to_string())]);
        assert!(accuracy(&table, &LabelOptions::default()) < 0.7);
        assert!(accuracy(&table, &by_row()) > 0.99);
    }
}

#[test]
fn duplicates_stay_on_one_side_even_under_other_chip_names() {
    let table = table(fingerprints(0.0), vec![alternating(300), text("chip", 300, |row| row.to_string())]);
    let summary = labelled(&table).summary().clone();
    assert_eq!((summary.groups, summary.duplicate_rows), (60, 240));
    assert!(accuracy(&table, &LabelOptions::default()) < 0.7);
}

#[test]
fn batches_are_held_out_whole_unless_that_leaves_a_class_untested() {
    let with_batches = |batch: fn(usize) -> usize| {
        let texts = vec![
            alternating(80),
            text("chip", 80, |row| row.to_string()),
            text("batch", 80, |row| batch(row).to_string()),
        ];
        labelled(&table(readings(80), texts))
    };
    let mixed = with_batches(|row| row / 20);
    assert_eq!((mixed.summary().split_by.as_str(), mixed.summary().groups), ("batch", 4));
    assert!(mixed.warnings().is_empty(), "{:?}", mixed.warnings());
    let confounded = with_batches(|row| row % 2);
    assert_eq!(confounded.summary().split_by, "chip");
    assert_mentions(confounded.warnings(), "drift between batches");
}

#[test]
fn one_chip_of_each_class_cannot_be_evaluated() {
    let table = table(readings(40), vec![alternating(40), text("chip", 40, |row| (row % 2).to_string())]);
    assert_refused(evaluated(&table, &LabelOptions::default()), "only one chip holds `clean`, `trojan`");
    let detector = train(&table, "auto");
    assert!(detector.calibration().is_empty() && detector.provenance().held_out.is_none());
    assert_mentions(&detector.provenance().warnings, "neither tested nor calibrated");
}

#[test]
fn the_majority_baseline_stands_beside_the_result() {
    let labels = text("label", 100, |row| if row < 10 { "clean" } else { "trojan" }.to_owned());
    let evaluation = evaluated(&table(blobs(100, 2, 0.0, 1).0, vec![labels]), &LabelOptions::default()).unwrap();
    let scorecard = &evaluation.models[0].scorecard;
    assert_eq!(
        [Metric::Accuracy, Metric::BalancedAccuracy, Metric::Fpr].map(|metric| scorecard.baseline[&metric]),
        [0.9, 0.5, 1.0]
    );
    assert!(!scorecard.beats_baseline());
}

#[test]
fn columns_that_give_the_label_away_are_named_and_innocent_ones_are_not() {
    let mut values = readings(40);
    let extra: [fn(usize) -> f64; 3] =
        [|row| row as f64 + 1.0, |row| (row % 2 * 7) as f64, |row| (row % 2 * 100 + row) as f64];
    for column in extra {
        values.push(Axis(1), ndarray::Array1::from_iter((0..40).map(column)).view()).unwrap();
    }
    let circuit = text("circuit", 40, |row| format!("c{row}{}", ["", "-T100"][row % 2]));
    let operator = text("operator", 40, |row| ["a", "b", "c"][row % 3].to_owned());
    let serial = text("note", 40, |row| format!("n{row}"));
    let table = table(values, vec![alternating(40), circuit, operator, serial]);
    let found = labelled(&table);
    assert_eq!(found.summary().leaking_columns, ["ro5", "ro6", "ro7", "circuit"]);
    assert_eq!(found.columns(), ["ro1", "ro2", "ro3", "ro4", "ro7"]);
    let kept = Labelled::new(&table, &LabelOptions { keep: vec!["ro6".into()], ..LabelOptions::default() }).unwrap();
    assert!(kept.columns().contains(&"ro6".to_owned()));
}

#[test]
fn spellings_of_one_label_are_one_class_and_clean_comes_first() {
    let labels = text("label", 12, |row| ["T2", "golden", "t2.", "A", "Ｃlean", "0.0"][row % 6].to_owned());
    let found = labelled(&table(readings(12), vec![labels]));
    assert_eq!(found.summary().classes.names, ["golden", "A", "T2"]);
    assert_eq!(found.labels()[..6], [2, 0, 2, 1, 0, 0]);
}

#[test]
fn a_misspelt_label_is_pointed_out() {
    let labels = text("label", 20, |row| if row == 0 { "claen" } else { ["clean", "trojan"][row % 2] }.to_owned());
    assert_mentions(
        &train(&table(readings(20), vec![labels]), "logistic").provenance().warnings,
        "Only one row holds `claen`",
    );
}

#[test]
fn without_a_clean_label_no_false_alarm_rate_is_guessed() {
    let table = table(readings(40), vec![text("label", 40, |row| ["good", "bad"][row % 2].to_owned())]);
    let unknown = evaluated(&table, &LabelOptions::default()).unwrap();
    assert!(!unknown.models[0].scorecard.metrics.contains_key(&Metric::Fpr));
    assert_mentions(&unknown.warnings, "--clean");
    let named = evaluated(&table, &LabelOptions { clean: vec!["good".into()], ..LabelOptions::default() }).unwrap();
    assert_eq!(named.data.classes.names, ["good", "bad"]);
    assert!(named.models[0].scorecard.metrics.contains_key(&Metric::Fpr));
}

#[test]
fn tables_with_nothing_to_learn_are_refused() {
    let refusal = |values, texts| Labelled::new(&table(values, texts), &LabelOptions::default());
    assert_refused(refusal(readings(8), vec![]), "no column `label`");
    assert_refused(
        refusal(readings(8), vec![text("label", 8, |row| ["clean", "golden"][row % 2].into())]),
        "one class",
    );
    assert_refused(refusal(Array2::from_elem((8, 2), 0.1), vec![alternating(8)]), "every column is constant");
    assert_refused(refusal(readings(300), vec![text("label", 300, |row| row.to_string())]), "300 different labels");
    assert_refused(refusal(readings(8) * 1e200, vec![alternating(8)]), "table:1: `ro1`");
}

#[test]
fn inputs_named_for_their_classes_are_labelled_and_split_by_their_batches() {
    let chips = text("chip", 80, |row| ["golden", "trojan"][row % 2].to_owned());
    let with_days =
        labelled(&table(readings(80), vec![chips.clone(), text("batch", 80, |row| (row / 40).to_string())]));
    assert_eq!(with_days.summary().classes.names, ["golden", "trojan"]);
    assert_eq!((with_days.summary().split_by.as_str(), with_days.summary().groups), ("batch", 2));
    assert_mentions(with_days.warnings(), "may not hold for a new chip");
    let without = table(readings(80), vec![chips]);
    assert_refused(evaluated(&without, &LabelOptions::default()), "only one chip");
    assert_mentions(&evaluated(&without, &by_row()).unwrap().warnings, "recognising the chip");
}
