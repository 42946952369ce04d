use itertools::Itertools;
use laocoon_learn::validate::Metric;
use laocoon_train::{Scorecard, SelectionResult};

use crate::learning::scorecard::{baseline_cell, baseline_name, data_facts, estimate_cell, known_metrics};
use crate::{Chart, DataTable, Document, Report, Series, Tone};

const SHOWN_COLUMNS: usize = 40;

pub fn convergence_chart<'a>(curves: impl IntoIterator<Item = (&'a str, &'a Vec<f64>)>) -> Chart {
    let line = |(name, curve): (&str, &Vec<f64>)| Series::line(name, (0..).map(f64::from).zip(curve.iter().copied()));
    curves.into_iter().map(line).fold(Chart::new("Iteration", "Best fitness"), Chart::with)
}

impl Report for SelectionResult {
    fn document(&self) -> Document {
        let more = if self.selected.len() > SHOWN_COLUMNS { ", …" } else { "" };
        let mut facts = data_facts(&self.data);
        facts.push(("Found by", self.found_by.clone()));
        facts.push(("Selected", self.selected.iter().take(SHOWN_COLUMNS).join(", ") + more));
        let useless = self.validation.as_ref().is_some_and(|validation| !validation.selected.beats_baseline());
        let (tone, doubt) = if useless {
            (Tone::Unsure, ", which do no better than guessing on held-out rows")
        } else {
            (Tone::Neutral, "")
        };
        let headline = format!("Kept {} of {} columns{doubt}.", self.selected.len(), self.data.columns);
        let mut document = Document::new("Feature selection").headline(tone, headline).facts(facts);
        if let Some(validation) = &self.validation {
            let cells = |metric: Metric, cards: [&Scorecard; 2]| {
                [
                    metric.name().into(),
                    estimate_cell(cards[0], metric),
                    estimate_cell(cards[1], metric),
                    baseline_cell(cards[0], metric),
                ]
            };
            let rows = known_metrics(&validation.selected)
                .map(|metric| cells(metric, [&validation.selected, &validation.all_columns]));
            let table =
                DataTable::new(["Held out", "selected afresh in each fold", "all columns", &baseline_name(&self.data)]);
            document = document.table(table.with_rows(rows));
        }
        let places = Series::points("", self.places.iter().map(|&place| (place as f64, 1.0)));
        let whole = Series::dashed("", [(0.0, 0.0), (self.data.columns as f64, 0.0)]);
        document = document.figure(
            "Where the selected columns lie.",
            Chart::new("Column", "Selected").with(whole).with(places).y_range(0.0, 2.0),
        );
        if !self.convergence.is_empty() {
            document = document
                .figure("The search, on the rows that guided it.", convergence_chart([("", &self.convergence)]));
        }
        document.warnings(&self.warnings.worded())
    }

    fn csv(&self) -> DataTable {
        DataTable::new(["selected"]).with_rows(self.selected.iter().map(|name| [name.into()]))
    }
}
