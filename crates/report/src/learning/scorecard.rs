//! What the training and evaluation reports share.

use itertools::Itertools;
use laocoon_learn::validate::{Estimate, Metric};
use laocoon_train::{DataSummary, Scorecard};

use crate::{Cell, DataTable, HeatMap, Palette, Tile, Tone, percent};

pub fn data_facts(data: &DataSummary) -> Vec<(&'static str, String)> {
    let classes =
        data.classes.names.iter().zip(&data.rows_per_class).map(|(name, rows)| format!("{name} ({rows})")).join(", ");
    let duplicates =
        if data.duplicate_rows > 0 { format!("; {} rows are duplicates", data.duplicate_rows) } else { String::new() };
    vec![
        ("Table", format!("{}: {} rows, {} columns", data.source, data.rows, data.columns)),
        ("Classes", classes),
        ("Split by", format!("{}: {} groups{duplicates}", data.split_by, data.groups)),
    ]
}

pub fn with_interval(estimate: &Estimate) -> String {
    format!("{} ({:.1} to {:.1})", percent(estimate.value), 100.0 * estimate.low, 100.0 * estimate.high)
}

pub fn estimate_cell(scorecard: &Scorecard, metric: Metric) -> Cell {
    scorecard
        .metrics
        .get(&metric)
        .map_or(f64::NAN.into(), |estimate| Cell::shown_as(estimate.value, with_interval(estimate)))
}

pub fn baseline_cell(scorecard: &Scorecard, metric: Metric) -> Cell {
    Cell::percent(scorecard.baseline.get(&metric).copied().unwrap_or(f64::NAN))
}

pub fn baseline_name(data: &DataSummary) -> String {
    format!("always {}", data.classes.names[data.majority_class()])
}

/// The metrics that the model or the baseline has.
pub fn known_metrics(scorecard: &Scorecard) -> impl Iterator<Item = Metric> {
    scorecard.metrics.keys().merge(scorecard.baseline.keys()).dedup().copied()
}

pub fn headline(model: &str, scorecard: &Scorecard, data: &DataSummary) -> (Tone, String) {
    let figure = |metric: Metric| {
        scorecard.metrics.get(&metric).map(|estimate| format!("{} {}", metric.name(), with_interval(estimate)))
    };
    let figures = [Metric::BalancedAccuracy, Metric::Fpr].into_iter().filter_map(figure).join(", ");
    let found = format!("{model}, held out by {}: {figures}", data.split_by);
    if scorecard.beats_baseline() {
        (Tone::Neutral, found)
    } else {
        (Tone::Unsure, format!("{found}. That is not clearly better than guessing."))
    }
}

pub fn metrics_table(model: &str, scorecard: &Scorecard, data: &DataSummary) -> DataTable {
    let row =
        |metric: Metric| [metric.name().into(), estimate_cell(scorecard, metric), baseline_cell(scorecard, metric)];
    DataTable::new(["metric".to_owned(), format!("{model} (95% interval)"), baseline_name(data)])
        .with_rows(known_metrics(scorecard).map(row))
}

pub fn confusion_table(confusion: &[Vec<usize>], names: &[String]) -> DataTable {
    let header = std::iter::once("labelled \\ predicted").chain(names.iter().map(String::as_str));
    let rows = names
        .iter()
        .zip(confusion)
        .map(|(name, counts)| std::iter::once(name.into()).chain(counts.iter().map(|&count| count.into())));
    DataTable::new(header).with_rows(rows)
}

/// Each true class's row adds up to 100%.
pub fn confusion_map(scorecard: &Scorecard) -> HeatMap {
    let mut tiles = Vec::new();
    for (truth, percentages) in scorecard.confusion_percentages().into_iter().enumerate() {
        for (predicted, value) in percentages.into_iter().enumerate() {
            let name = scorecard.confusion[truth][predicted].to_string();
            tiles.push(Tile { position: [predicted as f64, truth as f64], value, name, marked: false });
        }
    }
    HeatMap { tiles, palette: Palette::Sequential, unit: "%".to_owned() }
}

/// A line for each metric of each model.
pub fn metrics_csv<'a>(models: impl IntoIterator<Item = (&'a str, &'a Scorecard)>) -> DataTable {
    let mut table = DataTable::new(["model", "metric", "value", "low", "high", "baseline"]);
    for (model, scorecard) in models {
        for metric in known_metrics(scorecard) {
            let figures = scorecard
                .metrics
                .get(&metric)
                .map_or([f64::NAN; 3], |estimate| [estimate.value, estimate.low, estimate.high]);
            let name = metric.name().to_lowercase().replace(' ', "_");
            table.push(
                [model.into(), name.into()]
                    .into_iter()
                    .chain(figures.map(Cell::from))
                    .chain([baseline_cell(scorecard, metric)]),
            );
        }
    }
    table
}
