//! The geometry of the rings, in units of their usual spacing.

use itertools::Itertools;
use rayon::prelude::*;

/// Dense algebra costs the cube of this, so larger dies are cut into blocks.
const MAX_BLOCK: usize = 640;
const NEIGHBOURS: usize = 4;

#[derive(Clone)]
pub(super) struct Die {
    pub positions: Vec<[f64; 2]>,
    /// Without positions the rings stand in a line, in their order.
    pub placed: bool,
    /// For each ring, the nearest few.
    pub neighbours: Vec<Vec<usize>>,
    /// Compact groups of rings that cover the die.
    pub blocks: Vec<Vec<usize>>,
}

pub(super) fn squared_distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)
}

impl Die {
    pub fn new(ring_count: usize, positions: Option<Vec<[f64; 2]>>) -> Self {
        let placed = positions.is_some();
        let positions = positions.unwrap_or_else(|| (0..ring_count).map(|ring| [ring as f64, 0.0]).collect());
        let nearest = |ring: usize| {
            let others = (0..ring_count)
                .filter(|&other| other != ring)
                .map(|other| (squared_distance(positions[ring], positions[other]), other));
            others.k_smallest_by(NEIGHBOURS, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).collect_vec()
        };
        let nearest: Vec<_> = (0..ring_count).into_par_iter().map(nearest).collect();
        let pitch = laocoon_tables::spacing(&positions);
        let positions = positions.iter().map(|position| position.map(|along| along / pitch)).collect_vec();
        let neighbours = nearest.into_iter().map(|list| list.into_iter().map(|pair| pair.1).collect()).collect();
        Self { blocks: cut((0..ring_count).collect(), &positions, MAX_BLOCK), positions, placed, neighbours }
    }

    /// Compact groups of at most this many rings that cover the die.
    pub fn groups(&self, most: usize) -> Vec<Vec<usize>> {
        cut((0..self.ring_count()).collect(), &self.positions, most)
    }

    /// The rings as a rectangle of the same shape: how many along each side.
    pub fn sides(&self) -> [f64; 2] {
        let count = self.ring_count() as f64;
        let all = (0..self.ring_count()).collect_vec();
        let short = (extent(&all, &self.positions, 0).min(extent(&all, &self.positions, 1)) + 1.0).min(count.sqrt());
        [short, count / short]
    }

    pub fn ring_count(&self) -> usize {
        self.positions.len()
    }
}

fn extent(rings: &[usize], positions: &[[f64; 2]], axis: usize) -> f64 {
    rings.iter().map(|&ring| positions[ring][axis]).minmax().into_option().map_or(0.0, |(low, high)| high - low)
}

/// Halves a group across its longer side until it is small enough.
fn cut(mut rings: Vec<usize>, positions: &[[f64; 2]], most: usize) -> Vec<Vec<usize>> {
    if rings.len() <= most {
        return vec![rings];
    }
    let axis = usize::from(extent(&rings, positions, 1) > extent(&rings, positions, 0));
    rings.sort_by(|&a, &b| positions[a][axis].total_cmp(&positions[b][axis]));
    let upper = rings.split_off(rings.len() / 2);
    [cut(rings, positions, most), cut(upper, positions, most)].concat()
}
