use itertools::Itertools;
use laocoon_train::{INCONCLUSIVE, Prediction, Predictions};

use super::scorecard::confusion_table;
use crate::{Cell, Chart, DataTable, Document, Report, Series, Tone};

/// The text and the page list this many rows; CSV and JSON list all.
const LISTED: usize = 1000;
const BARS: usize = 40;

impl Report for Predictions {
    fn document(&self) -> Document {
        let counts = self.rows.iter().counts_by(|row| row.predicted.as_str());
        let found = self
            .classes
            .names
            .iter()
            .map(String::as_str)
            .chain([INCONCLUSIVE])
            .unique()
            .filter_map(|name| Some(format!("{} {name}", counts.get(name)?)))
            .join(", ");
        let mut page = Document::new("Predictions")
            .headline(Tone::Neutral, format!("{} predicts {found}", self.model))
            .warnings(&self.warnings);
        if let Some(confusion) = confusion(self) {
            page = page.table(confusion_table(&confusion, &self.classes.names));
        }
        if let Some(chart) = histogram(self) {
            page = page.figure("Trojan scores. A row above 0 is predicted to hold a Trojan.", chart);
        }
        page = page.table(table(self, LISTED));
        if self.rows.len() > LISTED {
            page = page.paragraph(format!(
                "These are the first {LISTED} of {} rows; --format csv prints all.",
                self.rows.len()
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

/// Against the table's own labels, if every row has one that the model knows.
fn confusion(predictions: &Predictions) -> Option<Vec<Vec<usize>>> {
    let classes = &predictions.classes;
    let mut confusion = vec![vec![0; classes.names.len()]; classes.names.len()];
    for ((label, predicted), count) in predictions.rows.iter().counts_by(|row| (&row.label, &row.predicted)) {
        confusion[classes.find(label.as_ref()?)?][classes.find(predicted)?] += count;
    }
    Some(confusion)
}

fn histogram(predictions: &Predictions) -> Option<Chart> {
    let scores = || predictions.rows.iter().filter_map(|row| row.score);
    let (low, high) = scores().minmax().into_option()?;
    let width = (high.max(0.0) - low.min(0.0)).max(1e-9) / BARS as f64;
    let bars = scores()
        .counts_by(|score| (score / width).ceil() as i64)
        .into_iter()
        .sorted()
        .map(|(bar, count)| ((bar as f64 - 0.5) * width, count as f64));
    let (suspect, clean): (Vec<_>, Vec<_>) = bars.partition(|&(score, _)| score > 0.0);
    Some(
        Chart::new("score", "rows")
            .wide()
            .with(Series::bars("predicted clean", clean).toned(Tone::Good))
            .with(Series::bars("predicted Trojan", suspect).toned(Tone::Bad)),
    )
}
