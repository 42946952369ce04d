//! In a netlist, an item is the functions of the stored bits and outputs that its gates drive.
//!
//! Synthesis keeps those functions, whatever it does to the gates. One that is too large to put in canonical form is
//! known by its gates instead, which holds through renaming but not through synthesis.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_logic::{Lit, Logic, Node};
use laocoon_netlist::{Direction, GateId};

use super::diagram::Diagrams;
use super::digest;
use crate::design::Design;

/// The nodes that these depend on within a cycle, in the order of a depth-first search.
fn cone(logic: &Logic, roots: impl IntoIterator<Item = Lit>) -> Vec<usize> {
    let mut pending = roots.into_iter().map(Lit::node).collect_vec();
    let mut seen = HashSet::default();
    let mut order = Vec::new();
    while let Some(node) = pending.pop() {
        if node != 0 && seen.insert(node) {
            order.push(node);
            pending.extend(logic.nodes()[node].operands().into_iter().flatten().map(Lit::node));
        }
    }
    order
}

/// What tells inputs and stored bits apart, names aside: an input's place in its port, and what a stored bit reads.
fn leaf_labels(design: &Design, leaves: &[usize]) -> HashMap<usize, u64> {
    /// The stored bits whose logic is looked at. It bounds the work on an item in the midst of a large design.
    const MOST_REFINED: usize = 512;
    const ROUNDS: usize = 32;

    let logic = design.circuit.logic();
    let ports = design.netlist.ports().iter().filter(|port| port.direction != Direction::Output);
    let inputs =
        ports.flat_map(|port| (0..port.nets.len()).map(|offset| digest([port.nets.len() as u64, offset as u64])));
    let inputs = inputs.collect_vec();
    let plain = |leaf: usize| logic.as_input(Lit::of(leaf)).and_then(|input| inputs.get(input)).copied().unwrap_or(0);
    let mut labels: HashMap<_, _> = leaves.iter().map(|&leaf| (leaf, plain(leaf))).collect();
    let stored = leaves.iter().filter_map(|&leaf| Some((leaf, logic.as_storage(Lit::of(leaf))?))).collect_vec();
    if stored.len() > MOST_REFINED {
        return labels;
    }
    let support = |(leaf, bit): (usize, usize)| {
        let read = cone(logic, [logic.storage()[bit].next]).into_iter();
        (leaf, read.filter(|&node| logic.nodes()[node] == Node::Leaf).collect_vec())
    };
    let supports = stored.into_iter().map(support).collect_vec();
    let mut distinct = 0;
    // Each round tells one more stage of a shift register from the others.
    for _ in 0..ROUNDS {
        let label = |&leaf: &usize| labels.get(&leaf).copied().unwrap_or_else(|| plain(leaf));
        let refined = supports.iter().map(|(leaf, read)| (*leaf, digest(read.iter().map(label).sorted_unstable())));
        let refined = refined.collect_vec();
        labels.extend(refined);
        let now = labels.values().unique().count();
        if now <= std::mem::replace(&mut distinct, now) {
            break;
        }
    }
    labels
}

/// For each node, a digest of the gates behind it.
fn structures(logic: &Logic, nodes: &[usize], leaves: &HashMap<usize, u64>) -> HashMap<usize, u64> {
    let mut labels = leaves.clone();
    labels.insert(0, 0);
    for &node in nodes.iter().sorted_unstable() {
        if let Some(operands) = logic.nodes()[node].operands() {
            let read = operands.map(|lit| labels[&lit.node()] ^ u64::from(lit.is_inverted()));
            let is_xor = matches!(logic.nodes()[node], Node::Xor(..));
            labels.insert(node, digest(read.into_iter().sorted_unstable().chain([u64::from(is_xor)])));
        }
    }
    labels
}

/// One for each stored bit or output that the gates hold or drive.
pub fn labels(design: &Design, gates: &[GateId]) -> Vec<u64> {
    let logic = design.circuit.logic();
    // A buffer's output is the host's own signal.
    let made_by = |&gate: &GateId| design.driven_by(gate).filter(move |&net| design.originates(gate, net));
    let own = gates.iter().flat_map(made_by).map(|net| logic.net(net)).collect_vec();
    let is_driven = logic.reach(own.iter().copied());
    let own: HashSet<_> = own.into_iter().map(Lit::node).collect();

    let mut ends = Vec::new();
    for element in logic.elements() {
        if own.contains(&element.value.node()) || element.pins.iter().any(|pin| is_driven[pin.node()]) {
            ends.push((u64::from(element.is_flip_flop), element.pins.to_vec()));
        }
    }
    for port in design.netlist.ports().iter().filter(|port| port.direction != Direction::Input) {
        let bits = port.nets.iter().map(|&net| logic.net(net)).enumerate().filter(|(_, lit)| is_driven[lit.node()]);
        ends.extend(bits.map(|(offset, lit)| (digest([port.nets.len() as u64, offset as u64]), vec![lit])));
    }
    if ends.is_empty() {
        ends.extend(own.iter().sorted_unstable().map(|&node| (0, vec![Lit::of(node)])));
    }

    let nodes = cone(logic, ends.iter().flat_map(|(_, pins)| pins).copied());
    let leaves = nodes.iter().copied().filter(|&node| logic.nodes()[node] == Node::Leaf).collect_vec();
    let leaf_labels = leaf_labels(design, &leaves);
    let label_by = |of: &dyn Fn(Lit) -> u64| {
        ends.iter().map(|(place, pins)| digest([*place].into_iter().chain(pins.iter().copied().map(of)))).collect()
    };
    match Diagrams::of(logic, &nodes, leaves.iter().map(|leaf| (*leaf, leaf_labels[leaf]))) {
        Some(diagrams) => label_by(&|lit| diagrams.signature(lit)),
        None => {
            let structures = structures(logic, &nodes, &leaf_labels);
            label_by(&|lit| structures[&lit.node()] ^ u64::from(lit.is_inverted()))
        }
    }
}
