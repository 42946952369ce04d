use std::collections::BTreeSet;

use itertools::Itertools;
use laocoon_learn::{Classifier, Features, best_classes, margins};
use laocoon_measure::Table;
use ndarray::{Array2, ArrayView2};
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

impl Detector {
    /// Judges rows whose values are in the order of [`Self::columns`]. NaN is a missing value.
    pub fn score_rows(&self, matrix: ArrayView2<f64>) -> Result<Judged> {
        let marked = matrix.iter().map(|&value| if value.is_nan() { MISSING } else { value });
        Ok(self.judge(&Features::from_rows(marked.collect(), matrix.ncols())?)?)
    }

    /// The model's columns from a table, matched by name as for [`Self::predict`], and any warnings.
    pub fn matrix_of(&self, table: &Table) -> Result<(Array2<f64>, Vec<String>)> {
        let (features, _, warnings) = self.read(table)?;
        Ok((features.into_array().mapv_into(|value| if value == MISSING { f64::NAN } else { value }), warnings))
    }

    /// Judges each row alone. Refuses a table that lacks a column or is in other units.
    pub fn predict(&self, table: &Table) -> Result<Predictions> {
        let (features, doubtful, mut warnings) = self.read(table)?;
        let strangers = self.strangers(&features).map_err(|error| in_file(table.file(), error))?;
        if let Some(&first) = strangers.first() {
            warnings.push(format!(
                "Inconclusive for {} with too few relatives in training: the model can only judge a design against variants of the same host. The first: {}",
                rows(strangers.len()),
                table.error_at(first, "it could be of another host")
            ));
        }
        let judged = self.judge(&features).map_err(|error| in_file(table.file(), error))?;
        let (classes, chips, labels) = (self.classes(), table.chip(), table.label());
        let prediction = |row: usize| Prediction {
            row: row + 1,
            chip: chips.map(|chips| chips.get(row).to_owned()),
            label: labels.map(|labels| labels.get(row).to_owned()),
            predicted: if strangers.contains(&row) { INCONCLUSIVE } else { &classes.names[judged.classes[row]] }
                .to_owned(),
            score: (classes.has_clean && !strangers.contains(&row)).then_some(judged.scores[row]),
            doubtful: doubtful[row] || strangers.contains(&row),
        };
        Ok(Predictions {
            model: self.provenance().recipe.name.clone(),
            classes: classes.clone(),
            rows: (0..table.row_count()).map(prediction).collect(),
            warnings: table.notes().iter().cloned().chain(warnings).collect(),
        })
    }

    /// The model's columns, whether each row is doubtful, and warnings.
    fn read(&self, table: &Table) -> Result<(Features<'static>, Vec<bool>, Vec<String>)> {
        let mut warnings = Vec::new();
        // Designs differ a thousandfold in size, and one that far off is a stranger anyway.
        let features =
            matched(table, &self.columns, &self.unread_columns, self.known_designs.is_none(), &mut warnings)?;
        let strays = features
            .iter()
            .map(|row| self.columns.iter().zip(row).find(|&(column, &value)| column.is_unfamiliar(value)))
            .collect_vec();
        if let Some((row, (column, value))) = strays.iter().enumerate().find_map(|(row, stray)| Some((row, (*stray)?)))
        {
            let (count, first) =
                (rows(strays.iter().flatten().count()), table.error_at(row, format!("`{}` is {value}", column.name)));
            warnings.push(format!(
                "Values in {count} lie far outside those trained on, where the model can only guess. The first: {first}"
            ));
        }
        let doubtful =
            features.iter().zip(strays).map(|(row, stray)| stray.is_some() || row.contains(&MISSING)).collect();
        Ok((features, doubtful, warnings))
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
