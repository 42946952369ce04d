//! Flip-flops that belong together.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_logic::{Adjacency, Lit};

use super::super::graph::{Graph, Kind, Role};
use super::super::loops::SelfLoops;

/// Fewer flip-flops than this are left as flags.
const LEAST_BITS: usize = 4;
/// ANDs that are opened in search of the conditions under which a bit changes.
const SEARCHED_ANDS: usize = 96;
/// A counter's bit waits for this share of the conditions that the bit below it waits for.
const INHERITED_SHARE: f64 = 0.6;
/// A flip-flop that waits for this many more conditions than its neighbours do is a flag among them.
const ODD_CONDITIONS: usize = 8;

pub struct Group {
    pub role: Role,
    /// A counter's, from the least significant.
    pub bits: Vec<usize>,
}

/// Whether a register's next value can be the inverse of its own.
fn toggles(graph: &Graph, loops: &SelfLoops, register: usize) -> bool {
    // Whether a node can follow the register, and whether it can follow its inverse.
    let senses = |node: usize, senses_of: &dyn Fn(usize) -> [bool; 2]| {
        let mut senses = [false; 2];
        for (place, operand) in graph.operands(node).iter().enumerate() {
            let [same, inverse] = senses_of(operand.node());
            let is_binate = graph.kind(node) == Kind::Xor || graph.kind(node) == Kind::Mux && place == 0;
            senses[usize::from(operand.is_inverted())] |= same || is_binate && inverse;
            senses[usize::from(!operand.is_inverted())] |= inverse || is_binate && same;
        }
        senses
    };
    let next = loops.next_node(graph, register, [true, false], |_| [false; 2], senses);
    next[usize::from(!graph.next(register).is_inverted())]
}

/// What joins a register's loop from the side, with ANDs opened.
fn side_conditions(graph: &Graph, loops: &SelfLoops, register: usize) -> HashSet<usize> {
    let path = loops.path(register);
    let is_side = |node: &usize| *node != register && path.binary_search(&(*node as u32)).is_err();
    let operands = path.iter().flat_map(|&node| graph.operands(node as usize));
    let mut pending = operands.map(|lit| lit.node()).filter(is_side).collect_vec();
    let mut seen = HashSet::default();
    let mut conditions = HashSet::default();
    while let Some(node) = pending.pop() {
        if graph.kind(node) != Kind::And || seen.len() >= SEARCHED_ANDS {
            conditions.insert(node);
        } else if seen.insert(node) {
            for term in graph.operands(node) {
                if term.is_inverted() { _ = conditions.insert(term.node()) } else { pending.push(term.node()) }
            }
        }
    }
    conditions
}

fn counters(graph: &Graph, loops: &SelfLoops) -> Vec<Vec<usize>> {
    let toggling = graph.of_kind(Kind::Register).filter(|&register| toggles(graph, loops, register)).collect_vec();
    let conditions = toggling.iter().map(|&register| side_conditions(graph, loops, register)).collect_vec();
    let lower_bits = |bit: usize| {
        let awaited = conditions[bit].iter().filter_map(|node| toggling.binary_search(node).ok());
        let inherits = |&lower: &usize| {
            let inherited =
                conditions[lower].iter().filter(|node| conditions[bit].contains(node) || **node == toggling[bit]);
            inherited.count() as f64 >= INHERITED_SHARE * conditions[lower].len() as f64
        };
        let lower = awaited.filter(inherits).collect_vec();
        let is_next_to = |&lower: &usize| conditions[bit].len() < conditions[lower].len() + ODD_CONDITIONS;
        if lower.iter().any(is_next_to) { lower } else { Vec::new() }
    };
    let below = (0..toggling.len()).map(lower_bits).collect_vec();
    let links = || below.iter().enumerate().flat_map(|(bit, lower)| lower.iter().map(move |&lower| (bit, lower)));
    let both_ways = || links().flat_map(|(bit, lower)| [(bit, lower as u32), (lower, bit as u32)]);
    let links = Adjacency::from_pairs(toggling.len(), both_ways);
    let chains = links.cycles(&links).into_iter().filter(|chain| chain.len() >= LEAST_BITS);
    let in_order = |chain: Vec<u32>| {
        let bits = chain.into_iter().map(|bit| bit as usize).sorted_by_key(|&bit| (below[bit].len(), bit));
        bits.map(|bit| toggling[bit]).collect()
    };
    chains.map(in_order).collect()
}

/// The clock, and the conditions under which a register keeps its value.
fn enable(graph: &Graph, loops: &SelfLoops, register: usize) -> Option<Vec<Lit>> {
    let first = *loops.path(register).first()? as usize;
    let operands = graph.operands(first);
    let conditions = if graph.kind(first) == Kind::Mux { &operands[..1] } else { operands };
    let conditions = conditions.iter().copied().filter(|lit| lit.node() != register);
    Some(conditions.chain([graph.operands(register)[1]]).collect())
}

/// The terms of the widest AND that a flip-flop's loop reads, within a few gates.
fn widest_condition(graph: &Graph, loops: &SelfLoops, register: usize) -> usize {
    let ands =
        |node: usize| graph.operands(node).iter().map(|lit| lit.node()).filter(|&term| graph.kind(term) == Kind::And);
    let sides = loops.path(register).iter().flat_map(|&node| ands(node as usize));
    sides.flat_map(|side| ands(side).chain([side])).map(|and| graph.operands(and).len()).max().unwrap_or(0)
}

fn without_flags(graph: &Graph, loops: &SelfLoops, bits: Vec<usize>) -> Vec<usize> {
    let widths = bits.iter().map(|&bit| widest_condition(graph, loops, bit)).collect_vec();
    let usual = widths.iter().sorted().nth(widths.len() / 2).copied().unwrap_or(0);
    bits.into_iter().zip(widths).filter(|&(_, width)| width < usual + ODD_CONDITIONS).map(|(bit, _)| bit).collect()
}

pub fn groups(graph: &Graph, loops: &SelfLoops) -> Vec<Group> {
    let counters = counters(graph, loops);
    let counted: HashSet<_> = counters.iter().flatten().copied().collect();
    let mut by_enable = HashMap::<_, Vec<usize>>::default();
    for register in graph.of_kind(Kind::Register).filter(|register| !counted.contains(register)) {
        if let Some(enable) = enable(graph, loops, register) {
            by_enable.entry(enable).or_default().push(register);
        }
    }
    let enabled = by_enable
        .into_values()
        .map(|bits| without_flags(graph, loops, bits))
        .filter(|bits| bits.len() >= LEAST_BITS)
        .sorted();
    let counters = counters.into_iter().map(|bits| Group { role: Role::Counter, bits });
    counters.chain(enabled.map(|bits| Group { role: Role::Register, bits })).collect()
}
