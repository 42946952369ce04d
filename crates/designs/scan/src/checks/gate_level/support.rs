//! Which inputs and stored bits each node depends on, as a sketch from which overlaps can be estimated.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use itertools::Itertools;

use super::graph::{Graph, Kind};

const HASHES: usize = 16;

/// Broder's MinHash: two sketches agree in a share of places equal to the sets' Jaccard index.
pub struct Supports(Vec<[u16; HASHES]>);

impl Supports {
    /// `identity` tells the leaves apart, and must not depend on their order.
    pub fn new(graph: &Graph, identity: impl Fn(usize) -> u64) -> Self {
        let mut sketches = vec![[u16::MAX; HASHES]; graph.len()];
        for node in 0..graph.len() {
            sketches[node] = match graph.kinds[node] {
                Kind::Inner | Kind::Control => continue,
                Kind::And | Kind::Xor => graph.term_nodes(node).fold([u16::MAX; HASHES], |least, term| {
                    std::array::from_fn(|place| least[place].min(sketches[term][place]))
                }),
                _ => std::array::from_fn(|place| FixedState::default().hash_one((identity(node), place)) as u16),
            };
        }
        Self(sketches)
    }

    fn overlap(&self, a: usize, b: usize) -> f64 {
        self.0[a].iter().zip(&self.0[b]).filter(|(a, b)| a == b).count() as f64 / HASHES as f64
    }

    /// The mean, over `nodes`, of each one's mean and greatest overlap with `others`.
    pub fn overlaps(&self, nodes: &[usize], others: &[usize]) -> [f64; 2] {
        let of_node = |&node: &usize| {
            let all =
                others.iter().filter(|&&other| other != node).map(|&other| self.overlap(node, other)).collect_vec();
            [all.iter().sum::<f64>() / all.len().max(1) as f64, all.iter().copied().fold(0.0, f64::max)]
        };
        let sums = nodes.iter().map(of_node).fold([0.0; 2], |sums, pair| [sums[0] + pair[0], sums[1] + pair[1]]);
        sums.map(|sum| sum / nodes.len().max(1) as f64)
    }
}
