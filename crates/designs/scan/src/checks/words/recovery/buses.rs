//! Which gates carry data, and which of those carry the same word.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use itertools::Itertools;
use laocoon_logic::Lit;

use super::super::graph::{Graph, Kind};
use super::registers::Group;

/// A one-bit signal with this many readers steers a bus.
const STEERING_READERS: usize = 4;
/// An AND of this many bits of one word compares it.
const COMPARED_BITS: usize = 3;
/// So does one of this many bits of any words, unless it sums the products of a wide multiplexer.
const GATHERED_BITS: usize = 8;
/// Data is followed through this many registers that have no enable.
const ROUNDS: usize = 4;

/// Bits of one word come from the same words, under the same conditions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    /// A Bloom filter of the ports and registers.
    sources: u128,
    steering: u64,
}

impl Label {
    fn of_source(identity: impl std::hash::Hash) -> Self {
        let hash = FixedState::default().hash_one(identity);
        Self { sources: 1 << (hash % 128) | 1 << ((hash >> 8) % 128), steering: hash }
    }
}

fn of_gate(graph: &Graph, labels: &[Option<Label>], node: usize) -> Option<Label> {
    let operands = graph.operands(node).iter().map(|lit| lit.node()).collect_vec();
    let (data, select) =
        if graph.kind(node) == Kind::Mux { (&operands[1..], &operands[..1]) } else { (&operands[..], &[][..]) };
    let words = data.iter().filter_map(|&operand| labels[operand]).collect_vec();
    let conditions = data.iter().filter(|&&operand| labels[operand].is_none()).chain(select);
    let steering = conditions.clone().filter(|&&operand| graph.readers(operand).len() >= STEERING_READERS);
    if words.is_empty() {
        return None;
    }
    if graph.kind(node) == Kind::And {
        let of_one_word = words.iter().counts().into_values().max().unwrap_or(0);
        let are_stored = data.iter().all(|&operand| labels[operand].is_none() || !graph.is_combinational(operand));
        let is_product = |term: &Lit| term.is_inverted() && graph.kind(term.node()) == Kind::And;
        let gathers = words.len() >= GATHERED_BITS && !graph.operands(node).iter().all(is_product);
        let compares =
            gathers || of_one_word >= COMPARED_BITS || are_stored && (of_one_word >= 2 || words.len() >= COMPARED_BITS);
        let is_unsteered_condition = words.len() == 1 && steering.clone().next().is_none();
        if compares || is_unsteered_condition {
            return None;
        }
    }
    let sources = words.iter().fold(0, |sources, word| sources | word.sources);
    let own = steering.map(|operand| FixedState::default().hash_one(operand)).fold(0, u64::wrapping_add);
    Some(Label { sources, steering: own })
}

/// For each node that carries data, its word.
pub fn labels(graph: &Graph, groups: &[Group]) -> Vec<Option<Label>> {
    let mut labels = vec![None; graph.len()];
    for input in graph.of_kind(Kind::Input).filter(|&input| graph.is_wide(input)) {
        labels[input] = Some(Label::of_source((0, graph.signal_id(input))));
    }
    for (index, group) in groups.iter().enumerate() {
        for &bit in &group.bits {
            labels[bit] = Some(Label::of_source((1, index)));
        }
    }
    for round in 0..=ROUNDS {
        for node in (0..graph.len()).filter(|&node| graph.is_combinational(node)) {
            labels[node] = of_gate(graph, &labels, node);
        }
        let unlabelled = graph.of_kind(Kind::Register).filter(|&register| labels[register].is_none());
        let fed = unlabelled.filter_map(|register| Some((labels[graph.next(register).node()]?, register)));
        let words = fed.into_group_map().into_iter().filter(|(_, bits)| bits.len() >= COMPARED_BITS).collect_vec();
        if words.is_empty() || round == ROUNDS {
            break;
        }
        for (source, bits) in words {
            for bit in bits {
                labels[bit] = Some(Label::of_source(source));
            }
        }
    }
    labels
}
