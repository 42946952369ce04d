//! Matrix products of row-major slices, each on one thread: callers share out the blocks.

use faer::linalg::matmul::matmul;
use faer::traits::ComplexField;
use faer::traits::math_utils::one;
use faer::{Accum, MatMut, MatRef, Par};
use rayon::prelude::*;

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

/// The dot product of every pair of `rows`, each less `centre`, on all threads.
/// Each is worked out once and mirrored, from a slab of columns at a time.
pub fn gram(rows: &[&[f64]], centre: &[f64]) -> Vec<f64> {
    const BLOCK: usize = 48;
    const SLAB: usize = 504;
    let count = rows.len();
    let mut output = vec![0.0; count * count];
    let mut slab = Vec::new();
    for (first, centre) in (0..).step_by(SLAB).zip(centre.chunks(SLAB)) {
        let width = centre.len();
        slab.resize(count * width, 0.0);
        // Each block is stored column by column, which the product reads without repacking.
        slab.par_chunks_mut(BLOCK * width).zip(rows.par_chunks(BLOCK)).for_each(|(block, rows)| {
            for (column, (values, centre)) in block.chunks_exact_mut(rows.len()).zip(centre).enumerate() {
                values.iter_mut().zip(rows).for_each(|(value, row)| *value = row[first + column] - centre);
            }
        });
        let blocks: Vec<_> = slab
            .chunks(BLOCK * width)
            .map(|block| MatRef::from_column_major_slice(block, block.len() / width, width))
            .collect();
        output.par_chunks_mut(BLOCK * count).zip(&blocks).enumerate().with_max_len(1).for_each(
            |(index, (output, own))| {
                let mut output = MatMut::from_column_major_slice_mut(output, count, own.nrows());
                for (place, other) in blocks[..=index].iter().enumerate() {
                    matmul(
                        output.as_mut().subrows_mut(place * BLOCK, other.nrows()),
                        Accum::Add,
                        other,
                        own.transpose(),
                        1.0,
                        Par::Seq,
                    );
                }
            },
        );
    }
    for row in 0..count {
        ((row + 1).next_multiple_of(BLOCK)..count)
            .for_each(|column| output[row * count + column] = output[column * count + row]);
    }
    output
}

/// For each run of `shares`, one for each row, the sum of the rows less `centre` in those shares.
pub fn mixed_rows(features: &Features, centre: &[f64], shares: &[f64]) -> Vec<f64> {
    const SLAB: usize = 192;
    let mixes = shares.len() / features.rows();
    let mix_slab = |(index, centre): (usize, &[f64])| {
        let mut slab = Vec::with_capacity(features.rows() * centre.len());
        features
            .iter()
            .for_each(|row| slab.extend(row[index * SLAB..].iter().zip(centre).map(|(value, centre)| value - centre)));
        let mut mixed = vec![0.0; mixes * centre.len()];
        multiply(&mut mixed, shares, &slab, features.rows());
        mixed
    };
    let slabs: Vec<Vec<f64>> = centre.par_chunks(SLAB).enumerate().map(mix_slab).collect();
    let mut output = Vec::with_capacity(mixes * centre.len());
    for mix in 0..mixes {
        slabs.iter().for_each(|slab| output.extend_from_slice(&slab[mix * slab.len() / mixes..][..slab.len() / mixes]));
    }
    output
}
