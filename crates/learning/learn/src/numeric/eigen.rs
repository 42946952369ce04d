use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::{Mat, Par};
use rand::Rng;
use rayon::prelude::*;

use super::product::matrix;
use super::{add_scaled, dot, multiply, multiply_transposed, vectorised};
use crate::error::{Error, Result};
use crate::random::Generator;

/// The eigenvalues of a symmetric matrix, largest first, and its eigenvectors laid end to end.
pub fn symmetric_eigen(values: &[f64], size: usize) -> Result<(Vec<f64>, Vec<f64>)> {
    // The solver's thresholds suit entries near 1.
    let unit = values.iter().fold(f64::MIN_POSITIVE, |top, value| top.max(value.abs()));
    let scaled: Vec<f64> = values.iter().map(|value| value / unit).collect();
    let mut eigenvalues = Diag::<f64>::zeros(size);
    let mut vectors = Mat::<f64>::zeros(size, size);
    let mut scratch =
        MemBuffer::new(self_adjoint_evd_scratch::<f64>(size, ComputeEigenvectors::Yes, Par::Seq, Default::default()));
    self_adjoint_evd(
        matrix(&scaled, size).transpose(),
        eigenvalues.as_mut(),
        Some(vectors.as_mut()),
        Par::Seq,
        MemStack::new(&mut scratch),
        Default::default(),
    )
    .map_err(|_| Error::Numeric("the eigendecomposition"))?;
    Ok((
        (0..size).rev().map(|index| eigenvalues[index] * unit).collect(),
        (0..size).rev().flat_map(|index| vectors.col_as_slice(index)).copied().collect(),
    ))
}

/// The first `count` of what [`symmetric_eigen`] gives, for a matrix whose eigenvalues are at most 1.
/// Each is exact to 7 digits of itself or of `floor`, whichever is larger.
///
/// Block Lanczos with restarts: a block, unlike one vector, finds repeated eigenvalues.
pub fn leading_eigen(
    values: &[f64],
    size: usize,
    count: usize,
    floor: f64,
    random: &mut Generator,
) -> Result<(Vec<f64>, Vec<f64>)> {
    const TOLERANCE: f64 = 1e-7;
    // Past this many steps the eigenvalues are so close that any mix of their vectors serves.
    const MOST_STEPS: usize = 300;
    let block = count + 2;
    let largest_basis = 16 * block;
    let first = |(mut eigenvalues, mut vectors): (Vec<f64>, Vec<f64>)| {
        eigenvalues.truncate(count);
        vectors.truncate(count * size);
        (eigenvalues, vectors)
    };
    if size <= largest_basis + block {
        return symmetric_eigen(values, size).map(first);
    }
    let mut basis = Vec::new();
    let mut images = Vec::new();
    let mut fresh: Vec<f64> = (0..block * size).map(|_| random.random_range(-1.0..1.0)).collect();
    let mut eigenvalues = Vec::new();
    let mut vectors = Vec::new();
    for _ in 0..MOST_STEPS {
        let known = basis.len();
        fresh.chunks_exact_mut(size).for_each(|vector| extend_basis(&mut basis, vector));
        images.extend(apply(values, size, &basis[known..]));
        let width = basis.len() / size;
        let mut projected = vec![0.0; width * width];
        multiply_transposed(&mut projected, &basis, &images, size);
        let mixes;
        (eigenvalues, mixes) = symmetric_eigen(&projected, width)?;
        let restart = width >= largest_basis;
        let kept = if restart { 4 * block } else { block };
        let mix = |source: &[f64]| {
            let mut mixed = vec![0.0; kept * size];
            multiply(&mut mixed, &mixes[..kept * width], source, width);
            mixed
        };
        let vector_images = mix(&images);
        vectors = mix(&basis);
        fresh = vector_images[..block * size].to_vec();
        for ((residual, vector), value) in
            fresh.chunks_exact_mut(size).zip(vectors.chunks_exact(size)).zip(&eigenvalues)
        {
            add_scaled(residual, -value, vector);
        }
        let converged =
            |(residual, value): (&[f64], &f64)| dot(residual, residual).sqrt() < TOLERANCE * value.max(floor);
        if fresh.chunks_exact(size).zip(&eigenvalues).take(count).all(converged) {
            break;
        }
        if restart {
            basis = vectors.clone();
            images = vector_images;
        }
    }
    Ok(first((eigenvalues, vectors)))
}

/// Adds what `vector` has that `basis` lacks, unless that is only rounding.
fn extend_basis(basis: &mut Vec<f64>, vector: &mut [f64]) {
    let before = dot(vector, vector).sqrt();
    // The second pass removes what rounding left of the first.
    vectorised!(for _ in 0..2 {
        for known in basis.chunks_exact(vector.len()) {
            let overlap = dot(vector, known);
            add_scaled(vector, -overlap, known);
        }
    });
    let norm = dot(vector, vector).sqrt();
    if norm > 1e-10 * before {
        basis.extend(vector.iter().map(|value| value / norm));
    }
}

fn apply(values: &[f64], size: usize, vectors: &[f64]) -> Vec<f64> {
    let count = vectors.len() / size;
    let mut by_row = vec![0.0; vectors.len()];
    by_row.par_chunks_mut(count.max(1)).zip(values.par_chunks(size)).with_min_len(64).for_each(|(output, row)| {
        vectorised!(for (output, vector) in output.iter_mut().zip(vectors.chunks_exact(size)) {
            *output = dot(row, vector);
        })
    });
    (0..count).flat_map(|vector| by_row[vector..].iter().step_by(count)).copied().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::generator;

    #[test]
    fn lanczos_finds_a_repeated_leading_eigenvalue() {
        let size = 300;
        let mut values = vec![0.0; size * size];
        for index in 0..size {
            values[index * (size + 1)] = if index % 100 == 7 { 1.0 } else { 0.98 * index as f64 / size as f64 };
        }
        let (_, vectors) = leading_eigen(&values, size, 3, 1.0, &mut generator(1, 0)).unwrap();
        for axis in [7, 107, 207] {
            let captured: f64 = vectors.chunks(size).map(|vector| vector[axis].powi(2)).sum();
            assert!((captured - 1.0).abs() < 1e-8, "{captured}");
        }
    }
}
