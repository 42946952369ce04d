//! Small simulated tables.

use laocoon_learn::Recipe;
use laocoon_learn::conformance::blobs;
use laocoon_learn::validate::Metric;
use laocoon_tables::{Table, TextColumn};
use laocoon_train::{Detector, Evaluation, EvaluationOptions, LabelOptions, Labelled, TrainOptions, evaluate};
use ndarray::Array2;

pub fn text(name: &str, rows: usize, cell: impl Fn(usize) -> String) -> TextColumn {
    TextColumn::new(name, (0..rows).map(cell))
}

/// Even rows are clean.
pub fn alternating(rows: usize) -> TextColumn {
    text("label", rows, |row| ["clean", "trojan"][row % 2].to_owned())
}

pub fn table(values: Array2<f64>, texts: Vec<TextColumn>) -> Table {
    Table::new((1..=values.ncols()).map(|column| format!("ro{column}")).collect(), values, texts)
}

/// Four columns near 200, on which odd rows differ from even ones.
pub fn readings(rows: usize) -> Array2<f64> {
    blobs(rows, 2, 3.0, 1).0 + 200.0
}

/// Twenty chips of four rows.
pub fn lot() -> Table {
    table(readings(80), vec![alternating(80), text("chip", 80, |row| format!("c{}", row / 4))])
}

pub fn labelled(table: &Table) -> Labelled {
    Labelled::new(table, &LabelOptions::default()).unwrap()
}

pub fn train(table: &Table, model: &str) -> Detector {
    Detector::train(&labelled(table), &Recipe::named(model).unwrap(), TrainOptions::default()).unwrap()
}

/// By the nearest neighbour, which gains most from any leak.
pub fn evaluated(table: &Table, options: &LabelOptions) -> laocoon_train::Result<Evaluation> {
    let recipe = Recipe::named("knn")?.with_setting("k", "1")?;
    evaluate(&Labelled::new(table, options)?, &[recipe], EvaluationOptions::default())
}

pub fn accuracy(table: &Table, options: &LabelOptions) -> f64 {
    evaluated(table, options).unwrap().models[0].scorecard.metrics[&Metric::Accuracy].value
}

#[track_caller]
pub fn assert_mentions(messages: &[impl ToString], part: &str) {
    let messages: Vec<String> = messages.iter().map(ToString::to_string).collect();
    assert!(messages.iter().any(|message| message.contains(part)), "no `{part}` in {messages:?}");
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, impl ToString>, part: &str) {
    assert_mentions(&Vec::from_iter(result.err().map(|error| error.to_string())), part);
}
