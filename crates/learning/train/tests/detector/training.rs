use laocoon_learn::Recipe;
use laocoon_tables::Table;
use laocoon_train::{EvaluationOptions, TrainOptions, evaluate};
use ndarray::{Axis, array, s};

use crate::tables::*;

#[test]
fn columns_are_matched_by_name_in_any_order() {
    let detector = train(&lot(), "auto");
    let values = readings(80);
    let names = ["extra", "RO4", "ro2 (MHz)", "ro1", "ro3"].map(String::from).to_vec();
    let shuffled = detector.predict(&Table::new(names, values.select(Axis(1), &[0, 3, 1, 0, 2]), vec![])).unwrap();
    let scores: Vec<f64> = shuffled.rows.iter().filter_map(|row| row.score).collect();
    assert_eq!(scores, detector.score_rows(values.view()).unwrap().scores);
    assert_mentions(&shuffled.warnings, "does not read `extra`");
}

#[test]
fn a_table_that_does_not_fit_is_refused() {
    let detector = train(&lot(), "auto");
    assert_refused(detector.predict(&table(readings(4).slice_move(s![.., ..3]), vec![])), "it lacks `ro4`");
    for factor in [1e6, 1e-3] {
        assert_refused(detector.predict(&table(readings(4) * factor, vec![])), "are the units the same?");
    }
    let nan = f64::NAN;
    assert_refused(detector.predict(&table(array![[200.0, nan, nan, nan]], vec![])), "table:1: 3 of the 4 values");
}

#[test]
fn gaps_and_far_out_rows_are_judged_but_marked() {
    let mut values = readings(80);
    values[[5, 2]] = f64::NAN;
    let detector = train(&table(values, vec![alternating(80)]), "auto");
    assert_mentions(&detector.provenance().warnings, "table:6: `ro3`");
    let rows = array![[203.0, 200.0, 200.0, 200.0], [203.0, 200.0, f64::NAN, 200.0], [200.0, 260.0, 200.0, 200.0]];
    let predictions = detector.predict(&table(rows, vec![])).unwrap();
    let found: Vec<_> = predictions.rows.iter().map(|row| (row.predicted.as_str(), row.doubtful)).collect();
    assert_eq!(found, [("clean", false), ("clean", true), ("trojan", true)]);
}

#[test]
fn the_calibration_holds_each_clean_row_as_scored_without_its_chip() {
    // A full tree is right on every row that it has seen, so any mistake shows that the rows were held out.
    let noise = laocoon_learn::conformance::blobs(80, 2, 0.0, 1).0;
    let detector = train(&table(noise.clone(), lot().texts().to_vec()), "decision-tree");
    assert!(detector.score_rows(noise.view()).unwrap().scores.iter().step_by(2).all(|&score| score < 0.0));
    let calibration = detector.calibration();
    assert!(calibration.iter().map(|held| held.chip.clone()).eq((0..40).map(|row| format!("c{}", row / 2))));
    assert!((10..30).contains(&calibration.iter().filter(|held| held.score > 0.0).count()));
}

#[test]
fn a_large_table_sets_rows_aside_instead_of_fitting_every_fold() {
    let detector = train(&table(readings(8000), vec![alternating(8000)]), "naive-bayes");
    assert_eq!((detector.provenance().rows_set_aside, detector.calibration().len()), (400, 200));
}

#[test]
fn training_figures_are_withheld_where_the_same_rows_chose_the_model() {
    assert!(train(&lot(), "svm").provenance().held_out.is_some());
    assert!(train(&lot(), "auto").provenance().held_out.is_none());
}

#[test]
fn refitting_uses_the_same_recipe_on_the_new_rows() {
    let detector = train(&lot(), "svm");
    let values = readings(80);
    let chips: Vec<String> = (0..80).map(|row| format!("c{}", row / 4)).collect();
    let refit = |shift: usize| {
        let classes: Vec<usize> = (0..80).map(|row| (row + shift) % 2).collect();
        detector
            .refit(values.view(), &classes, &chips, TrainOptions::default())
            .unwrap()
            .score_rows(values.view())
            .unwrap()
    };
    let original = detector.score_rows(values.view()).unwrap();
    assert_eq!(refit(0), original);
    assert!(refit(1).classes.iter().zip(&original.classes).all(|(a, b)| a != b));
}

#[test]
fn curves_run_from_end_to_end_and_a_failing_model_is_named() {
    let recipes = [Recipe::named("logistic").unwrap(), Recipe::named("knn").unwrap().with_setting("k", "500").unwrap()];
    let options = EvaluationOptions { learning_curves: true, ..EvaluationOptions::default() };
    let evaluation = evaluate(&labelled(&lot()), &recipes, options).unwrap();
    assert_mentions(&evaluation.warnings, "knn: kNN with this `k` needs at least 500");
    let result = &evaluation.models[0];
    assert_eq!((result.roc.first(), result.roc.last()), (Some(&(0.0, 0.0)), Some(&(1.0, 1.0))));
    assert_eq!(result.precision_recall.last(), Some(&(1.0, 0.5)));
    assert!(result.learning_curve.iter().map(|point| point.groups).eq([2.0, 4.0, 8.0, 12.0, 16.0]));
}
