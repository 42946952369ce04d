use serde::{Deserialize, Serialize};

use crate::numeric::{dot, exp, multiply_transposed, tanh, vectorised};

/// Rows to a block, and vectors to a tile: their kernel values fit the second-level cache.
pub const BLOCK_ROWS: usize = 192;
const TILE: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum KernelKind {
    /// `x·y`
    Linear,
    /// `(gamma x·y + offset)^degree`
    Polynomial,
    /// `exp(-gamma |x - y|²)`
    Rbf,
    /// `tanh(gamma x·y + offset)`
    Sigmoid,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kernel {
    pub kind: KernelKind,
    pub gamma: f64,
    pub degree: u8,
    pub offset: f64,
}

/// Rows laid end to end, and their squared norms.
pub type Rows<'a> = (&'a [f64], &'a [f64]);

pub fn squared_norms(rows: &[f64], columns: usize) -> Vec<f64> {
    rows.chunks_exact(columns).map(|row| dot(row, row)).collect()
}

impl Kernel {
    /// Writes the kernel of each row of `a` with each row of `b`.
    pub fn fill(self, output: &mut [f64], (a, a_norms): Rows, (b, b_norms): Rows) {
        multiply_transposed(output, a, b, a.len() / a_norms.len());
        self.map_products(output, a_norms, b_norms);
    }

    /// Turns the dot products of two sets of rows into their kernel values.
    pub fn map_products(self, output: &mut [f64], a_norms: &[f64], b_norms: &[f64]) {
        let Self { kind, gamma, degree, offset } = self;
        let mut bases = Vec::new();
        vectorised!(for (row, a_norm) in output.chunks_exact_mut(b_norms.len()).zip(a_norms) {
            match kind {
                KernelKind::Linear => {}
                KernelKind::Rbf => {
                    for (value, b_norm) in row.iter_mut().zip(b_norms) {
                        // The floor keeps later products clear of subnormal numbers, which are slow.
                        *value = exp((gamma * (2.0 * *value - a_norm - b_norm)).clamp(-300.0, 0.0));
                    }
                }
                KernelKind::Sigmoid => {
                    for value in row {
                        *value = tanh(gamma * *value + offset);
                    }
                }
                KernelKind::Polynomial => {
                    row.iter_mut().for_each(|value| *value = gamma * *value + offset);
                    bases.clear();
                    bases.extend_from_slice(row);
                    for _ in 1..degree {
                        row.iter_mut().zip(&bases).for_each(|(value, base)| *value *= base);
                    }
                }
            }
        });
    }

    /// For each row and each run of `coefficients`, adds `Σ coefficient × kernel(row, vector)` to `sums`.
    pub fn add_expansion(self, sums: &mut [f64], rows: Rows, (vectors, norms): Rows, coefficients: &[f64]) {
        let count = rows.1.len();
        let columns = rows.0.len() / rows.1.len();
        let outputs = sums.len() / count;
        let mut tile = vec![0.0; count * TILE.min(norms.len())];
        for (index, part) in vectors.chunks(TILE * columns).zip(norms.chunks(TILE)).enumerate() {
            let tile = &mut tile[..count * part.1.len()];
            self.fill(tile, rows, part);
            vectorised!(for (sums, values) in sums.chunks_exact_mut(outputs).zip(tile.chunks_exact(part.1.len())) {
                for (sum, run) in sums.iter_mut().zip(coefficients.chunks_exact(norms.len())) {
                    *sum += dot(values, &run[index * TILE..]);
                }
            });
        }
    }
}
