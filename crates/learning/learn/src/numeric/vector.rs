//! Loops written so that the compiler vectorises them inside `vectorised!`.

use std::f64::consts::LOG2_E;

const LANES: usize = 8;

/// The sum of `term` over three slices of one length.
#[inline(always)]
fn sum_terms([a, b, c]: [&[f64]; 3], term: impl Fn(f64, f64, f64) -> f64) -> f64 {
    let (a, b, c) = (a.as_chunks::<LANES>(), b[..a.len()].as_chunks::<LANES>(), c[..a.len()].as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for ((a, b), c) in a.0.iter().zip(b.0).zip(c.0) {
        for lane in 0..LANES {
            sums[lane] += term(a[lane], b[lane], c[lane]);
        }
    }
    let mut total = 0.0;
    for ((&a, &b), &c) in a.1.iter().zip(b.1).zip(c.1) {
        total += term(a, b, c);
    }
    for sum in sums {
        total += sum;
    }
    total
}

#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    sum_terms([a, b, b], |a, b, _| a * b)
}

#[inline(always)]
pub fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    sum_terms([a, b, b], |a, b, _| (a - b) * (a - b))
}

#[inline(always)]
pub fn weighted_squared_distance(a: &[f64], b: &[f64], weights: &[f64]) -> f64 {
    sum_terms([a, b, weights], |a, b, weight| (a - b) * (a - b) * weight)
}

#[inline(always)]
pub fn add_scaled(target: &mut [f64], factor: f64, source: &[f64]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target += factor * source;
    }
}

/// The place and value of the first largest of `values`.
#[inline(always)]
pub fn arg_max(values: &[f64]) -> (usize, f64) {
    let larger = |top: f64, value: f64| if value > top { value } else { top };
    let (lanes, rest) = values.as_chunks::<{ 2 * LANES }>();
    let mut tops = [f64::NEG_INFINITY; 2 * LANES];
    for values in lanes {
        for lane in 0..2 * LANES {
            tops[lane] = larger(tops[lane], values[lane]);
        }
    }
    let top = tops.iter().chain(rest).copied().fold(f64::NEG_INFINITY, larger);
    let start = 2
        * LANES
        * lanes.iter().take_while(|values| values.iter().fold(true, |all, &value| all & (value != top))).count();
    (values[start..].iter().position(|&value| value == top).map_or(0, |place| start + place), top)
}

/// `e^x` to 14 digits, with `x` clamped to ±700. Unlike the standard library's, it vectorises.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    // Adding this leaves the nearest whole number in the low bits.
    const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
    const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
    const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
    let x = x.clamp(-700.0, 700.0);
    let shifted = x * LOG2_E + ROUNDER;
    let whole = shifted - ROUNDER;
    let r = x - whole * LN_2_HIGH - whole * LN_2_LOW;
    let r2 = r * r;
    let r4 = r * r * (r * r);
    let low = 1.0 + r + r2 * (1.0 / 2.0 + r * (1.0 / 6.0));
    let middle = 1.0 / 24.0 + r * (1.0 / 120.0) + r2 * (1.0 / 720.0 + r * (1.0 / 5_040.0));
    let high = 1.0 / 40_320.0 + r * (1.0 / 362_880.0) + r2 * (1.0 / 3_628_800.0 + r * (1.0 / 39_916_800.0));
    (low + r4 * (middle + r4 * high)) * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52)
}

/// `ln(1 + x)` to 15 digits for `x` from 0 to 1, by the series of `2 atanh(x / (2 + x))`.
#[inline(always)]
pub fn ln_1p(x: f64) -> f64 {
    let ratio = x / (2.0 + x);
    let mut series = 0.0;
    for term in (0..15).rev() {
        series = series * (ratio * ratio) + 1.0 / f64::from(2 * term + 1);
    }
    2.0 * ratio * series
}

#[inline(always)]
pub fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + exp(-x))
}

#[inline(always)]
pub fn tanh(x: f64) -> f64 {
    2.0 * sigmoid(2.0 * x) - 1.0
}

/// Turns log odds into probabilities, and returns the log of the sum of their exponentials.
#[inline(always)]
pub fn softmax(scores: &mut [f64]) -> f64 {
    let top = scores.iter().copied().fold(f64::MIN, f64::max);
    scores.iter_mut().for_each(|score| *score = exp(*score - top));
    let total: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
    top + total.ln()
}

/// Reorders `values`, which must not be empty.
pub fn median(values: &mut [f64]) -> f64 {
    let odd = values.len() % 2 == 1;
    let (below, &mut middle, _) = values.select_nth_unstable_by(values.len() / 2, f64::total_cmp);
    if odd { middle } else { middle.midpoint(below.iter().copied().fold(f64::MIN, f64::max)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_matches_the_standard_library() {
        for x in (-69_000..69_000).map(|step| f64::from(step) * 0.010_1) {
            // The first term left out of the series is below 7e-15.
            assert!((exp(x) / x.exp() - 1.0).abs() < 2e-14, "{x}");
        }
    }

    #[test]
    fn ln_1p_matches_the_standard_library() {
        for x in (0..1000).map(|step| 0.97f64.powi(step)) {
            assert!((ln_1p(x) / x.ln_1p() - 1.0).abs() < 1e-15, "{x}");
        }
    }

    #[test]
    fn median_of_odd_and_even_counts() {
        assert_eq!(median(&mut [9.0, 1.0, 4.0]), 4.0);
        assert_eq!(median(&mut [9.0, 1.0, 4.0, 2.0]), 3.0);
    }
}
