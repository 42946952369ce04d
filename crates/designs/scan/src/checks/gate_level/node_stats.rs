//! What is measured once for every node of a design.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::quality::FixedState;
use itertools::Itertools;
use laocoon_logic::{Circuit, Connectivity, Lit, Probabilities, RandomRun};
use rayon::prelude::*;

use super::graph::{Graph, Kind};
use super::locality::{Locality, MOST_NETS, Signatures};
use super::support::Supports;

/// No estimate of rarity goes beyond this many bits.
const MOST_BITS: f64 = 64.0;
const IDENTITY_ROUNDS: usize = 6;

pub struct NodeStats<'a> {
    pub graph: Graph<'a>,
    /// The share of cycles, in a random run from reset, in which each node was 1.
    ones: Vec<f32>,
    /// The least share that the run could have shown.
    floor: f32,
    /// Were all inputs and stored bits independent coins.
    structural: Vec<Probabilities>,
    /// Terms between each node and the inputs or stored bits.
    pub depths: Vec<u16>,
    pub signatures: Signatures,
    /// The nodes that have terms, or are inputs.
    pub size: usize,
    /// How many of those serve each node alone.
    pub served_by: Vec<u32>,

    /// Of nodes drawn blindly: what a Trojan's taps are like, if nothing but rarity chose them.
    pub random_locality: Locality,
}

/// Each round mixes in a node's terms and readers, after Weisfeiler and Leman.
fn identities(graph: &Graph, ones: &[f32]) -> Vec<u64> {
    let own = |node: usize| {
        FixedState::default()
            .hash_one((graph.logic.as_input(Lit::of(node)), ones[node].min(1.0 - ones[node]).to_bits()))
    };
    (0..IDENTITY_ROUNDS).fold((0..graph.len()).map(own).collect(), |before: Vec<u64>, _| {
        let sum = |nodes: &mut dyn Iterator<Item = usize>| nodes.fold(0u64, |sum, node| sum.wrapping_add(before[node]));
        let mixed = |node| (before[node], sum(&mut graph.term_nodes(node)), sum(&mut graph.term_readers.iter(node)));
        (0..graph.len()).into_par_iter().map(|node| FixedState::default().hash_one(mixed(node))).collect()
    })
}

impl<'a> NodeStats<'a> {
    pub fn new(wiring: &Connectivity, circuit: &'a Circuit, seed: u64) -> Self {
        let activity = circuit.activity(&RandomRun { seed, ..RandomRun::default() });
        let count = circuit.logic().nodes().len();
        let samples = activity.samples() as f32;
        let ones: Vec<_> = (0..count).map(|node| activity.ones(Lit::of(node)) as f32 / samples).collect();
        drop(activity);
        let graph = Graph::new(wiring, circuit);

        let mut structural = vec![Probabilities::EVEN; count];
        let mut depths = vec![0u16; count];
        for node in (0..count).filter(|&node| matches!(graph.kinds[node], Kind::And | Kind::Xor)) {
            let terms = graph.terms.of(node).iter().map(|&term| Probabilities::of_lit(term, &structural));
            let combined = if graph.kinds[node] == Kind::And {
                terms.fold(Probabilities::TRUE, Probabilities::and)
            } else {
                terms.fold(Probabilities::FALSE, Probabilities::xor)
            };
            // Rounding errors would double at each reconvergence, and overflow in deep logic.
            structural[node] = combined.normalised();
            depths[node] = graph.term_nodes(node).map(|term| depths[term]).max().unwrap_or(0).saturating_add(1);
        }

        let refine = |shapes: Vec<u32>| -> Vec<u32> {
            let shape = |node| {
                let terms = graph.term_nodes(node).fold(0u32, |sum, term| sum.wrapping_add(shapes[term]));
                FixedState::default().hash_one((graph.kinds[node] as u8, terms)) as u32
            };
            (0..count).map(shape).collect()
        };
        let shapes = refine(refine(refine(vec![1; count])));
        let real = (0..count).filter(|&node| !matches!(graph.kinds[node], Kind::Inner | Kind::Control)).collect_vec();
        let mut served_by = vec![0; count + 1];
        for &node in real.iter() {
            served_by[node] = 1;
        }
        for node in graph.dominators.serving(count).iter().rev().map(|&node| node as usize) {
            if let Some(parent) = graph.dominators.parent(node) {
                served_by[parent] += served_by[node];
            }
        }
        let identities = identities(&graph, &ones);
        let supports = Supports::new(&graph, |node| identities[node]);
        let signatures = Signatures { shapes, identities, supports };
        let size = real.len();
        let drawn = real.into_iter().k_smallest_by_key(MOST_NETS, |&node| signatures.identities[node]);
        let random_locality = Locality::of(&graph, &signatures, drawn, &[], &HashSet::default());
        Self { graph, ones, floor: 0.5 / samples, structural, depths, signatures, size, served_by, random_locality }
    }

    /// The share of simulated cycles in which the literal was true.
    pub fn share(&self, lit: Lit) -> f64 {
        let ones = self.ones[lit.node()];
        f64::from(if lit.is_inverted() { 1.0 - ones } else { ones })
    }

    /// The node's literal that was true less often.
    pub fn rare_side(&self, node: usize) -> Lit {
        Lit::of(node).inverted_if(self.ones[node] > 0.5)
    }

    /// How rarely the literal was true, in bits.
    pub fn simulated_rarity(&self, lit: Lit) -> f64 {
        -self.share(lit).max(f64::from(self.floor)).log2()
    }

    /// How hard its structure makes the literal to set, in bits.
    pub fn structural_rarity(&self, lit: Lit) -> f64 {
        (-Probabilities::of_lit(lit, &self.structural).one.log2()).min(MOST_BITS)
    }

    /// As seen; but as built where the node never changed, since random inputs leave much of a real design idle.
    pub fn rarity(&self, lit: Lit) -> f64 {
        if [0.0, 1.0].contains(&self.ones[lit.node()]) {
            self.structural_rarity(lit)
        } else {
            self.simulated_rarity(lit)
        }
    }
}
