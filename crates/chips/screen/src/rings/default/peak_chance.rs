//! The chance that a clean chip's highest filter output is as high as the one seen.

use crate::population::Allowance;
use crate::tail::{Tail, in_any_of, normal_score, normal_tail};

/// Peaks less likely than this under the model make up the tail that is checked against it.
const TAIL_START: f64 = 0.3;
/// How many tail peaks' worth of trust the model gets against those seen.
const MODEL_TRUST: f64 = 10.0;

/// The model: outputs form a smooth random field over the die.
#[derive(Clone, Copy)]
pub(super) struct RandomField {
    /// Centres along each side.
    pub sides: [f64; 2],
    /// The correlation of neighbouring outputs.
    pub overlap: f64,
}

impl RandomField {
    /// Counts the separate places that could exceed `peak`: neighbours that exceed it together are one.
    pub fn p_value(self, peak: f64, tail: Tail) -> f64 {
        let separate =
            1.0 - 2.0 * normal_tail(peak.max(1.0) * ((1.0 - self.overlap).max(0.0) / (1.0 + self.overlap)).sqrt());
        in_any_of(self.sides.iter().map(|side| 1.0 + (side - 1.0) * separate).product(), tail.beyond(peak))
    }
}

/// How the reference chips' own peaks bear the model out.
///
/// Under the model a peak's depth in the tail is exponential with mean 1. The reference updates both
/// the share of peaks in the tail and their mean depth, which gives a Lomax prediction.
#[derive(Clone, Copy)]
pub(super) struct EmpiricalTail {
    share: f64,
    count: f64,
    total_depth: f64,
    max_degrees_of_freedom: f64,
}

impl EmpiricalTail {
    pub fn depth(model_p: f64) -> f64 {
        (TAIL_START / model_p.max(f64::MIN_POSITIVE)).ln().max(0.0)
    }

    /// `share` of the reference's `chips` have a depth, and `mean_depth` is over all of them.
    pub fn new(chips: f64, share: f64, mean_depth: f64, allowance: Allowance) -> Self {
        Self {
            share: (chips * share + MODEL_TRUST * TAIL_START) / (chips + MODEL_TRUST),
            count: chips * share + MODEL_TRUST,
            total_depth: chips * mean_depth + MODEL_TRUST,
            max_degrees_of_freedom: allowance.max_degrees_of_freedom,
        }
    }

    /// Never below the model's p-value: real peaks are too few to vouch for a smaller one.
    pub fn correct(self, model_p: f64) -> f64 {
        let predicted = self.share * (1.0 + Self::depth(model_p) / self.total_depth).powf(-self.count);
        let heavy = self.max_degrees_of_freedom.is_finite() && model_p < 0.5;
        let heavy = if heavy { Tail::student(self.max_degrees_of_freedom).beyond(normal_score(model_p)) } else { 0.0 };
        model_p.max(predicted).max(heavy)
    }
}
