//! The learned part, and its file.

use std::sync::LazyLock;

use laocoon_core::{Coded, stored};
use serde::{Deserialize, Serialize};

use super::features::CandidateFeatures;
use crate::checks::learned::built_in::unpack;
use crate::checks::learned::calibration::{Calibration, USUAL_FALSE_ALARM};
use crate::checks::learned::ensemble::{Defect, Ensemble};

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
        static MODEL: LazyLock<Model> = LazyLock::new(|| unpack(include_bytes!("built-in.model.gz")));
        &MODEL
    }

    pub fn from_json(text: &str) -> Result<Self, ModelError> {
        let model: Self = FORMAT.read(text.as_bytes())?;
        for ensemble in [&model.suspicion, &model.fit] {
            ensemble.check(CandidateFeatures::NAMES).map_err(|defect| match defect {
                Defect::UnknownFeature(name) => ModelError::UnknownFeature(name),
                Defect::Malformed(cause) => FORMAT.damaged(cause).into(),
            })?;
        }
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
        let rows = features.clone().map(CandidateFeatures::values);
        let scores = self.suspicion.scores_of(CandidateFeatures::NAMES, rows).into_iter().zip(features);
        scores.map(|(score, subcircuit)| score + if is_idle_ring(subcircuit) { IDLE_RING_ODDS } else { 0.0 }).collect()
    }

    pub(crate) fn fit<'a>(&self, features: impl Iterator<Item = &'a CandidateFeatures>) -> Vec<f64> {
        self.fit.scores_of(CandidateFeatures::NAMES, features.map(CandidateFeatures::values))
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
