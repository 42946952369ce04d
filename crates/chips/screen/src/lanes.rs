//! Loops that use the widest vector instructions at hand, and give the same bits on any of them.

pub(crate) use laocoon_core::vectorised;

const LANES: usize = 16;

/// The sum of `term` over pairs of values, as far as the shorter slice goes.
#[inline(always)]
pub(crate) fn sum(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let length = a.len().min(b.len());
    let (a, a_rest) = a[..length].as_chunks::<LANES>();
    let (b, b_rest) = b[..length].as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    for (lane, (&a, &b)) in a_rest.iter().zip(b_rest).enumerate() {
        sums[lane] += term(a, b);
    }
    sums.iter().sum()
}

#[inline(always)]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    sum(a, b, |a, b| a * b)
}

/// Zero for a missing value.
#[inline(always)]
pub(crate) fn known(value: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value }
}

/// One for a value that is there.
#[inline(always)]
pub(crate) fn presence(value: f64) -> f64 {
    if value.is_nan() { 0.0 } else { 1.0 }
}
