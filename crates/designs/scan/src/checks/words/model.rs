//! The learned part.

use std::sync::LazyLock;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::features::{Features, quick_names};
use crate::checks::learned::built_in::unpack;
use crate::checks::learned::calibration::Calibration;
use crate::checks::learned::ensemble::Ensemble;

/// Only the built-in ones exist: one for RTL, and one for the words that are recovered from a netlist.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub(super) provenance: String,
    /// The same as `suspicion`, roughly, from the quick features.
    pub(super) sieve: Ensemble,
    /// Whether a candidate is a Trojan.
    pub(super) suspicion: Ensemble,
    /// Whether, of the candidates that overlap a Trojan, this one is the whole of it and no more.
    pub(super) fit: Ensemble,
    pub(super) calibration: Calibration,
}

impl Model {
    pub(super) fn for_rtl() -> &'static Self {
        static MODEL: LazyLock<Model> = LazyLock::new(|| unpack(include_bytes!("rtl.model.gz")));
        &MODEL
    }

    pub(super) fn for_netlists() -> &'static Self {
        static MODEL: LazyLock<Model> = LazyLock::new(|| unpack(include_bytes!("netlist.model.gz")));
        &MODEL
    }

    pub(super) fn quick_scores(&self, rows: &[Vec<f64>]) -> Vec<f64> {
        self.sieve.scores(quick_names(), &rows.iter().map(Vec::as_slice).collect_vec())
    }

    pub(super) fn scores<'a>(&self, features: impl Iterator<Item = &'a Features>) -> Vec<f64> {
        self.suspicion.scores_of(Features::NAMES, features.map(Features::values))
    }

    pub(super) fn fits<'a>(&self, features: impl Iterator<Item = &'a Features>) -> Vec<f64> {
        self.fit.scores_of(Features::NAMES, features.map(Features::values))
    }

    /// `size` is the design's [`distinct`] candidates.
    pub(super) fn p_value(&self, score: f64, size: usize) -> f64 {
        self.calibration.p_value(score, size)
    }
}

/// How many chances a design has of a high score. Copies of a module, and logic that is built alike, give only one.
pub(super) fn distinct(scores: &[f64]) -> usize {
    scores.iter().map(|score| score.to_bits()).unique().count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::learned::calibration::USUAL_FALSE_ALARM;

    #[test]
    fn the_built_in_models_are_sound_and_hold_the_usual_rate() {
        for model in [Model::for_rtl(), Model::for_netlists()] {
            assert!(model.suspicion.check(Features::NAMES).is_ok() && model.fit.check(Features::NAMES).is_ok());
            assert!(model.sieve.check(quick_names()).is_ok() && model.calibration.is_sound());
            assert_eq!(model.calibration.default_false_alarm(), USUAL_FALSE_ALARM);
        }
    }
}
