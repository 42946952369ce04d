//! Welch's test, and means and medians.

pub use laocoon_core::Moments;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// The outcome of Welch's test. Groups without variance have no t, so no NaN can pass for "no difference".
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Welch {
    Test { t: f64, degrees_of_freedom: f64, standard_error: f64 },
    Degenerate { differs: bool },
}

impl Welch {
    /// `None` if a group has fewer than two values.
    pub fn new(a: &Moments, b: &Moments) -> Option<Self> {
        if a.count() < 2 || b.count() < 2 {
            return None;
        }
        let [error_a, error_b] = [a, b].map(|group| group.variance() / group.count() as f64);
        let total = error_a + error_b;
        if total == 0.0 {
            return Some(Self::Degenerate { differs: a.mean() != b.mean() });
        }
        // Shares, not squared variances, which underflow in small units.
        let term = |error: f64, group: &Moments| (error / total).powi(2) / (group.count() - 1) as f64;
        let degrees_of_freedom = 1.0 / (term(error_a, a) + term(error_b, b));
        Some(Self::Test { t: (a.mean() - b.mean()) / total.sqrt(), degrees_of_freedom, standard_error: total.sqrt() })
    }

    /// Two-sided.
    pub fn p_value(&self) -> f64 {
        match *self {
            Self::Test { t, degrees_of_freedom, .. } => 2.0 * student_tail(t.abs(), degrees_of_freedom),
            Self::Degenerate { differs } => f64::from(!differs),
        }
    }
}

fn student(degrees_of_freedom: f64) -> StudentsT {
    StudentsT::new(0.0, 1.0, degrees_of_freedom).expect("degrees of freedom are positive")
}

/// The chance that Student's t exceeds `t`.
pub fn student_tail(t: f64, degrees_of_freedom: f64) -> f64 {
    student(degrees_of_freedom).sf(t)
}

/// The median of the values that are not NaN; NaN if there are none.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().filter(|value| !value.is_nan()).collect();
    if values.is_empty() {
        return f64::NAN;
    }
    let middle = values.len() / 2;
    let odd = values.len() % 2 == 1;
    let (below, &mut upper, _) = values.select_nth_unstable_by(middle, f64::total_cmp);
    if odd { upper } else { upper.midpoint(below.iter().copied().fold(f64::NEG_INFINITY, f64::max)) }
}

/// The standard deviation that the median distance from the median implies.
pub fn robust_spread(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.into_iter().collect();
    let centre = median(values.iter().copied());
    1.4826 * median(values.iter().map(|value| (value - centre).abs()))
}

/// The mean of the values that are not NaN; NaN if there are none.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values
        .into_iter()
        .filter(|value| !value.is_nan())
        .fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    fn welch(a: &[f64], b: &[f64]) -> Option<Welch> {
        Welch::new(&a.iter().copied().collect(), &b.iter().copied().collect())
    }

    /// Against SciPy's `ttest_ind(equal_var=False)`, quoted to ten decimals.
    fn assert_welch(result: Option<Welch>, expected: [f64; 3]) {
        let Some(test @ Welch::Test { t, degrees_of_freedom, .. }) = result else { panic!("no test: {result:?}") };
        assert_relative_eq!(&[t, degrees_of_freedom, test.p_value()][..], &expected[..], epsilon = 1e-9);
    }

    #[test]
    fn units_and_offsets_do_not_change_the_answer() {
        for (scale, offset) in [(1.0, 0.0), (1e-12, 0.0), (1e-100, 0.0), (1.0, 1e9)] {
            let change = |value: f64| value * scale + offset;
            let result = welch(&[1.0, 2.0, 3.0].map(change), &[2.0, 4.0, 6.0, 8.0].map(change));
            assert_welch(result, [-2.1213203436, 4.0754716981, 0.0999128643]);
        }
    }

    #[test]
    fn groups_without_variance() {
        assert_eq!(welch(&[5.0; 3], &[5.0; 3]), Some(Welch::Degenerate { differs: false }));
        assert_eq!(welch(&[5.0; 3], &[7.0; 3]).map(|test| test.p_value()), Some(0.0));
        assert_welch(welch(&[5.0; 3], &[6.0, 7.0, 8.0]), [-3.4641016151, 2.0, 0.0741799002]);
        assert_eq!(welch(&[5.0], &[6.0, 7.0]), None);
    }

    #[test]
    fn integer_samples_do_not_overflow() {
        let a: Moments = [i16::MIN, i16::MAX, i16::MAX].into_iter().collect();
        assert_relative_eq!(a.variance(), 1431612075.0);
        let Some(Welch::Test { t, .. }) = Welch::new(&a, &[i16::MIN, i16::MIN, 0].into_iter().collect()) else {
            panic!()
        };
        assert_relative_eq!(t, 1.3416298680, epsilon = 1e-9);
    }

    #[test]
    fn a_constant_has_exactly_no_variance_and_a_tiny_spread_has_some() {
        assert_eq!([0.1; 3].into_iter().collect::<Moments>().variance(), 0.0);
        assert_relative_eq!([1e-18, 3e-18].into_iter().collect::<Moments>().variance() * 1e36, 2.0, epsilon = 1e-12);
    }

    #[test]
    fn median_skips_missing_values() {
        assert_eq!(median([4.0, f64::NAN, 1.0, 2.0, 9.0]), 3.0);
        assert!(median([]).is_nan());
    }
}
