//! The logic just before two nodes. If they are equal whatever enters it, they are equal.

use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};
use laocoon_logic::{Graph, Lit, Node};

use crate::sat::{Outcome, Sat, Work};

/// A window with more inputs than this has too long a truth table.
const MOST_INPUTS: usize = 10;
const NODES_FOR_A_TABLE: usize = 48;
const NODES_FOR_THE_SOLVER: usize = 300;
const CONFLICTS: u64 = 200;
/// The first six columns of a truth table.
const COLUMNS: [u64; 6] = [
    0xaaaa_aaaa_aaaa_aaaa,
    0xcccc_cccc_cccc_cccc,
    0xf0f0_f0f0_f0f0_f0f0,
    0xff00_ff00_ff00_ff00,
    0xffff_0000_ffff_0000,
    0xffff_ffff_0000_0000,
];

/// `levels` has each node's distance from the leaves.
pub(crate) fn equal_by_table(nodes: &[Node], levels: &[u32], pair: [Lit; 2], work: &mut Work) -> bool {
    let inside = grow(nodes, levels, pair, NODES_FOR_A_TABLE, MOST_INPUTS);
    let (window, differ) = extract(nodes, &inside, pair);
    let inputs: Vec<_> = (1..window.nodes().len()).filter(|&index| window.nodes()[index] == Node::Leaf).collect();
    let mut words = vec![0; window.nodes().len()];
    work.spend(2 * NODES_FOR_A_TABLE);
    (0..1u64 << inputs.len().saturating_sub(COLUMNS.len())).all(|upper| {
        for (place, &input) in inputs.iter().enumerate() {
            words[input] = match place.checked_sub(COLUMNS.len()) {
                None => COLUMNS[place],
                Some(bit) => (upper >> bit & 1).wrapping_neg(),
            };
        }
        Graph::simulate(window.nodes(), &mut words);
        Graph::word(&words, differ) == 0
    })
}

pub(crate) fn equal_by_solver(nodes: &[Node], levels: &[u32], pair: [Lit; 2], work: &mut Work) -> bool {
    let inside = grow(nodes, levels, pair, NODES_FOR_THE_SOLVER, usize::MAX);
    let (window, differ) = extract(nodes, &inside, pair);
    Sat::new().solve(&window, &[differ], CONFLICTS, work) == Outcome::Impossible
}

/// The most nodes, from the deepest down, that have few enough inputs.
fn grow(nodes: &[Node], levels: &[u32], pair: [Lit; 2], most_nodes: usize, most_inputs: usize) -> Vec<usize> {
    let mut seen = HashSet::from_iter([0]);
    let mut inputs: BinaryHeap<_> =
        pair.iter().map(|lit| lit.node()).filter(|&node| seen.insert(node)).map(|node| (levels[node], node)).collect();
    let mut inside = Vec::new();
    let mut fitting = 0;
    while inside.len() < most_nodes
        && let Some((_, node)) = inputs.pop()
        && let Some(operands) = nodes[node].operands()
    {
        inside.push(node);
        let new = operands.into_iter().map(Lit::node).filter(|&operand| seen.insert(operand));
        inputs.extend(new.map(|operand| (levels[operand], operand)));
        if inputs.len() <= most_inputs {
            fitting = inside.len();
        }
    }
    inside.truncate(fitting);
    inside
}

/// Those nodes as a graph of their own, and whether the pair differ in it.
fn extract(nodes: &[Node], inside: &[usize], pair: [Lit; 2]) -> (Graph, Lit) {
    let mut window = Graph::default();
    let mut images = HashMap::from_iter([(0, Lit::FALSE)]);
    for &node in inside.iter().rev() {
        for operand in nodes[node].operands().into_iter().flatten() {
            images.entry(operand.node()).or_insert_with(|| window.leaf());
        }
        let copy = window.copy(nodes[node], |lit| images[&lit.node()].inverted_if(lit.is_inverted()));
        images.extend(copy.map(|copy| (node, copy)));
    }
    let [a, b] =
        pair.map(|lit| images.entry(lit.node()).or_insert_with(|| window.leaf()).inverted_if(lit.is_inverted()));
    let differ = window.xor(a, b);
    (window, differ)
}
