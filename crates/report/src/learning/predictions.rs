use itertools::Itertools;
use laocoon_core::Setting;
use laocoon_train::{Prediction, Predictions};

use super::scorecard::confusion_table;
use crate::{Cell, Chart, DataTable, Document, Report, Series, Tone};

/// The text and the page list this many rows; CSV and JSON list all.
const LISTED: usize = 1000;
const BARS: usize = 40;

impl Report for Predictions {
    fn document(&self) -> Document {
        let found = self.counts().into_iter().map(|(answer, count)| format!("{count} {answer}")).join(", ");
        let mut page = Document::new("Predictions")
            .headline(Tone::Neutral, format!("{} predicts {found}", self.model))
            .warnings(&self.warnings.worded());
        if let Some(confusion) = self.confusion() {
            page = page.table(confusion_table(&confusion, &self.classes.names));
        }
        if let Some(chart) = histogram(self) {
            page = page.figure("Trojan scores. A row above 0 is predicted to hold a Trojan.", chart);
        }
        page = page.table(table(self, LISTED));
        if self.rows.len() > LISTED {
            page = page.paragraph(format!(
                "These are the first {LISTED} of {} rows; {} csv prints all.",
                self.rows.len(),
                Setting("format")
            ));
        }
        page
    }

    fn csv(&self) -> DataTable {
        table(self, usize::MAX)
    }
}

fn table(predictions: &Predictions, most: usize) -> DataTable {
    let cells = |row: &Prediction| {
        [
            ("row", Some(row.row.into())),
            ("chip", row.chip.as_ref().map(Cell::from)),
            ("label", row.label.as_ref().map(Cell::from)),
            ("predicted", Some((&row.predicted).into())),
            ("score", predictions.classes.has_clean.then(|| row.score.unwrap_or(f64::NAN).into())),
            ("doubtful", Some(if row.doubtful { Cell::Toned(Tone::Unsure, "yes".to_owned()) } else { "no".into() })),
        ]
        .into_iter()
        .filter_map(|(name, cell)| Some((name, cell?)))
    };
    let header = predictions.rows.iter().take(1).flat_map(cells).map(|(name, _)| name);
    DataTable::new(header).with_rows(predictions.rows.iter().take(most).map(|row| cells(row).map(|(_, cell)| cell)))
}

fn histogram(predictions: &Predictions) -> Option<Chart> {
    let bins = predictions.score_histogram(BARS);
    if bins.is_empty() {
        return None;
    }
    let bars = bins.into_iter().map(|(score, count)| (score, count as f64));
    let (suspect, clean): (Vec<_>, Vec<_>) = bars.partition(|&(score, _)| score > 0.0);
    Some(
        Chart::new("score", "rows")
            .wide()
            .with(Series::bars("predicted clean", clean).toned(Tone::Good))
            .with(Series::bars("predicted Trojan", suspect).toned(Tone::Bad)),
    )
}
