use std::path::Path;

use itertools::Itertools;
use laocoon_learn::neural::{Round, TrainedNetwork};
use laocoon_learn::{Rule, Trial};
use laocoon_train::{DataSummary, Detector, Provenance};
use serde::Serialize;

use super::scorecard::{confusion_table, data_facts, headline, metrics_csv, metrics_table};
use crate::neural::network_section;
use crate::{Cell, Chart, DataTable, Document, Report, Series, Tone};

/// The text lists this many columns by importance, and this many candidates.
const LISTED: usize = 12;

/// What `train` made.
#[derive(Serialize)]
pub struct Training<'a> {
    output: String,
    model: &'a str,
    #[serde(flatten)]
    provenance: &'a Provenance,
    columns: Vec<String>,
    importance: Option<Vec<f64>>,
    calibration_chips: usize,
    /// The mean attention on each column, for a network that has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    attention: Option<&'a [f64]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    epochs: Option<&'a [Round]>,
    #[serde(skip)]
    network: Option<&'a TrainedNetwork>,
}

impl<'a> Training<'a> {
    pub fn new(detector: &'a Detector, output: &Path) -> Self {
        Self {
            output: output.display().to_string(),
            model: &detector.provenance().recipe.name,
            provenance: detector.provenance(),
            columns: detector.columns(),
            attention: detector.network().and_then(TrainedNetwork::attention),
            epochs: detector.network().map(|network| &network.history().rounds[..]),
            network: detector.network(),
            importance: detector.importance(),
            calibration_chips: detector.calibration_chips(),
        }
    }

    fn facts(&self) -> Vec<(&'static str, String)> {
        let Provenance { data, choice, rows_set_aside, .. } = self.provenance;
        let settings =
            choice.winner.pipeline.settings().into_iter().filter(|(_, value)| !value.is_null() && !value.is_array());
        let mut facts = data_facts(data);
        facts.push((
            "Settings",
            settings.map(|(name, value)| format!("{name}={}", value.to_string().trim_matches('"'))).join(", "),
        ));
        let steps = self.provenance.preprocessing.iter().flat_map(|preprocessing| preprocessing.steps()).join(", ");
        if !steps.is_empty() {
            facts.push(("Preprocessing", steps));
        }
        if let Some(selector) = &self.provenance.selector {
            facts.push(("Selected", format!("{} columns, by {}", self.columns.len(), selector.method)));
        }
        if self.calibration_chips > 0 {
            facts.push(("Calibration", format!("held-out scores of {} clean chips", self.calibration_chips)));
        }
        if *rows_set_aside > 0 {
            facts.push(("Set aside", format!("{rows_set_aside} rows, to test and calibrate the model")));
        }
        facts
    }

    fn hosts(&self, mut page: Document) -> Document {
        let Provenance { hosts: Some(hosts), data, .. } = self.provenance else { return page };
        if let Some(scorecard) = &hosts.held_out {
            let (tone, found) =
                headline(self.model, scorecard, &DataSummary { split_by: "host".to_owned(), ..data.clone() });
            page = page.headline(tone, found);
        }
        if hosts.judges_unseen_hosts() {
            return page;
        }
        page.paragraph(format!(
            "`predict` will answer inconclusive for a design unlike the {} hosts trained on.",
            hosts.count
        ))
    }

    fn trials(&self, page: Document) -> Document {
        let Provenance { recipe, choice, .. } = self.provenance;
        let merit = |trial: &Trial| trial.score.map_or(f64::MIN, |score| recipe.metric.merit(score));
        let row = |trial: &Trial| {
            let note = if trial.label == choice.winner.label {
                Cell::Toned(Tone::Good, "chosen".to_owned())
            } else {
                trial.failure.as_deref().unwrap_or("").into()
            };
            [(&trial.label).into(), Cell::percent(trial.score.unwrap_or(f64::NAN)), note]
        };
        let best = choice.trials.iter().sorted_by(|a, b| merit(b).total_cmp(&merit(a))).take(LISTED);
        let rule = if recipe.rule == Rule::Cautious {
            "The simplest candidate stays unless another clearly beats it. "
        } else {
            ""
        };
        page.heading(format!("Choice among {} candidates", choice.trials.len()))
            .table(DataTable::new(["candidate", recipe.metric.name(), ""]).with_rows(best.map(row)))
            .paragraph(format!(
                "{rule}These figures made the choice, so they flatter it; `laocoon evaluate` tests the choosing too."
            ))
    }
}

impl Report for Training<'_> {
    fn document(&self) -> Document {
        let Provenance { data, choice, held_out, warnings, .. } = self.provenance;
        let chosen = if choice.winner.label.is_empty() { String::new() } else { format!(" ({})", choice.winner.label) };
        let written = if self.output.is_empty() { String::new() } else { format!(" and wrote {}", self.output) };
        let trained = format!("Trained {}{chosen}{written}", self.model);
        let mut page =
            Document::new("Training").headline(Tone::Neutral, trained).warnings(&warnings.worded()).facts(self.facts());
        if !choice.trials.is_empty() {
            page = self.trials(page);
        }
        page = self.hosts(page);
        if let Some(scorecard) = held_out {
            let (tone, found) = headline(self.model, scorecard, data);
            let found = if self.provenance.hosts.is_some() {
                format!("With the host seen in training, {found}")
            } else {
                found
            };
            page = page
                .headline(tone, found)
                .table(metrics_table(self.model, scorecard, data))
                .table(confusion_table(&scorecard.confusion, &data.classes.names));
        }
        if let Some(network) = self.network {
            page = network_section(page, network, &self.columns);
        }
        let Some(importance) = &self.importance else { return page };
        let top = self
            .columns
            .iter()
            .zip(importance)
            .sorted_by(|a, b| b.1.total_cmp(a.1))
            .take(LISTED)
            .filter(|&(_, &share)| share > 0.0);
        let bars = Series::bars("", importance.iter().enumerate().map(|(place, &share)| (place as f64 + 1.0, share)));
        page.heading("Importance")
            .table(
                DataTable::new(["column", "share of the impurity removed"])
                    .with_rows(top.map(|(name, &share)| [name.into(), Cell::percent(share)])),
            )
            .figure(
                "Importance of every column, in the table's order.",
                Chart::new("column", "share").wide().with(bars),
            )
    }

    fn csv(&self) -> DataTable {
        let Provenance { choice, held_out, recipe, .. } = self.provenance;
        if choice.trials.is_empty() {
            return metrics_csv(held_out.iter().map(|scorecard| (self.model, scorecard)));
        }
        let row = |trial: &Trial| {
            [
                (&trial.label).into(),
                trial.score.unwrap_or(f64::NAN).into(),
                (trial.label == choice.winner.label).to_string().into(),
            ]
        };
        DataTable::new(["candidate", recipe.metric.name(), "chosen"]).with_rows(choice.trials.iter().map(row))
    }
}
