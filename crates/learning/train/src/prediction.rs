use std::borrow::Borrow;
use std::collections::BTreeSet;

use itertools::{Itertools, izip};
use laocoon_learn::{Classifier, Features, best_classes, margins};
use laocoon_tables::{ReadError, Table};
use laocoon_traces::TraceSet;
use ndarray::{Array2, ArrayView1, ArrayView2};
use rayon::prelude::*;
use serde::Serialize;

use crate::classes::Classes;
use crate::columns::matched;
use crate::detector::Detector;
use crate::error::{Result, in_file, rows};
use crate::missing::MISSING;

/// What is predicted for a row that the model has no ground to judge.
pub const INCONCLUSIVE: &str = "inconclusive";

/// What a detector makes of each row of a matrix.
#[derive(Clone, Debug, PartialEq)]
pub struct Judged {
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
    pub warnings: Vec<String>,
}

/// How many rows share a fault, and the first of them.
#[derive(Default)]
struct Tally(Option<(usize, ReadError)>);

impl Tally {
    fn add(&mut self, place: impl FnOnce() -> ReadError) {
        self.0.get_or_insert_with(|| (0, place())).0 += 1;
    }
}

/// What there is to say of the rows so far.
#[derive(Default)]
struct Remarks {
    plain: Vec<String>,
    strays: Tally,
    strangers: Tally,
}

impl Remarks {
    fn worded(self) -> Vec<String> {
        let strays = self.strays.0.map(|(count, first)| {
            format!(
                "Values in {} lie far outside those trained on, where the model can only guess. The first: {first}",
                rows(count)
            )
        });
        let strangers = self.strangers.0.map(|(count, first)| {
            format!(
                "Inconclusive for {} with too few relatives in training: the model can only judge a design against variants of the same host. The first: {first}",
                rows(count)
            )
        });
        self.plain.into_iter().unique().chain(strays).chain(strangers).collect()
    }
}

impl Detector {
    /// Judges rows whose values are in the order of [`Self::columns`]. NaN is a missing value.
    pub fn score_rows(&self, matrix: ArrayView2<f64>) -> Result<Judged> {
        let marked = matrix.iter().map(|&value| if value.is_nan() { MISSING } else { value });
        Ok(self.judge(&Features::from_rows(marked.collect(), matrix.ncols())?)?)
    }

    /// The model's columns from a table, matched by name as for [`Self::predict`], and any warnings.
    pub fn matrix_of(&self, table: &Table) -> Result<(Array2<f64>, Vec<String>)> {
        let mut remarks = Remarks::default();
        let (features, _) = self.read(table, &mut remarks)?;
        Ok((features.into_array().mapv_into(|value| if value == MISSING { f64::NAN } else { value }), remarks.worded()))
    }

    /// The share of a row's values, in the order of [`Self::columns`], that lie far outside those trained on.
    pub fn stray_share(&self, row: ArrayView1<f64>) -> f64 {
        let strays = self.columns.iter().zip(row).filter(|&(column, &value)| column.is_unfamiliar(value));
        strays.count() as f64 / self.columns.len() as f64
    }

    /// Judges each row alone. Refuses a table that lacks a column or is in other units.
    pub fn predict(&self, table: &Table) -> Result<Predictions> {
        self.predict_parts([Ok(table)])
    }

    /// Judges each trace, after the model's own preprocessing, with only a few in memory at a time.
    pub fn predict_traces(&self, traces: &TraceSet) -> Result<Predictions> {
        self.predict_parts(self.preprocessed(traces)?.tables().map(|table| Ok(table?)))
    }

    /// The traces as the model reads them.
    pub fn preprocessed(&self, traces: &TraceSet) -> Result<TraceSet> {
        Ok(self.provenance().preprocessing.as_ref().map_or_else(|| Ok(traces.clone()), |steps| steps.apply(traces))?)
    }

    fn predict_parts(&self, parts: impl IntoIterator<Item = Result<impl Borrow<Table>>>) -> Result<Predictions> {
        let (classes, mut remarks, mut rows) = (self.classes(), Remarks::default(), Vec::new());
        for table in parts {
            let table = table?;
            let (table, earlier) = (table.borrow(), rows.len());
            remarks.plain.extend_from_slice(table.notes());
            let (features, doubtful) = self.read(table, &mut remarks)?;
            let strangers =
                BTreeSet::from_iter(self.strangers(&features).map_err(|error| in_file(table.file(), error))?);
            strangers
                .iter()
                .for_each(|&row| remarks.strangers.add(|| table.error_at(row, "it could be of another host")));
            let judged = self.judge(&features).map_err(|error| in_file(table.file(), error))?;
            let (chips, labels) = (table.chip(), table.label());
            rows.extend(
                (0..table.row_count()).map(|row| Prediction {
                    row: earlier + row + 1,
                    chip: chips.map(|chips| chips.get(row).to_owned()),
                    label: labels.map(|labels| labels.get(row).to_owned()),
                    predicted: if strangers.contains(&row) {
                        INCONCLUSIVE
                    } else {
                        &classes.names[judged.classes[row]]
                    }
                    .to_owned(),
                    score: (classes.has_clean && !strangers.contains(&row)).then_some(judged.scores[row]),
                    doubtful: doubtful[row] || strangers.contains(&row),
                }),
            );
        }
        let model = self.provenance().recipe.name.clone();
        Ok(Predictions { model, classes: classes.clone(), rows, warnings: remarks.worded() })
    }

    /// The model's columns, and whether each row is doubtful.
    fn read(&self, table: &Table, remarks: &mut Remarks) -> Result<(Features<'static>, Vec<bool>)> {
        // Designs differ a thousandfold in size, and one that far off is a stranger anyway.
        let features =
            matched(table, &self.columns, &self.unread_columns, self.known_designs.is_none(), &mut remarks.plain)?;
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
                remarks.strays.add(|| table.error_at(row, format!("`{}` is {value}", column.name)));
            }
        }
        Ok((features, doubtful))
    }

    /// The rows that the model would only guess at.
    fn strangers(&self, features: &Features) -> laocoon_learn::Result<BTreeSet<usize>> {
        let unknown = self.known_designs.as_ref().map(|known| known.unfamiliar(features)).transpose()?;
        Ok(self.model.unfamiliar(features)?.into_iter().chain(unknown.into_iter().flatten()).collect())
    }

    fn judge(&self, features: &Features) -> laocoon_learn::Result<Judged> {
        let scores = self.model.scores_of(features)?;
        Ok(Judged { classes: best_classes(scores.view()), scores: margins(scores.view()) })
    }
}
