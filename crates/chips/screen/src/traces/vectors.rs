//! Arithmetic on slices. Single traces are held in single precision, and what is said of captures in double.

use std::ops::{AddAssign, Mul, Range};

use itertools::Itertools;
use laocoon_core::vectorised;
use ndarray::aview1;

pub(super) use crate::lanes::dot;

const LANES: usize = 64;

/// The sum of `term` over pairs of samples, with the same bits on any instruction set.
#[inline(always)]
pub(super) fn total(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let length = a.len().min(b.len());
    let (a, a_rest) = a[..length].as_chunks::<LANES>();
    let (b, b_rest) = b[..length].as_chunks::<LANES>();
    let mut wide = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            wide[lane] += term(a[lane], b[lane]);
        }
    }
    let mut narrow = [0.0; 8];
    for part in wide.as_chunks::<8>().0 {
        for lane in 0..8 {
            narrow[lane] += part[lane];
        }
    }
    let (a, a_rest) = a_rest.as_chunks::<8>();
    let (b, b_rest) = b_rest.as_chunks::<8>();
    for (a, b) in a.iter().zip(b) {
        for lane in 0..8 {
            narrow[lane] += term(a[lane], b[lane]);
        }
    }
    narrow.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum::<f32>()
}

pub(super) fn product(a: &[f32], b: &[f32]) -> f32 {
    vectorised!(total(a, b, |a, b| a * b))
}

pub(super) fn level(samples: &[f32]) -> f32 {
    vectorised!(total(samples, samples, |sample, _| sample)) / samples.len().max(1) as f32
}

/// Subtracts the samples' mean, and returns it.
pub(super) fn centre(samples: &mut [f32]) -> f32 {
    let level = level(samples);
    vectorised!(samples.iter_mut().for_each(|sample| *sample -= level));
    level
}

pub(super) fn add_scaled<T: Copy + Mul<Output = T> + AddAssign>(sum: &mut [T], factor: T, values: &[T]) {
    vectorised!(sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * *value));
}

pub(super) fn mean_of<T, R>(rows: &[R]) -> Vec<T>
where
    T: Copy + Mul<Output = T> + AddAssign + From<f32> + std::ops::Div<Output = T>,
    R: AsRef<[T]>,
{
    let mut mean = vec![T::from(0.0); rows[0].as_ref().len()];
    let share = T::from(1.0) / T::from(rows.len() as f32);
    rows.iter().for_each(|row| add_scaled(&mut mean, share, row.as_ref()));
    mean
}

pub(super) fn centred(values: &[f64]) -> Vec<f64> {
    let level = aview1(values).sum() / values.len() as f64;
    values.iter().map(|value| value - level).collect()
}

pub(super) fn widened(samples: &[f32], factor: f64) -> Vec<f64> {
    samples.iter().map(|&sample| factor * f64::from(sample)).collect()
}

pub(super) fn narrowed(values: &[f64]) -> Vec<f32> {
    values.iter().map(|&value| value as f32).collect()
}

/// The mean of each `bin` samples.
pub(super) fn binned(samples: &[f32], bin: usize) -> Vec<f32> {
    vectorised!(samples.chunks_exact(bin).map(|cell| cell.iter().sum::<f32>() / bin as f32).collect())
}

/// The value that this share of the values lies below.
pub(super) fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values = values.into_iter().collect_vec();
    let rank = ((share * values.len() as f64) as usize).min(values.len() - 1);
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

/// The part of `range` that lies in `within`; empty if none does.
pub(super) fn overlap(range: &Range<usize>, within: &Range<usize>) -> Range<usize> {
    let start = range.start.clamp(within.start, within.end);
    start..range.end.clamp(start, within.end)
}
