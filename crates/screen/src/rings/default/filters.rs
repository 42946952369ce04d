//! Matched filters: at every ring, the best estimate of a bump centred there.

use faer::linalg::solvers::DenseSolveCore;
use faer::{MatRef, Side};
use itertools::Itertools;
use laocoon_measure::stats::median;
use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::covariance::Covariance;
use crate::rings::die::{Die, squared_distance};

/// Gaussian bumps of one width, at every ring.
pub(super) struct Bumps {
    /// The standard deviation, in ring spacings; zero for a single ring.
    pub width: f64,
    /// For each block of the die, a row for each centre.
    blocks: Vec<Array2<f64>>,
}

impl Bumps {
    pub fn new(width: f64, die: &Die) -> Self {
        let block = |rings: &Vec<usize>| {
            Array2::from_shape_fn((rings.len(), rings.len()), |(centre, ring)| {
                let exponent =
                    squared_distance(die.positions[rings[centre]], die.positions[rings[ring]]) / (2.0 * width * width);
                if exponent < 8.0 { (-exponent).exp() } else { f64::from(centre == ring) }
            })
        };
        Self { width, blocks: die.blocks.iter().map(block).collect() }
    }

    /// About how many rings one bump covers.
    pub fn area(&self) -> f64 {
        median(self.blocks.iter().flat_map(|block| block.sum_axis(Axis(1))))
    }
}

/// For each block, the inverse covariance with the chip's overall level taken out.
pub(super) struct Precision(Vec<Array2<f64>>);

impl Precision {
    pub fn new(covariance: &Covariance, die: &Die) -> Option<Self> {
        let block = |rings: &Vec<usize>| {
            let size = rings.len();
            let matrix = covariance.matrix(&rings.iter().map(|&ring| die.positions[ring]).collect_vec());
            let inverse =
                MatRef::from_column_major_slice(matrix.as_slice()?, size, size).llt(Side::Lower).ok()?.inverse();
            let sums: Array1<f64> = inverse.col_iter().map(|column| column.sum()).collect();
            let total = sums.sum();
            Some(Array2::from_shape_fn((size, size), |(i, j)| inverse[(j, i)] - sums[i] * sums[j] / total))
        };
        die.blocks.iter().map(block).collect::<Option<_>>().map(Self)
    }
}

/// Generalised least-squares filters, scaled to outputs of equal variance at every centre.
pub(super) struct Filters {
    blocks: Vec<Array2<f64>>,
    /// Each centre's output for a bump of height 1.
    pub gains: Array1<f64>,
}

impl Filters {
    /// With no precision, rings are independent.
    pub fn new(bumps: &Bumps, precision: Option<&Precision>, die: &Die) -> Self {
        let mut gains = Array1::zeros(die.ring_count());
        let mut block = |(place, shapes): (usize, &Array2<f64>)| {
            let mut weights = match precision {
                Some(precision) if bumps.width == 0.0 => precision.0[place].clone(),
                Some(precision) => shapes.dot(&precision.0[place]),
                None => shapes - &(shapes.sum_axis(Axis(1)) / shapes.ncols() as f64).insert_axis(Axis(1)),
            };
            for ((mut filter, shape), &ring) in
                weights.rows_mut().into_iter().zip(shapes.rows()).zip(&die.blocks[place])
            {
                gains[ring] = filter.dot(&shape).max(1e-12).sqrt();
                filter /= gains[ring];
            }
            weights
        };
        Self { blocks: bumps.blocks.iter().enumerate().map(&mut block).collect(), gains }
    }

    /// A row of outputs for each row of `maps`.
    pub fn apply(&self, maps: ArrayView2<f64>, die: &Die) -> Array2<f64> {
        if let [weights] = &self.blocks[..] {
            return maps.dot(&weights.t());
        }
        let mut outputs = Array2::zeros(maps.dim());
        for (weights, rings) in self.blocks.iter().zip(&die.blocks) {
            let part = maps.select(Axis(1), rings).dot(&weights.t());
            rings.iter().zip(part.columns()).for_each(|(&ring, column)| outputs.column_mut(ring).assign(&column));
        }
        outputs
    }
}
