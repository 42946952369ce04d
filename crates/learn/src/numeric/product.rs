//! Matrix products of row-major slices, each on one thread: callers share out the blocks.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::traits::ComplexField;
use faer::traits::math_utils::one;
use faer::{Accum, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::{centred, column_means, dot, vectorised};
use crate::features::Features;

pub(super) fn matrix<T>(values: &[T], columns: usize) -> MatRef<'_, T> {
    MatRef::from_row_major_slice(values, values.len() / columns, columns)
}

pub(super) fn product<T: ComplexField>(output: &mut [T], accumulate: Accum, a: MatRef<T>, b: MatRef<T>) {
    // Transposed throughout, as faer is fastest when it writes column by column.
    let output = MatMut::from_column_major_slice_mut(output, b.ncols(), a.nrows());
    matmul(output, accumulate, b.transpose(), a.transpose(), one::<T>(), Par::Seq);
}

/// `output = a × b`, where `a` has `inner` columns and `b` has `inner` rows.
pub fn multiply<T: ComplexField>(output: &mut [T], a: &[T], b: &[T], inner: usize) {
    product(output, Accum::Replace, matrix(a, inner), matrix(b, b.len() / inner));
}

/// `output = a × bᵀ`: the dot product of every row of `a` with every row of `b`.
pub fn multiply_transposed<T: ComplexField>(output: &mut [T], a: &[T], b: &[T], columns: usize) {
    product(output, Accum::Replace, matrix(a, columns), matrix(b, columns).transpose());
}

/// The dot product of every pair of rows, on all threads. Each is worked out once, and mirrored.
pub fn gram(output: &mut Vec<f64>, rows: &[f64], columns: usize) {
    const BLOCK: usize = 96;
    let count = rows.len() / columns;
    output.resize(count * count, 0.0);
    output.par_chunks_mut(BLOCK * count).zip(rows.par_chunks(BLOCK * columns)).enumerate().for_each(
        |(index, (output, block))| {
            let (height, done) = (block.len() / columns, index * BLOCK * columns + block.len());
            let output = MatMut::from_column_major_slice_mut(output, count, height).subrows_mut(0, done / columns);
            matmul(
                output,
                Accum::Replace,
                matrix(&rows[..done], columns),
                matrix(block, columns).transpose(),
                1.0,
                Par::Seq,
            );
        },
    );
    for row in 0..count {
        ((row + 1).next_multiple_of(BLOCK)..count)
            .for_each(|column| output[row * count + column] = output[column * count + row]);
    }
}

/// Rows prepared for distances by matrix product. They are centred, or an offset would eat the digits.
pub struct Points {
    values: Vec<f64>,
    squared_norms: Vec<f64>,
    columns: usize,
}

impl Points {
    pub fn new(features: &Features) -> Self {
        let columns = features.columns();
        let values = centred(features.values(), &column_means(features));
        let squared_norms = values.chunks_exact(columns).map(|row| dot(row, row)).collect();
        Self { values, squared_norms, columns }
    }

    /// The mean squared distance between two rows.
    pub fn mean_squared_distance(&self) -> f64 {
        2.0 * self.squared_norms.iter().sum::<f64>() / self.squared_norms.len() as f64
    }

    /// Writes `map` of the squared distance from each row of `from` to each row of `to`.
    pub fn distances(&self, from: Range<usize>, to: Range<usize>, output: &mut [f64], map: impl Fn(f64) -> f64) {
        let block = |rows: &Range<usize>| &self.values[rows.start * self.columns..rows.end * self.columns];
        multiply_transposed(output, block(&from), block(&to), self.columns);
        let to_norms = &self.squared_norms[to];
        vectorised!(for (row, from_norm) in output.chunks_exact_mut(to_norms.len()).zip(&self.squared_norms[from]) {
            for (value, to_norm) in row.iter_mut().zip(to_norms) {
                let (norms, squared) = (from_norm + to_norm, from_norm + to_norm - 2.0 * *value);
                // What is left of the distance between equal rows is rounding.
                *value = map(if squared > 1e-15 * norms { squared } else { 0.0 });
            }
        });
    }
}
