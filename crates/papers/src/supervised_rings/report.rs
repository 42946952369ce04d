use super::{Mean, Rates, Row, SupervisedRings};
use itertools::Itertools;

use laocoon_report::{Cell, Chart, DataTable, Document, Report, Series, Tone, percent};

type Protocol = fn(&Row) -> &Rates;

const PROTOCOLS: [(&str, Protocol); 3] =
    [("unseen", |row| &row.unseen_chips), ("all", |row| &row.all_chips), ("random rows", |row| &row.random_rows)];

impl Report for SupervisedRings {
    fn document(&self) -> Document {
        let mut page = Document::new("supervised-rings");
        if let Some(Row { method, training_chips, unseen_chips, .. }) = self.results.last() {
            let accuracy = percent(unseen_chips.balanced_accuracy.mean);
            let fpr = percent(unseen_chips.fpr.mean);
            page = page.headline(Tone::Neutral, format!("{method}, trained on {training_chips} chips and tested on the rest: balanced accuracy {accuracy}, FPR {fpr}"));
        }
        page = page
            .warnings(&self.warnings.worded())
            .facts([("Data", format!("{} chips, {} readings", self.chips, self.readings)), ("Trials", format!("{}; seed {}", self.trials, self.seed))])
            .heading("Tested on unseen chips")
            .table(table(&self.results, PROTOCOLS[0].1))
            .figure("False alarms on unseen chips.", by_size(self, "FPR", |rates| rates.fpr))
            .figure("Balanced accuracy on unseen chips.", by_size(self, "balanced accuracy", |rates| rates.balanced_accuracy))
            .heading("The paper's protocol: rows split at random")
            .paragraph("As many rows are trained on as those chips have, but drawn from all chips. Every tested chip is then known, so this says nothing of new ones.")
            .table(table(&self.results, PROTOCOLS[2].1));
        if self.k_sweep.is_empty() {
            return page;
        }
        page.page_only(|page| {
            page.heading("Choosing the settings")
                .figure("kNN's accuracy against k.", by_k(self, "accuracy", |rates| rates.accuracy))
                .figure("kNN's false alarms against k.", by_k(self, "FPR", |rates| rates.fpr))
                .paragraph("The paper's SVM on unseen chips, over a grid of settings:")
                .table(table(&self.svm_grid, PROTOCOLS[0].1))
        })
    }

    fn csv(&self) -> DataTable {
        let header = [
            "tested_on",
            "method",
            "training_chips",
            "accuracy",
            "balanced_accuracy",
            "tpr",
            "tnr",
            "fpr",
            "fnr",
            "published_accuracy",
            "published_fpr",
        ];
        let rows = PROTOCOLS
            .into_iter()
            .cartesian_product(&self.results)
            .map(|((name, protocol), row)| std::iter::once(name.into()).chain(cells(row, protocol)));
        DataTable::new(header).with_rows(rows)
    }
}

fn cells(row: &Row, protocol: Protocol) -> Vec<Cell> {
    let Rates { accuracy, balanced_accuracy, tpr, tnr, fpr, fnr } = *protocol(row);
    let measured = [accuracy, balanced_accuracy, tpr, tnr, fpr, fnr].map(|rate| rate.mean);
    let published = row.published.map_or([f64::NAN; 2], |published| [published.accuracy, published.fpr]);
    [(&row.method).into(), row.training_chips.into()]
        .into_iter()
        .chain(measured.into_iter().chain(published).map(Cell::percent))
        .collect()
}

fn table(rows: &[Row], protocol: Protocol) -> DataTable {
    let header =
        ["method", "chips", "accuracy", "balanced", "TPR", "TNR", "FPR", "FNR", "paper's accuracy", "paper's FPR"];
    DataTable::new(header).with_rows(rows.iter().map(|row| cells(row, protocol)))
}

fn by_size(result: &SupervisedRings, title: &str, rate: fn(&Rates) -> Mean) -> Chart {
    let line = |rows: &[Row]| {
        Series::line(&rows[0].method, rows.iter().map(|row| (row.training_chips as f64, rate(&row.unseen_chips).mean)))
    };
    result
        .results
        .chunk_by(|a, b| a.method == b.method)
        .map(line)
        .fold(Chart::new("training chips", title), Chart::with)
}

fn by_k(result: &SupervisedRings, title: &str, rate: fn(&Rates) -> Mean) -> Chart {
    let line = |(name, protocol): (&str, Protocol)| {
        Series::line(name, result.k_sweep.iter().zip(1..).map(|(row, k)| (f64::from(k), rate(protocol(row)).mean)))
    };
    PROTOCOLS.into_iter().map(line).fold(Chart::new("k", title), Chart::with)
}
