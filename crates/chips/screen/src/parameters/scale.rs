//! The scale on which one test is judged.

use itertools::Itertools;
use laocoon_tables::stats::{mean, median, robust_spread};

/// A test whose least usual value is over this share of its median is taken as a logarithm.
const LEAST_FOR_LOG: f64 = 0.05;
/// A test that reads the same on every clean chip is taken to resolve this share of its value.
const CONSTANT_RESOLUTION: f64 = 0.01;
const OUTLIER_SCORE: f64 = 4.0;

/// Logarithms make a process's effects add up, and take the skew out of leakage.
#[derive(Clone, Copy, Debug)]
pub(super) struct Transform {
    /// The median, for a logarithm.
    usual: Option<f64>,
    /// The tester's step between values, on this scale; 0 if none shows.
    step: f64,
}

impl Transform {
    pub fn fit(values: impl Iterator<Item = f64>) -> Self {
        let sorted = values.filter(|value| !value.is_nan()).sorted_by(f64::total_cmp).collect_vec();
        let usual = median(sorted.iter().copied());
        let ends = [sorted.len() / 100, sorted.len().saturating_sub(1 + sorted.len() / 100)];
        let is_far_from_zero =
            ends.iter().all(|&end| sorted.get(end).is_some_and(|value| value / usual > LEAST_FOR_LOG));
        let step = resolution(&sorted);
        if is_far_from_zero && usual != 0.0 {
            Self { usual: Some(usual), step: step / usual.abs() }
        } else {
            Self { usual: None, step }
        }
    }

    pub fn apply(self, value: f64) -> f64 {
        match self.usual {
            Some(usual) if !value.is_nan() => (value / usual).max(LEAST_FOR_LOG.powi(2)).ln(),
            _ => value,
        }
    }

    /// Whether it rises with the size of the result.
    pub fn is_of_size(self) -> bool {
        self.usual.is_some()
    }
}

/// The usual gap between values that recur.
fn resolution(sorted: &[f64]) -> f64 {
    let levels = sorted.iter().dedup_with_count().collect_vec();
    if levels.len() == sorted.len() {
        return 0.0;
    }
    let gap = |((below, low), (above, high)): (&(usize, &f64), &(usize, &f64))| {
        std::iter::repeat_n(*high - *low, *below.min(above))
    };
    crate::lanes::known(median(levels.iter().tuple_windows().flat_map(gap)))
}

/// Standard scores of transformed values.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    pub transform: Transform,
    pub centre: f64,
    pub spread: f64,
    /// The least variance that a score has of its own, from rounding.
    pub noise: f64,
}

impl Scale {
    /// `None` if the values say nothing.
    pub fn fit(transform: Transform, values: &[f64], least_count: usize) -> Option<Self> {
        let known = values.iter().copied().filter(|value| !value.is_nan()).collect_vec();
        let centre = median(known.iter().copied());
        let distances = known.iter().map(|value| (value - centre).abs()).collect_vec();
        let mut spread =
            robust_spread(known.iter().copied()).max(transform.step / 2.0).max(mean(distances.iter().copied()) / 2.0);
        for _ in 0..6 {
            let usual = distances.iter().filter(|&&distance| distance <= OUTLIER_SCORE * spread);
            spread = mean(usual.map(|distance| distance * distance)).sqrt().max(transform.step / 2.0);
        }
        if known.len() < least_count {
            None
        } else if spread > 1e-9 * f64::from(transform.is_of_size()) && spread.is_finite() {
            // Rounding adds a twelfth of a step squared, but most of that is in the values already.
            Some(Self { transform, centre, spread, noise: (transform.step / spread).powi(2) / 48.0 })
        } else if transform.is_of_size() {
            Some(Self { transform, centre, spread: CONSTANT_RESOLUTION, noise: 1.0 })
        } else {
            None
        }
    }

    /// Whether the tester's step is a good part of the spread.
    pub fn is_coarse(&self) -> bool {
        self.transform.step > 0.1 * self.spread
    }

    pub fn score(&self, value: f64) -> f64 {
        (value - self.centre) / self.spread
    }

    /// A change of score in the test's unit, and as a share where that makes sense.
    pub fn change(&self, scores: f64) -> (f64, Option<f64>) {
        let change = scores * self.spread;
        match self.transform.usual {
            Some(usual) => (usual.abs() * change.exp_m1(), Some(change.exp_m1())),
            None => (change, None),
        }
    }
}
