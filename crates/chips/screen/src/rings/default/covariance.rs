//! How clean rings vary together across a die, fitted by restricted maximum likelihood.

use itertools::Itertools;
use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::algebra::inverse;
use crate::rings::die::{Die, squared_distance};

/// Each ring alone; a shared row; a shared column; smooth fields of range 24, 12, 6, 3 and 1.5 spacings.
const TERMS: usize = 8;
const LONGEST_RANGE: f64 = 24.0;
/// Where the fit starts, relative to the variance of a ring alone.
const START: [f64; TERMS] = [1.0, 0.02, 0.02, 1.0, 0.2, 0.1, 0.04, 0.02];
const STEPS: usize = 10;
/// The likelihood is taken on a few small tiles: what a patch must stand out from is nearby.
const TILE_RINGS: usize = 256;
const MOST_TILES: usize = 4;
/// With fewer values than this, a fit would follow their noise.
const MIN_VALUES: usize = 300;

/// The variance of each term, relative to the first.
#[derive(Clone, Copy, Debug)]
pub(super) struct Covariance([f64; TERMS]);

/// The correlation that each term puts between two rings.
fn terms(die: &Die, first: usize, second: usize) -> [f64; TERMS] {
    let a = die.positions[first];
    let b = die.positions[second];
    let mut terms = [0.0; TERMS];
    terms[..3].copy_from_slice(&[first == second, a[1] == b[1], a[0] == b[0]].map(f64::from));
    let mut smooth = (-squared_distance(a, b) / (2.0 * LONGEST_RANGE * LONGEST_RANGE)).exp();
    for term in &mut terms[3..] {
        *term = smooth;
        // Half the range. Denormal numbers would slow everything after.
        smooth = if smooth > 1e-8 { smooth.powi(4) } else { 0.0 };
    }
    terms
}

struct Tile {
    /// A row for each pair of rings, and a column for each term.
    terms: Array2<f64>,
    /// The mean product of each pair over the chips.
    products: Array2<f64>,
}

impl Covariance {
    /// `residuals` has a row for each chip. `None` where rings are best taken as independent.
    pub fn fit(residuals: ArrayView2<f64>, die: &Die) -> Option<Self> {
        if residuals.len() < MIN_VALUES {
            return None;
        }
        let tile = |rings: &Vec<usize>| {
            let part = residuals.select(Axis(1), rings);
            let pairs = rings.iter().cartesian_product(rings).map(|(&a, &b)| terms(die, a, b));
            Tile { terms: pairs.collect_vec().into(), products: part.t().dot(&part) }
        };
        let groups = die.groups(TILE_RINGS);
        let tiles = groups.iter().step_by(groups.len().div_ceil(MOST_TILES)).map(tile).collect_vec();
        let mut variances = START;
        for _ in 0..STEPS {
            // Each variance is scaled by what its term explains over what it should; at the optimum, by 1.
            let mut explained = Array1::<f64>::zeros(TERMS);
            let mut expected = Array1::<f64>::zeros(TERMS);
            for Tile { terms, products } in &tiles {
                let precision = without_level(terms.dot(&ndarray::aview1(&variances)).as_slice()?, products.nrows())?;
                explained += &precision.dot(products).dot(&precision).flatten().dot(terms);
                expected += &precision.flatten().dot(terms);
            }
            let scale = Some(explained[0] / expected[0]).filter(|&scale| scale > 0.0)?;
            for term in (1..TERMS).filter(|&term| expected[term] > 1e-9) {
                // The bound keeps the matrix well conditioned.
                variances[term] = (variances[term] * explained[term] / expected[term] / scale).clamp(0.0, 1e4);
            }
        }
        Some(Self(variances))
    }

    /// The inverse covariance of these rings, with their common level taken out.
    pub fn precision(&self, rings: &[usize], die: &Die) -> Option<Array2<f64>> {
        let mut matrix = vec![0.0; rings.len().pow(2)];
        for (i, &a) in rings.iter().enumerate() {
            for (j, &b) in rings.iter().enumerate().skip(i) {
                matrix[i * rings.len() + j] =
                    terms(die, a, b).iter().zip(self.0).map(|(correlation, variance)| correlation * variance).sum();
            }
        }
        without_level(&matrix, rings.len())
    }
}

/// Reads only the upper triangle of `covariance`, row by row.
fn without_level(covariance: &[f64], size: usize) -> Option<Array2<f64>> {
    laocoon_core::stop::check();
    let inverse = inverse(covariance, size)?;
    let sums = inverse.sum_axis(Axis(1));
    let total = sums.sum();
    Some(Array2::from_shape_fn((size, size), |(i, j)| inverse[[i, j]] - sums[i] * sums[j] / total))
}
