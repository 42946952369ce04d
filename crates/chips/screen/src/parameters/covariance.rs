//! How the tests of clean chips vary together, and what that leaves unexplained of each.

use itertools::Itertools;
use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use crate::algebra::inverse_of;
use crate::lanes::known;

/// A chip with a score past this weighs the less, the further out it is.
const USUAL_SCORE: f64 = 4.0;
/// Tests that are worked out from others would make the matrix singular.
const RIDGE: f64 = 0.004;
const MOST_FACTORS: usize = 12;
const POWER_STEPS: usize = 24;

pub(super) struct Covariance {
    pub matrix: Array2<f64>,
    pub precision: Array2<f64>,
}

impl Covariance {
    /// `scores` has a row for each chip, and may have gaps. `noise` is each test's least variance of its own.
    pub fn fit(scores: ArrayView2<f64>, noise: &[f64]) -> Self {
        let first = Self::of_complete(scores.mapv(known), noise);
        if scores.iter().any(|score| score.is_nan()) {
            Self::of_complete(first.completed(scores), noise)
        } else {
            first
        }
    }

    fn of_complete(mut scores: Array2<f64>, noise: &[f64]) -> Self {
        let (chips, tests) = scores.dim();
        let weights =
            scores.map_axis(Axis(1), |chip| USUAL_SCORE / chip.fold(USUAL_SCORE, |most, it| most.max(it.abs())));
        scores *= &weights.view().insert_axis(Axis(1));
        let sample = scores.t().dot(&scores) / weights.dot(&weights);
        // Few chips show only the main factors; many show every pair.
        let crowding = tests as f64 / chips as f64;
        let trust_in_factors = (crowding * crowding).min(1.0);
        let mut matrix = factor_model(&sample, crowding) * trust_in_factors + sample * (1.0 - trust_in_factors);
        matrix.diag_mut().iter_mut().zip(noise).for_each(|(variance, noise)| *variance += noise + RIDGE);
        let precision = inverse_of(&matrix).unwrap_or_else(|| Array2::from_diag(&matrix.diag().recip()));
        Self { matrix, precision }
    }

    /// With each gap filled by what the chip's other tests predict, so that it counts for nothing.
    pub fn completed(&self, scores: ArrayView2<f64>) -> Array2<f64> {
        let mut completed = scores.mapv(known);
        let gaps = |chip: usize| scores.row(chip).iter().positions(|score| score.is_nan()).collect_vec();
        for (missing, chips) in (0..scores.nrows()).into_group_map_by(|&chip| gaps(chip)) {
            if missing.is_empty() {
                continue;
            }
            let rows = self.precision.select(Axis(0), &missing);
            let Some(inverse) = inverse_of(&rows.select(Axis(1), &missing)) else { continue };
            for chip in chips {
                let predicted = -inverse.dot(&rows.dot(&completed.row(chip)));
                missing.iter().zip(predicted).for_each(|(&test, score)| completed[[chip, test]] = score);
            }
        }
        completed
    }
}

/// The same variances, with only the correlations of those factors that stand out of the sampling noise.
fn factor_model(sample: &Array2<f64>, crowding: f64) -> Array2<f64> {
    let tests = sample.nrows();
    let mut rest = sample.clone();
    for found in 0..MOST_FACTORS.min(tests / 2) {
        let busiest = rest.diag().iter().position_max_by(|a, b| a.total_cmp(b)).expect("there are tests");
        let mut direction: Array1<f64> = rest.slice(s![busiest, ..]).to_owned();
        for _ in 0..POWER_STEPS {
            direction = rest.dot(&direction);
            direction /= direction.dot(&direction).sqrt().max(f64::MIN_POSITIVE);
        }
        let variance = rest.dot(&direction).dot(&direction);
        // Marchenko and Pastur's bound on the largest eigenvalue of pure noise.
        let noise_edge = (1.0 + crowding.sqrt()).powi(2) * (rest.diag().sum() - variance) / (tests - found - 1) as f64;
        // With very few chips the last factors would fit them exactly.
        if variance <= 1.2 * noise_edge || (found + 1) as f64 * crowding > tests as f64 / 4.0 {
            break;
        }
        let column = direction.insert_axis(Axis(1));
        rest -= &(column.dot(&column.t()) * variance);
    }
    sample - &rest + Array2::from_diag(&rest.diag().mapv(|variance| variance.max(0.0)))
}
