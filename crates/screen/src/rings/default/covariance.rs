//! How clean rings vary together across a die, fitted to the variogram of the reference chips.

use ndarray::{Array2, ArrayView2, Axis};

use crate::rings::die::{Die, squared_distance};

/// Each ring alone; a shared row; a shared column; smooth fields of range 24, 12, 6, 3 and 1.5 spacings.
const TERMS: usize = 8;
const LONGEST_RANGE: f64 = 24.0;
/// With fewer values than this, a fit would follow their noise.
const MIN_VALUES: usize = 300;

/// The variance of each term.
#[derive(Clone, Copy, Debug)]
pub(super) struct Covariance([f64; TERMS]);

/// The correlation that each term puts between two different rings.
fn terms(a: [f64; 2], b: [f64; 2]) -> [f64; TERMS] {
    let mut terms = [0.0; TERMS];
    terms[1] = f64::from(a[1] == b[1]);
    terms[2] = f64::from(a[0] == b[0]);
    let mut smooth = (-squared_distance(a, b) / (2.0 * LONGEST_RANGE * LONGEST_RANGE)).exp();
    for term in &mut terms[3..] {
        *term = smooth;
        // Half the range. Denormal numbers would slow everything after.
        smooth = if smooth > 1e-8 { smooth.powi(4) } else { 0.0 };
    }
    terms
}

impl Covariance {
    /// `residuals` has a row for each chip. `None` where rings are best taken as independent.
    pub fn fit(residuals: ArrayView2<f64>, die: &Die) -> Option<Self> {
        if residuals.len() < MIN_VALUES {
            return None;
        }
        let (mut normal, mut target) = ([[0.0; TERMS]; TERMS], [0.0; TERMS]);
        let (mut nearby, mut total_weight) = (0.0, 0.0);
        for block in &die.blocks {
            let part = residuals.select(Axis(1), block);
            let products = part.t().dot(&part) / part.nrows() as f64;
            for i in 0..block.len() {
                for j in 0..i {
                    let (a, b) = (die.positions[block[i]], die.positions[block[j]]);
                    let variogram = (products[[i, i]] + products[[j, j]]) / 2.0 - products[[i, j]];
                    // Near pairs are few, yet they decide what a patch must stand out from.
                    let weight = squared_distance(a, b).max(1.0).powi(-2);
                    let shapes = terms(a, b).map(|correlation| 1.0 - correlation);
                    for (term, shape) in shapes.iter().enumerate() {
                        target[term] += weight * shape * variogram;
                        normal[term].iter_mut().zip(shapes).for_each(|(sum, other)| *sum += weight * shape * other);
                    }
                    nearby += weight * variogram;
                    total_weight += weight;
                }
            }
        }
        let mut variances = non_negative_solution(&normal, &target);
        // Keeps the matrix well conditioned, and the filters from trusting the fit too far.
        variances[0] = variances[0].max(0.1 * nearby / total_weight);
        (variances[0] > 0.0).then(|| Self(variances.map(|variance| variance / variances[0])))
    }

    pub fn matrix(&self, positions: &[[f64; 2]]) -> Array2<f64> {
        let mut matrix = Array2::zeros((positions.len(), positions.len()));
        for (i, &a) in positions.iter().enumerate() {
            for (j, &b) in positions[..=i].iter().enumerate() {
                let shared: f64 =
                    terms(a, b).iter().zip(self.0).map(|(correlation, variance)| correlation * variance).sum();
                matrix[[i, j]] = shared + if i == j { self.0[0] } else { 0.0 };
                matrix[[j, i]] = matrix[[i, j]];
            }
        }
        matrix
    }
}

/// Non-negative least squares from its normal equations, by coordinate descent.
fn non_negative_solution(normal: &[[f64; TERMS]; TERMS], target: &[f64; TERMS]) -> [f64; TERMS] {
    let mut solution = [0.0; TERMS];
    for _ in 0..4000 {
        for term in (0..TERMS).filter(|&term| normal[term][term] > 0.0) {
            let fitted: f64 = normal[term].iter().zip(solution).map(|(weight, value)| weight * value).sum();
            solution[term] = (solution[term] + (target[term] - fitted) / normal[term][term]).max(0.0);
        }
    }
    solution
}
