//! Matched filters: at every ring, the best estimate of a bump centred there.

use itertools::Itertools;
use laocoon_tables::stats::median;
use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::rings::die::{Die, squared_distance};

/// Bump widths in ring spacings: one ring, a patch, a region.
pub(super) const WIDTHS: [f64; 3] = [0.0, 1.5, 3.0];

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

/// Generalised least-squares filters, scaled to outputs of equal variance at every centre.
pub(super) struct Filters {
    blocks: Vec<Array2<f64>>,
    /// Each centre's output for a bump of height 1.
    pub gains: Array1<f64>,
    /// The usual correlation between the outputs at neighbouring centres.
    pub overlap: f64,
}

impl Filters {
    /// Takes the inverse covariance of each block; without them, rings are independent.
    pub fn new(bumps: &Bumps, precisions: Option<&[Array2<f64>]>, die: &Die) -> Self {
        let mut gains = Array1::zeros(die.ring_count());
        let mut block = |(place, shapes): (usize, &Array2<f64>)| {
            laocoon_core::stop::check();
            let mut weights = match precisions {
                Some(precisions) if bumps.width == 0.0 => precisions[place].clone(),
                Some(precisions) => shapes.dot(&precisions[place]),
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
        let blocks = bumps.blocks.iter().enumerate().map(&mut block).collect_vec();
        let rings = &die.blocks[0];
        let shapes = &bumps.blocks[0];
        let overlap = |(centre, &ring): (usize, &usize)| {
            let next = rings.iter().position(|other| Some(other) == die.neighbours[ring].first())?;
            Some(blocks[0].row(centre).dot(&shapes.row(next)) / gains[rings[next]])
        };
        let overlap = median(rings.iter().enumerate().filter_map(overlap)).max(0.0);
        Self { blocks, gains, overlap }
    }

    /// A row of outputs for each row of `maps`.
    pub fn apply(&self, maps: ArrayView2<f64>, die: &Die) -> Array2<f64> {
        laocoon_core::stop::check();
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
