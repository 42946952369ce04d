//! From a score to the chance that a clean design shows one as high.

use serde::{Deserialize, Serialize};

/// Higher than for chips: a false alarm here costs a look at a few gates, and not a teardown.
pub const USUAL_FALSE_ALARM: f64 = 0.02;
/// The highest tenth of clean scores is smoothed by an exponential tail, which also reaches beyond them.
const TAIL_SHARE: f64 = 0.1;
/// No tail is taken as steeper than this, in log odds, however alike a few clean scores happen to be.
const LEAST_SCALE: f64 = 0.5;
/// Nor is one trusted further than this many times the designs behind it.
const FURTHEST: f64 = 100.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// The best score in each clean design, from a model that never saw its family. Highest first.
    scores: Vec<f64>,
    /// The size of the largest of those designs, in nodes.
    largest: usize,
}

impl Calibration {
    /// From each clean design's best score and its size.
    pub fn new(designs: &[(f64, usize)]) -> Self {
        let (mut scores, sizes): (Vec<_>, Vec<_>) = designs.iter().copied().unzip();
        scores.sort_by(|a, b| b.total_cmp(a));
        Self { scores, largest: sizes.into_iter().fold(1, usize::max) }
    }

    pub fn is_sound(&self) -> bool {
        !self.scores.is_empty() && self.largest > 0 && self.scores.is_sorted_by(|a, b| a >= b)
    }

    /// The usual rate; or, where too few clean designs were seen to measure that, one design of those.
    pub fn default_false_alarm(&self) -> f64 {
        USUAL_FALSE_ALARM.max(1.0 / (self.scores.len() + 1) as f64)
    }

    pub fn smallest(&self) -> f64 {
        1.0 / (FURTHEST * self.scores.len() as f64)
    }

    /// A design larger than any of those has more chances to hold an odd subcircuit, and counts as several.
    pub fn p_value(&self, score: f64, size: usize) -> f64 {
        let count = self.scores.len() as f64;
        let (tail, rest) = self.scores.split_at((count * TAIL_SHARE) as usize);
        let single = if score > rest[0] {
            let scale = tail.iter().map(|high| high - rest[0]).sum::<f64>() / tail.len().max(1) as f64;
            (tail.len() + 1) as f64 / (count + 1.0) * (-(score - rest[0]) / scale.max(LEAST_SCALE)).exp()
        } else {
            (self.scores.partition_point(|&clean| clean >= score) + 1) as f64 / (count + 1.0)
        };
        let chances = (size as f64 / self.largest as f64).max(1.0);
        (-(chances * (-single).ln_1p()).exp_m1()).max(self.smallest())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn p_values_match_a_known_tail_and_allow_for_size() {
        let designs: Vec<_> = (0..2000).map(|rank| (-2.0 * ((f64::from(rank) + 0.5) / 2000.0).ln(), 100)).collect();
        let calibration = Calibration::new(&designs);
        for chance in [0.5, 0.1, 0.01, 0.0001_f64] {
            let p_value = calibration.p_value(-2.0 * chance.ln(), 50);
            assert!((p_value / chance - 1.0).abs() < 0.05, "{p_value} for {chance}");
            let tenfold = 1.0 - (1.0 - p_value).powi(10);
            assert!((calibration.p_value(-2.0 * chance.ln(), 1000) - tenfold).abs() < 1e-9);
        }
        assert_eq!(calibration.p_value(-1.0, 50), 1.0);
    }
}
