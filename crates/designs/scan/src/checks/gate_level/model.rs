//! The learned part, and its file.

use std::sync::LazyLock;

use itertools::Itertools;
use laocoon_core::{Coded, stored};
use laocoon_learn::{Classifier, Features, Trees};
use serde::{Deserialize, Serialize};

use super::calibration::{Calibration, USUAL_FALSE_ALARM};
use super::features::CandidateFeatures;

/// Version 1 has been written both with and without a checksum.
static FORMAT: stored::Format = stored::Format {
    name: "laocoon-scan-model",
    version: 1,
    checksum_required_from: 2,
    noun: "model for `scan`",
    written_by: "laocoon train scan",
};

/// A small loop of gates that drives nothing can only burn power, whatever starts it. It gains these log odds.
const IDLE_RING_ODDS: f64 = 5.0;
const RING_ANDS: f64 = 100.0;

/// Boosted trees that read some of the features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Member {
    #[serde(rename = "figures")]
    pub features: Vec<String>,
    pub trees: Trees,
}

/// Members that each see different features, so that no one feature decides.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ensemble(pub Vec<Member>);

impl Member {
    fn columns(&self) -> Result<Vec<usize>, ModelError> {
        let column = |name: &String| CandidateFeatures::NAMES.iter().position(|known| known == name);
        self.features.iter().map(|name| column(name).ok_or_else(|| ModelError::UnknownFeature(name.clone()))).collect()
    }
}

/// The chosen columns of rows of [`CandidateFeatures::values`]; `None` if there are no rows.
pub(crate) fn feature_matrix<'a>(
    rows: impl Iterator<Item = &'a [f64]>,
    columns: &[usize],
) -> Option<Features<'static>> {
    let values = rows.flat_map(|row| columns.iter().map(|&column| row[column])).collect();
    Features::from_rows(values, columns.len()).ok()
}

impl Ensemble {
    /// The members' mean log odds for each row of [`CandidateFeatures::values`].
    pub fn scores(&self, rows: &[&[f64]]) -> Vec<f64> {
        let mut means = vec![0.0; rows.len()];
        if rows.is_empty() {
            return means;
        }
        for member in &self.0 {
            let columns = member.columns().expect("a model is checked when it is read");
            let matrix = feature_matrix(rows.iter().copied(), &columns).expect("features are finite");
            let scores = member.trees.raw_scores(&matrix).expect("trees score any row");
            for (mean, pair) in means.iter_mut().zip(scores.chunks_exact(2)) {
                *mean += (pair[1] - pair[0]) / self.0.len() as f64;
            }
        }
        means
    }

    fn score_features<'a>(&self, features: impl Iterator<Item = &'a CandidateFeatures>) -> Vec<f64> {
        let blocks = features.map(CandidateFeatures::values).chunks(1 << 14);
        let scores = |rows: Vec<Vec<f64>>| self.scores(&rows.iter().map(Vec::as_slice).collect_vec());
        blocks.into_iter().flat_map(|block| scores(block.collect())).collect()
    }

    fn check(&self) -> Result<(), ModelError> {
        for member in &self.0 {
            let trees = &member.trees;
            if member.columns()?.len() != trees.columns()
                || trees.columns() == 0
                || trees.classes() != 2
                || trees.check().is_err()
            {
                return Err(FORMAT.damaged("its trees are malformed").into());
            }
        }
        if self.0.is_empty() { Err(FORMAT.damaged("it has no trees").into()) } else { Ok(()) }
    }
}

/// What ranks the subcircuits of a design. Its file is JSON; reading one runs no code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    provenance: String,
    /// Whether a subcircuit is a Trojan's.
    suspicion: Ensemble,
    /// Whether, of the subcircuits that overlap a Trojan, this one is the whole of it and no more.
    fit: Ensemble,
    calibration: Calibration,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ModelError {
    #[error(transparent)]
    File(#[from] stored::Error),
    #[error("the model uses the feature `{0}`, which this laocoon does not know; upgrade laocoon")]
    UnknownFeature(String),
}

impl Coded for ModelError {
    fn code(&self) -> &'static str {
        match self {
            Self::File(error) => error.code(),
            Self::UnknownFeature(_) => "unknown-feature",
        }
    }
}

impl Model {
    /// Known without reading the model, which a scan that a golden netlist settles never needs.
    pub(crate) const BUILT_IN_FALSE_ALARM: f64 = USUAL_FALSE_ALARM;

    pub(crate) fn new(provenance: String, suspicion: Ensemble, fit: Ensemble, calibration: Calibration) -> Self {
        Self { provenance, suspicion, fit, calibration }
    }

    pub fn built_in() -> &'static Self {
        static MODEL: LazyLock<Model> = LazyLock::new(|| {
            serde_json::from_str(include_str!("built-in.model")).expect("the built-in model is sound")
        });
        &MODEL
    }

    pub fn from_json(text: &str) -> Result<Self, ModelError> {
        let model: Self = FORMAT.read(text.as_bytes())?;
        model.suspicion.check()?;
        model.fit.check()?;
        if !model.calibration.is_sound() {
            return Err(FORMAT.damaged("its calibration is malformed").into());
        }
        Ok(model)
    }

    pub fn to_json(&self) -> String {
        let mut bytes = Vec::new();
        FORMAT.write(self, &mut bytes).expect("a model is plain data");
        String::from_utf8(bytes).expect("JSON is text")
    }

    /// What it was trained on, in a sentence.
    pub fn provenance(&self) -> &str {
        &self.provenance
    }

    pub fn default_false_alarm(&self) -> f64 {
        self.calibration.default_false_alarm()
    }

    pub fn smallest_p_value(&self) -> f64 {
        self.calibration.smallest()
    }

    pub(crate) fn p_value(&self, score: f64, size: usize) -> f64 {
        self.calibration.p_value(score, size)
    }

    pub(crate) fn suspicion<'a>(&self, features: impl Iterator<Item = &'a CandidateFeatures> + Clone) -> Vec<f64> {
        let is_idle_ring = |subcircuit: &CandidateFeatures| {
            subcircuit.is_unobserved > 0.0 && subcircuit.loops > 0.0 && subcircuit.ands < RING_ANDS
        };
        let scores = self.suspicion.score_features(features.clone()).into_iter().zip(features);
        scores.map(|(score, subcircuit)| score + if is_idle_ring(subcircuit) { IDLE_RING_ODDS } else { 0.0 }).collect()
    }

    pub(crate) fn fit<'a>(&self, features: impl Iterator<Item = &'a CandidateFeatures>) -> Vec<f64> {
        self.fit.score_features(features)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_model_is_sound_and_has_the_rate_that_is_assumed_of_it() {
        let model = Model::from_json(&Model::built_in().to_json()).unwrap();
        assert_eq!(model.default_false_alarm(), Model::BUILT_IN_FALSE_ALARM);
    }
}
