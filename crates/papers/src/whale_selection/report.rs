use super::{Row, SetResult, WhaleSelection};

use laocoon_report::traces::convergence_chart;
use laocoon_report::{Cell, Chart, DataTable, Document, Report, Series, significant};

const COLUMNS: [&str; 10] =
    ["method", "accuracy", "gain", "precision", "recall", "recall gain", "f1", "auc", "samples", "informative"];

fn cells(set: &SetResult, row: &Row) -> [Cell; 10] {
    let gain = |of: fn(&Row) -> f64| {
        Cell::shown_as(of(row) - of(&set.rows[0]), format!("{:+.1}", 100.0 * (of(row) - of(&set.rows[0]))))
    };
    let informative = row.informative.unwrap_or(f64::NAN);
    [
        (&row.method).into(),
        Cell::percent(row.accuracy),
        gain(|row| row.accuracy),
        Cell::percent(row.precision),
        Cell::percent(row.recall),
        gain(|row| row.recall),
        Cell::percent(row.f1),
        Cell::shown_as(row.auc, format!("{:.3}", row.auc)),
        Cell::shown_as(row.samples, format!("{:.0}", row.samples)),
        Cell::shown_as(informative, format!("{informative:.0} of {}", set.informative.unwrap_or(0))),
    ]
}

fn with_set(document: Document, set: &SetResult) -> Document {
    let noise = set.noise_mv.map_or(String::new(), |noise| format!(", noise {} mV", significant(noise, 2)));
    let width = COLUMNS.len() - usize::from(set.informative.is_none());
    let table = DataTable::new(COLUMNS.into_iter().take(width))
        .with_rows(set.rows.iter().map(|row| cells(set, row).into_iter().take(width)));
    let real = || set.rows.iter().filter(|row| !row.method.starts_with("shuffled"));
    let roc = real()
        .map(|row| Series::line(&row.method, row.roc.iter().copied()))
        .fold(Chart::new("False-positive rate", "Recall"), Chart::with);
    let searches = real().filter(|row| !row.convergence.is_empty()).map(|row| (row.method.as_str(), &row.convergence));
    let document = document
        .heading(&set.name)
        .paragraph(format!("{} traces of {} samples: {}{noise}.", set.traces, set.samples, set.about))
        .table(table)
        .figure("ROC curves.", roc)
        .figure("Convergence, on the rows that guide each search.", convergence_chart(searches));
    let sweep = Series::line("", set.k_sweep.iter().map(|&(k, accuracy)| (k as f64, accuracy)));
    if set.k_sweep.is_empty() {
        document
    } else {
        document.figure("Plain kNN at each k.", Chart::new("k", "Accuracy").with(sweep))
    }
}

impl Report for WhaleSelection {
    fn document(&self) -> Document {
        let published = format!(
            "The paper gains up to {:.1} points of accuracy and {:.1} of recall over plain kNN, on traces that are not public. \
             These are other traces. Only the rows marked as the paper's protocol are scored on rows that guided the search. \
             `samples` counts the features kept; the paper keeps as few as one.",
            100.0 * self.published_accuracy_gain,
            100.0 * self.published_recall_gain
        );
        self.sets.iter().fold(Document::new("Whale selection of trace samples").paragraph(published), with_set)
    }

    fn csv(&self) -> DataTable {
        let rows = self.sets.iter().flat_map(|set| {
            let origin = if set.noise_mv.is_some() { "simulated" } else { "measured" };
            set.rows.iter().map(move |row| [(&set.name).into(), origin.into()].into_iter().chain(cells(set, row)))
        });
        DataTable::new(["set", "data"].into_iter().chain(COLUMNS)).with_rows(rows)
    }
}
