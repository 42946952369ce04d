//! Tail chances, and how several become one.

use laocoon_tables::stats::student_tail;
use statrs::distribution::{ContinuousCDF, Normal};

/// No model of real chips is good for a smaller chance than this.
pub const SMALLEST_P: f64 = 1e-30;

/// The distribution of a standardised statistic on clean chips: Student's t, stretched.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tail {
    pub scale: f64,
    pub degrees_of_freedom: f64,
}

impl Tail {
    pub fn student(degrees_of_freedom: f64) -> Self {
        Self { scale: 1.0, degrees_of_freedom }
    }

    /// The chance of exceeding `value`.
    pub fn beyond(self, value: f64) -> f64 {
        if value.is_nan() { value } else { student_tail(value / self.scale, self.degrees_of_freedom) }
    }

    /// The value exceeded with chance `p`, for `p` up to a half.
    pub fn threshold(self, p: f64) -> f64 {
        solve_decreasing(|value| self.beyond(value), p, 1e-2, 1e15)
    }
}

/// Where a falling function reaches `target`, by bisection between two positive bounds.
pub(crate) fn solve_decreasing(function: impl Fn(f64) -> f64, target: f64, mut low: f64, mut high: f64) -> f64 {
    for _ in 0..26 {
        let middle = (low * high).sqrt();
        if function(middle) > target {
            low = middle;
        } else {
            high = middle;
        }
    }
    high
}

/// The normal score that is exceeded with chance `p`.
pub fn normal_score(p: f64) -> f64 {
    if p.is_nan() { p } else { -Normal::standard().inverse_cdf(p.clamp(1e-300, 1.0 - 1e-9)) }
}

pub fn normal_tail(score: f64) -> f64 {
    Normal::standard().sf(score)
}

/// The chance of at least one event of chance `p` in this many independent tries.
pub fn in_any_of(tries: f64, p: f64) -> f64 {
    -(tries * (-p).ln_1p()).exp_m1()
}

/// Joins `(p-value, weight)` pairs: each test may spend its share of the false alarms (weighted Šidák).
/// Gives the joint p-value and the place of the test that set it. NaN p-values take no share.
pub fn combine(tests: impl Iterator<Item = (f64, f64)> + Clone) -> Option<(f64, usize)> {
    let made = tests.enumerate().filter(|(_, (p, _))| !p.is_nan());
    let total: f64 = made.clone().map(|(_, (_, weight))| weight).sum();
    let (p, place) =
        made.map(|(place, (p, weight))| (in_any_of(total / weight, p), place)).min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some((p.max(SMALLEST_P), place))
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn quantiles_match_scipy() {
        assert_relative_eq!(Tail::student(5.0).threshold(0.001), 5.893429531, max_relative = 1e-6);
        assert_relative_eq!(normal_score(1e-12), 7.034483825, max_relative = 1e-8);
    }

    #[test]
    fn a_test_that_was_not_made_takes_no_share() {
        let (p, place) = combine([(f64::NAN, 6.0), (0.5, 1.0), (0.1, 1.0)].into_iter()).unwrap();
        assert_relative_eq!(p, 1.0 - 0.9 * 0.9, epsilon = 1e-12);
        assert_eq!(place, 2);
    }
}
