//! Numerical building blocks. Each gives the same bits at any thread count.

mod eigen;
mod moments;
mod neighbours;
mod points;
mod product;
mod quasi_newton;
mod vector;

use std::ops::Range;

use rayon::prelude::*;

use crate::features::Features;

pub(crate) use eigen::{leading_eigen, symmetric_eigen};
pub(crate) use laocoon_core::vectorised;
pub(crate) use moments::{ColumnMoments, centred, column_means, scatter};
pub(crate) use neighbours::nearest;
pub(crate) use points::Points;
pub(crate) use product::{gram, mixed_rows, multiply, multiply_transposed};
pub(crate) use quasi_newton::minimise;
pub(crate) use vector::{
    add_scaled, arg_max, dot, exp, ln_1p, median, sigmoid, softmax, squared_distance, tanh, weighted_squared_distance,
};

/// `0..count` in ranges of a fixed size, so that the thread count cannot change a sum.
pub(crate) fn blocks(count: usize, size: usize) -> impl IndexedParallelIterator<Item = Range<usize>> {
    (0..count.div_ceil(size)).into_par_iter().map(move |block| block * size..count.min((block + 1) * size))
}

/// Adds up, in a fixed order, the `width` totals that `add` makes of each block of `0..count`.
pub(crate) fn sum_blocks(count: usize, width: usize, add: impl Fn(Range<usize>, &mut [f64]) + Sync) -> Vec<f64> {
    sum_in_blocks(count, 2048, width, add)
}

/// [`sum_blocks`] over the rows of a matrix, in blocks that suit its width.
pub(crate) fn sum_rows(features: &Features, width: usize, add: impl Fn(Range<usize>, &mut [f64]) + Sync) -> Vec<f64> {
    sum_in_blocks(features.rows(), (131_072 / features.columns()).max(128), width, add)
}

fn sum_in_blocks(count: usize, least: usize, width: usize, add: impl Fn(Range<usize>, &mut [f64]) + Sync) -> Vec<f64> {
    // Few enough blocks that their totals take little memory, even when each is a matrix.
    let size = count.div_ceil(32).max(least);
    let parts: Vec<Vec<f64>> = blocks(count, size)
        .map(|range| {
            let mut totals = vec![0.0; width];
            add(range, &mut totals);
            totals
        })
        .collect();
    let mut totals = vec![0.0; width];
    parts.iter().for_each(|part| add_scaled(&mut totals, 1.0, part));
    totals
}
