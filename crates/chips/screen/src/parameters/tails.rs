//! How far out one statistic goes on clean chips: Student's t, with a weight of tail of its own.

use itertools::Itertools;
use laocoon_tables::stats::{mean, median, robust_spread};
use statrs::function::gamma::ln_gamma;

const FREEDOMS: [f64; 6] = [3.0, 4.0, 6.0, 10.0, 20.0, 200.0];
/// The logarithm of the odds against a tail is a cost over its degrees of freedom: for many chips, and for few. A few
/// outliers among few chips are likelier Trojans than a heavy tail.
const HEAVY_TAIL_COSTS: [f64; 2] = [8.0, 24.0];
const FEW_CHIPS: f64 = 40.0;
/// A statistic is never taken to be narrower than this share of what the covariance says. Rounding could make it so.
const LEAST_SCALE: f64 = 0.5;
const STEPS: usize = 6;

/// The least that one chip adds to the log likelihood. A chip that would add less is set aside as no part of the tail.
#[derive(Clone, Copy)]
pub(super) struct SetAside(f64);

impl SetAside {
    /// For many chips that are known to be clean.
    pub const NONE: Self = Self(f64::NEG_INFINITY);
    /// Any group that stands apart is.
    pub const GROUPS: Self = Self(-8.5);

    /// Of so many chips, a few can be set aside; more make a heavy tail.
    pub fn few_of(chips: usize) -> Self {
        Self(-9.0 - 0.8 * (chips as f64).ln())
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct TailFit {
    pub centre: f64,
    pub scale: f64,
    /// Of the tail, and of the estimate of the scale, together.
    pub freedom: f64,
}

/// The mean with outliers pulled in, and the robust spread.
pub(super) fn centre_and_spread(values: &[f64]) -> (f64, f64) {
    let middle = median(values.iter().copied());
    let spread = robust_spread(values.iter().copied());
    let reach = 3.0 * spread.max(LEAST_SCALE);
    (mean(values.iter().filter(|value| (*value - middle).abs() <= reach).copied()), spread)
}

pub(super) fn quartiles(values: &[f64]) -> [f64; 3] {
    let mut values = values.to_vec();
    [1, 2, 3].map(|quarters| match values.len() {
        0 => f64::NAN,
        count => *values.select_nth_unstable_by(count * quarters / 4, f64::total_cmp).1,
    })
}

impl TailFit {
    pub fn normal(centre: f64, scale: f64) -> Self {
        Self { centre, scale, freedom: 1e9 }
    }

    /// `values` have no gaps. With fewer than two, no value is far out.
    pub fn new(values: &[f64], set_aside: SetAside) -> Self {
        if values.len() < 2 {
            return Self { centre: 0.0, scale: f64::INFINITY, freedom: 1.0 };
        }
        let count = values.len() as f64;
        let (centre, spread) = centre_and_spread(values);
        let squares = values.iter().map(|value| (value - centre).powi(2)).collect_vec();
        // A few values can lie close together by luck.
        let start = spread.max(LEAST_SCALE.max(2.0 / count.sqrt())).powi(2);
        let fits = FREEDOMS.iter().map(|&freedom| (fit_variance(&squares, freedom, start, set_aside), freedom));
        let ((_, variance), freedom) = fits.max_by(|((a, _), _), ((b, _), _)| a.total_cmp(b)).expect("there are tails");
        let scale = (variance * (count + 1.0) / (count - 1.0)).sqrt();
        Self { centre, scale, freedom: 1.0 / (1.0 / freedom + 1.0 / (count - 1.0)) }
    }

    pub fn deviations(&self, value: f64) -> f64 {
        (value - self.centre) / self.scale
    }

    /// The square of the normal score that is as rare as so many deviations, by Wallace's approximation.
    pub fn squared_score(&self, deviations: f64) -> f64 {
        (self.freedom - 0.5) * (deviations * deviations / self.freedom).ln_1p()
    }

    /// The inverse of that.
    pub fn deviations_at(&self, squared_score: f64) -> f64 {
        (self.freedom * (squared_score / (self.freedom - 0.5)).exp_m1()).sqrt()
    }
}

/// The log posterior, and the squared scale that gives it.
fn fit_variance(squares: &[f64], freedom: f64, start: f64, SetAside(least): SetAside) -> (f64, f64) {
    let peak = ln_gamma((freedom + 1.0) / 2.0) - ln_gamma(freedom / 2.0) - 0.5 * (freedom * std::f64::consts::PI).ln();
    let furthest = freedom * (2.0 * (peak - least) / (freedom + 1.0)).exp_m1();
    let mut variance = start;
    for _ in 0..STEPS {
        let kept = squares.iter().filter(|&&square| square <= furthest * variance);
        let weighed = kept.map(|square| square * (freedom + 1.0) / (freedom + square / variance));
        variance = mean(weighed).max(LEAST_SCALE.powi(2));
    }
    let density = |square: &f64| (peak - (freedom + 1.0) / 2.0 * (square / variance / freedom).ln_1p()).max(least);
    let likelihood = squares.iter().map(density).sum::<f64>() - squares.len() as f64 / 2.0 * variance.ln();
    let [least_cost, most_cost] = HEAVY_TAIL_COSTS;
    let cost = (most_cost * FEW_CHIPS / squares.len() as f64).clamp(least_cost, most_cost);
    (likelihood - cost / freedom, variance)
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_distr::{Distribution, StudentT};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;
    use crate::tail::{Tail, normal_score};

    #[test]
    fn the_weight_and_scale_of_a_tail_are_recovered() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
        for freedom in [4.0, 200.0] {
            let values = StudentT::new(freedom).unwrap().sample_iter(&mut rng).take(3000).map(|it| 5.0 + 2.0 * it);
            let fit = TailFit::new(&values.collect_vec(), SetAside::NONE);
            let far = 5.0 + 2.0 * Tail::student(freedom).threshold(1e-5);
            // A twentieth of a score is a factor of 2.5 in the chance.
            approx::assert_relative_eq!(
                fit.squared_score(fit.deviations(far)).sqrt(),
                normal_score(1e-5),
                max_relative = 0.05
            );
        }
    }
}
