//! The constants that a candidate compares words with.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_logic::Lit;

use super::candidates::Candidate;
use super::graph::{Graph, Kind, Role};

/// The host's own comparisons are looked for among this many readers of a bit.
const MOST_READERS: usize = 128;
/// The ANDs that one comparison may be built of.
pub const MOST_OPENED: usize = 256;

/// An AND of bits of buses, however it was grouped.
pub struct Comparison {
    pub node: usize,
    /// In order of word and place; each is true where the comparison holds.
    pub bits: Vec<Lit>,
}

/// The other constants that the host compares the same bits with.
#[derive(Default)]
pub struct Siblings {
    pub count: usize,
    /// The fewest bits in which one differs, or that it lacks.
    pub nearest: usize,
    /// The most bits that one shares.
    pub widest: usize,
}

fn is_conjunction(graph: &Graph, node: usize) -> bool {
    graph.kind(node) == Kind::And && !graph.is_wide(node) && graph.signal(node).role != Role::Order
}

/// A bit of a bus, or of a word that is only wired together from such bits and compared at once.
fn is_compared_bit(graph: &Graph, conjunction: usize, term: Lit) -> bool {
    let is_test_of_two_words = graph.signal_id(term.node()) == graph.signal_id(conjunction);
    !is_test_of_two_words && (graph.is_wide(term.node()) || graph.operands(conjunction).len() >= 4)
}

pub fn comparisons(graph: &Graph, candidate: &Candidate) -> Vec<Comparison> {
    let is_own = |node: usize| is_conjunction(graph, node) && candidate.own.contains(&node);
    let mut inner = HashSet::default();
    let mut found = Vec::new();
    for &node in candidate.nodes.iter().rev().filter(|&&node| is_own(node)) {
        if inner.contains(&node) {
            continue;
        }
        let mut bits = Vec::new();
        let mut pending = vec![node];
        let mut opened = HashSet::default();
        while let Some(conjunction) = pending.pop() {
            for &term in graph.operands(conjunction) {
                if !term.is_inverted() && is_own(term.node()) {
                    inner.insert(term.node());
                    if opened.len() < MOST_OPENED && opened.insert(term.node()) {
                        pending.push(term.node());
                    }
                } else if is_compared_bit(graph, conjunction, term) {
                    bits.push(term);
                }
            }
        }
        bits.sort_by_key(|bit| (graph.signal_id(bit.node()), graph.nodes[bit.node()].offset, *bit));
        bits.dedup();
        if bits.len() >= 2 {
            found.push(Comparison { node, bits });
        }
    }
    found
}

impl Comparison {
    /// Its bits, word by word.
    pub fn words<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = &'a [Lit]> {
        self.bits.chunk_by(|a, b| graph.signal_id(a.node()) == graph.signal_id(b.node()))
    }

    /// How often a 0 stands beside a 1 in the constant.
    pub fn transitions(&self) -> usize {
        self.bits.iter().tuple_windows().filter(|(a, b)| a.is_inverted() != b.is_inverted()).count()
    }

    pub fn ones(&self) -> usize {
        self.bits.iter().filter(|bit| !bit.is_inverted()).count()
    }

    pub fn siblings(&self, graph: &Graph, candidate: &Candidate) -> Siblings {
        let own: HashMap<_, _> = self.bits.iter().map(|&bit| (bit.node(), bit)).collect();
        let probes = self.bits.iter().step_by(self.bits.len().div_ceil(4));
        let readers = probes.flat_map(|bit| graph.readers(bit.node()).take(MOST_READERS)).unique();
        let mut siblings = Siblings { nearest: self.bits.len(), ..Siblings::default() };
        for reader in readers.filter(|&reader| is_conjunction(graph, reader) && !candidate.own.contains(&reader)) {
            let shared = graph.operands(reader).iter().filter_map(|term| Some(own.get(&term.node())? == term));
            let (shared, alike) = shared.fold((0, 0), |(shared, alike), same| (shared + 1, alike + usize::from(same)));
            if shared >= 2 {
                siblings.count += 1;
                siblings.nearest = siblings.nearest.min(self.bits.len() - alike);
                siblings.widest = siblings.widest.max(shared);
            }
        }
        siblings
    }
}
