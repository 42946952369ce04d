//! Finds the chips whose rings are most like a given one's, without trying them all.
//!
//! Which of two rings is the faster is nearly the same at every measurement of a die, and a coin's toss between dies.
//! A few such bits make a key, and a die shares at least one of many keys with itself.

use std::collections::HashMap;

use itertools::Itertools;
use laocoon_tables::stats::{median, robust_spread};
use ndarray::{Array1, Array2, ArrayView1};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::assumptions::OTHER_DIE;
use crate::rings::pattern::Pattern;

/// Up to this many chips are all tried.
const FEW_CHIPS: usize = 200;
const KEYS: usize = 256;
/// A key that more chips share says nothing of them.
const MOST_SHARING: usize = 64;

pub(super) struct Fingerprints {
    /// Log frequencies, a row for each chip.
    maps: Array2<f64>,
    pattern: Array1<f64>,
    indexes: Vec<Index>,
}

struct Index {
    ring_pairs: Vec<[usize; 2]>,
    chips: HashMap<u64, Vec<usize>>,
}

fn key(ring_pairs: &[[usize; 2]], departures: &Array1<f64>) -> u64 {
    ring_pairs.iter().fold(0, |key, &[a, b]| key << 1 | u64::from(departures[a] > departures[b]))
}

impl Fingerprints {
    pub fn new(maps: Array2<f64>) -> Self {
        let (count, rings) = maps.dim();
        let pattern = Pattern::median(maps.view()).0;
        let departures = maps.rows().into_iter().map(|map| &map - &pattern).collect_vec();
        // Fixed, as this is no part of the user's randomness.
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let index = |_| {
            let pair = |_| {
                let first = rng.random_range(0..rings);
                [first, (first + rng.random_range(1..rings)) % rings]
            };
            let ring_pairs = (0..count.ilog2() + 8).map(pair).collect_vec();
            let chips = departures.iter().map(|chip| key(&ring_pairs, chip)).zip(0..).into_group_map();
            Index { ring_pairs, chips }
        };
        let keys = if count > FEW_CHIPS && rings > 1 { KEYS } else { 0 };
        Self { indexes: (0..keys).map(index).collect(), maps, pattern }
    }

    /// The rows that may be of the same die as this map, in order.
    pub fn candidates(&self, map: ArrayView1<f64>) -> Vec<usize> {
        if self.indexes.is_empty() {
            return (0..self.maps.nrows()).collect();
        }
        let departures = &map - &self.pattern;
        let sharing = self.indexes.iter().filter_map(|index| index.chips.get(&key(&index.ring_pairs, &departures)));
        sharing.filter(|chips| chips.len() <= MOST_SHARING).flatten().copied().sorted_unstable().dedup().collect()
    }

    /// How far a map differs from a row, apart from their levels and from the few rings that a Trojan slows.
    pub fn distance(&self, map: ArrayView1<f64>, row: usize) -> f64 {
        robust_spread(&map - &self.maps.row(row))
    }

    /// The usual distance between two of the dies.
    pub fn usual_distance(&self) -> f64 {
        if self.maps.nrows() < 4 {
            return OTHER_DIE;
        }
        median((1..self.maps.nrows().min(FEW_CHIPS)).map(|row| self.distance(self.maps.row(row - 1), row)))
    }
}

#[cfg(test)]
mod tests {
    use rand_distr::StandardNormal;

    use super::*;

    #[test]
    fn a_die_is_among_few_candidates_however_many_dies_there_are() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut noise =
            |shape, size: f64| Array2::from_shape_simple_fn(shape, || size * rng.sample::<f64, _>(StandardNormal));
        for count in [1000, 10_000] {
            let maps = noise((count, 16), 0.004);
            let mut again = &maps.slice(ndarray::s![..200, ..]) + &noise((200, 16), 0.0007);
            again.column_mut(5).mapv_inplace(|value| value - 0.1);
            let fingerprints = Fingerprints::new(maps);
            let found = again.rows().into_iter().map(|map| fingerprints.candidates(map)).collect_vec();
            assert!(found.iter().enumerate().filter(|(die, candidates)| candidates.contains(die)).count() >= 196);
            assert!(found.iter().map(Vec::len).sum::<usize>() < 200 * 100, "{count}");
        }
    }
}
