use std::borrow::Borrow;
use std::collections::BTreeSet;

use itertools::{Itertools, izip};
use laocoon_core::Warnings;
use laocoon_learn::{Classifier, Features, best_classes, margins};
use laocoon_tables::{Table, TextColumn};
use laocoon_traces::TraceSet;
use ndarray::{Array2, ArrayView1, ArrayView2};
use rayon::prelude::*;
use serde::Serialize;

use crate::classes::Classes;
use crate::columns::matched;
use crate::detector::Detector;
use crate::error::{Location, Result, in_file};
use crate::missing::MISSING;
use crate::warning::Warning;

/// What is predicted for a row that the model has no ground to judge.
pub const INCONCLUSIVE: &str = "inconclusive";

/// What a detector makes of each row of a matrix.
#[derive(Clone, Debug, PartialEq)]
pub struct ScoredRows {
    /// Places in [`Detector::classes`].
    pub classes: Vec<usize>,
    /// Higher is more suspect, and above 0 is predicted not to be of class 0.
    /// That is the clean class only if [`Classes::has_clean`].
    pub scores: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Prediction {
    /// Counts from 1.
    pub row: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chip: Option<String>,
    /// The table's own label.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// A class, or [`INCONCLUSIVE`].
    pub predicted: String,
    /// The Trojan score, if the model has a clean class.
    pub score: Option<f64>,
    /// A value is missing, or far outside the range seen in training.
    pub doubtful: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Predictions {
    pub model: String,
    pub classes: Classes,
    pub rows: Vec<Prediction>,
    #[serde(flatten)]
    pub warnings: Warnings<Warning>,
}

impl Predictions {
    /// True classes by predicted ones, if every row has a label that the model knows, and was judged.
    pub fn confusion(&self) -> Option<Vec<Vec<usize>>> {
        let classes = &self.classes;
        let mut confusion = vec![vec![0; classes.names.len()]; classes.names.len()];
        for ((label, predicted), count) in self.rows.iter().counts_by(|row| (&row.label, &row.predicted)) {
            confusion[classes.find(label.as_ref()?)?][classes.find(predicted)?] += count;
        }
        Some(confusion)
    }

    /// Each answer that was given and how often, in the order of the classes.
    pub fn counts(&self) -> Vec<(&str, usize)> {
        let counts = self.rows.iter().counts_by(|row| row.predicted.as_str());
        let answers = self.classes.names.iter().map(String::as_str).chain([INCONCLUSIVE]).unique();
        answers.filter_map(|answer| Some((answer, *counts.get(answer)?))).collect()
    }

    /// The centre and the count of each bin that holds a score. About `bins` span the scores, and 0 is an edge.
    pub fn score_histogram(&self, bins: usize) -> Vec<(f64, usize)> {
        let scores = || self.rows.iter().filter_map(|row| row.score);
        let (low, high) = scores().minmax().into_option().unwrap_or_default();
        let width = (high.max(0.0) - low.min(0.0)).max(1e-9) / bins as f64;
        let counts = scores().counts_by(|score| (score / width).ceil() as i64);
        counts.into_iter().sorted().map(|(bin, count)| ((bin as f64 - 0.5) * width, count)).collect()
    }
}

/// The warnings about the rows so far. Rows that share a fault share one warning, which names the first.
#[derive(Default)]
struct WarningLog {
    of_tables: Vec<Warning>,
    out_of_range: Option<Warning>,
    unknown_hosts: Option<Warning>,
}

impl WarningLog {
    fn note_out_of_range(&mut self, table: &Table, row: usize, column: &str, value: f64) {
        if let Some(Warning::OutOfRange { rows, .. }) = &mut self.out_of_range {
            *rows += 1;
        } else {
            let first = Location::of_row(table, row);
            self.out_of_range = Some(Warning::OutOfRange { rows: 1, first, column: column.to_owned(), value });
        }
    }

    fn note_unknown_host(&mut self, table: &Table, row: usize) {
        if let Some(Warning::UnknownHosts { rows, .. }) = &mut self.unknown_hosts {
            *rows += 1;
        } else {
            self.unknown_hosts = Some(Warning::UnknownHosts { rows: 1, first: Location::of_row(table, row) });
        }
    }

    fn finish(self) -> Vec<Warning> {
        let of_tables = self.of_tables.into_iter().unique_by(Warning::to_string);
        of_tables.chain(self.out_of_range).chain(self.unknown_hosts).collect()
    }
}

impl Detector {
    /// Judges rows whose values are in the order of [`Self::columns`]. NaN is a missing value.
    pub fn score_rows(&self, matrix: ArrayView2<f64>) -> Result<ScoredRows> {
        let marked = matrix.iter().map(|&value| if value.is_nan() { MISSING } else { value });
        Ok(self.judge(&Features::from_rows(marked.collect(), matrix.ncols())?)?)
    }

    /// The model's columns from a table, matched by name as for [`Self::predict`], and any warnings.
    pub fn matrix_of(&self, table: &Table) -> Result<(Array2<f64>, Vec<Warning>)> {
        let mut log = WarningLog::default();
        let (features, _) = self.read(table, &mut log)?;
        Ok((features.into_array().mapv_into(|value| if value == MISSING { f64::NAN } else { value }), log.finish()))
    }

    /// The share of a row's values, in the order of [`Self::columns`], that lie far outside those trained on.
    pub fn out_of_range_share(&self, row: ArrayView1<f64>) -> f64 {
        let outside = self.columns.iter().zip(row).filter(|&(column, &value)| column.is_unfamiliar(value));
        outside.count() as f64 / self.columns.len() as f64
    }

    /// Judges each row alone. Refuses a table that lacks a column or is in other units.
    pub fn predict(&self, table: &Table) -> Result<Predictions> {
        self.predict_parts([Ok(table)])
    }

    /// Judges each trace, after the model's own preprocessing, with only a few in memory at a time.
    pub fn predict_traces(&self, traces: &TraceSet) -> Result<Predictions> {
        let traces = self.preprocessed(traces)?;
        let Some(scores) = self.scores_if_familiar(&traces) else {
            return self.predict_parts(traces.tables().map(|table| Ok(table?)));
        };
        let classes = self.classes();
        let texts = traces.texts();
        let [chips, labels] = ["chip", "label"].map(|name| texts.iter().find(|text| text.name() == name));
        let cell = |text: Option<&TextColumn>, row| text.map(|text| text.get(row).to_owned());
        let predict = |(row, class, score): (usize, usize, f64)| Prediction {
            row: row + 1,
            chip: cell(chips, row),
            label: cell(labels, row),
            predicted: classes.names[class].clone(),
            score: if classes.has_clean { Some(score) } else { None },
            doubtful: false,
        };
        let notes = traces.notes.details().iter().cloned().map(Warning::Reader);
        Ok(Predictions {
            model: self.provenance().recipe.name.clone(),
            classes: classes.clone(),
            rows: izip!(0.., best_classes(scores.view()), margins(scores.view())).map(predict).collect(),
            warnings: WarningLog { of_tables: notes.collect(), ..WarningLog::default() }.finish().into(),
        })
    }

    /// The traces as the model reads them.
    pub fn preprocessed(&self, traces: &TraceSet) -> Result<TraceSet> {
        Ok(self.provenance().preprocessing.as_ref().map_or_else(|| Ok(traces.clone()), |steps| steps.apply(traces))?)
    }

    fn predict_parts(&self, parts: impl IntoIterator<Item = Result<impl Borrow<Table>>>) -> Result<Predictions> {
        let classes = self.classes();
        let mut log = WarningLog::default();
        let mut rows = Vec::new();
        for table in parts {
            let table = table?;
            let table = table.borrow();
            let earlier = rows.len();
            log.of_tables.extend(Warning::of_input(table));
            let (features, doubtful) = self.read(table, &mut log)?;
            let unfamiliar = self.unfamiliar_rows(&features).map_err(|error| in_file(table.file(), error))?;
            let judged = self.judge(&features).map_err(|error| in_file(table.file(), error))?;
            let chips = table.chip();
            let labels = table.label();
            rows.reserve(table.row_count());
            for (row, doubtful) in doubtful.into_iter().enumerate() {
                let is_unfamiliar = unfamiliar.contains(&row);
                if is_unfamiliar {
                    log.note_unknown_host(table, row);
                }
                let predicted = if is_unfamiliar { INCONCLUSIVE } else { &classes.names[judged.classes[row]] };
                rows.push(Prediction {
                    row: earlier + row + 1,
                    chip: chips.map(|chips| chips.get(row).to_owned()),
                    label: labels.map(|labels| labels.get(row).to_owned()),
                    predicted: predicted.to_owned(),
                    score: if classes.has_clean && !is_unfamiliar { Some(judged.scores[row]) } else { None },
                    doubtful: doubtful || is_unfamiliar,
                });
            }
        }
        let model = self.provenance().recipe.name.clone();
        Ok(Predictions { model, classes: classes.clone(), rows, warnings: log.finish().into() })
    }

    /// The model's columns, and whether each row is doubtful.
    fn read(&self, table: &Table, log: &mut WarningLog) -> Result<(Features<'static>, Vec<bool>)> {
        // Designs differ a thousandfold in size, and one that far off is of an unknown host anyway.
        let features =
            matched(table, &self.columns, &self.unread_columns, self.known_designs.is_none(), &mut log.of_tables)?;
        let (lows, highs): (Vec<f64>, Vec<f64>) =
            self.columns.iter().map(|column| <(f64, f64)>::from(column.familiar())).unzip();
        let is_doubtful = |values: &[f64]| {
            izip!(values, &lows, &highs)
                .fold(false, |any, (value, low, high)| any | (value < low) | (value > high) | (*value == MISSING))
        };
        let doubtful: Vec<bool> = features.par_iter().map(is_doubtful).collect();
        for row in doubtful.iter().positions(|&doubtful| doubtful) {
            let mut cells = self.columns.iter().zip(features.row(row));
            if let Some((column, value)) = cells.find(|&(column, &value)| column.is_unfamiliar(value)) {
                log.note_out_of_range(table, row, &column.name, *value);
            }
        }
        Ok((features, doubtful))
    }

    /// The rows that the model would only guess at.
    fn unfamiliar_rows(&self, features: &Features) -> laocoon_learn::Result<BTreeSet<usize>> {
        let unknown = self.known_designs.as_ref().map(|known| known.unfamiliar(features)).transpose()?;
        Ok(self.model.unfamiliar(features)?.into_iter().chain(unknown.into_iter().flatten()).collect())
    }

    fn judge(&self, features: &Features) -> laocoon_learn::Result<ScoredRows> {
        let scores = self.model.scores_of(features)?;
        Ok(ScoredRows { classes: best_classes(scores.view()), scores: margins(scores.view()) })
    }
}
