//! Small sets of nodes that settle another, and its function of them.

use foldhash::HashMap;
use laocoon_core::stop;
use laocoon_logic::{Adjacency, Node};

use crate::network::Network;

/// A sorted set of at most [`Self::CAPACITY`] nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Cut {
    length: u8,
    nodes: [u32; Self::CAPACITY],
}

impl Cut {
    pub const CAPACITY: usize = 6;

    pub fn of(node: usize) -> Self {
        let mut nodes = [0; Self::CAPACITY];
        nodes[0] = node as u32;
        Self { length: 1, nodes }
    }

    #[inline]
    pub fn nodes(&self) -> &[u32] {
        &self.nodes[..self.len()]
    }

    #[inline]
    pub fn len(&self) -> usize {
        usize::from(self.length)
    }

    /// `None` if it would have more than `most` nodes.
    #[inline]
    pub fn union(&self, other: &Self, most: usize) -> Option<Self> {
        let mut union = Self::default();
        let mut mine = 0;
        let mut theirs = 0;
        while mine < self.len() || theirs < other.len() {
            if union.len() == most {
                return None;
            }
            let a = if mine < self.len() { self.nodes[mine] } else { u32::MAX };
            let b = if theirs < other.len() { other.nodes[theirs] } else { u32::MAX };
            union.nodes[union.len()] = a.min(b);
            union.length += 1;
            mine += usize::from(a <= b);
            theirs += usize::from(b <= a);
        }
        Some(union)
    }

    #[inline]
    pub fn is_within(&self, other: &Self) -> bool {
        self.len() <= other.len() && self.nodes().iter().all(|node| other.nodes().contains(node))
    }
}

/// Keeps the smallest so many, and none that holds another.
pub(crate) fn keep_smallest<T: Copy>(items: &mut Vec<T>, most: usize, cut: impl Fn(&T) -> &Cut) {
    items.sort_unstable_by(|a, b| cut(a).cmp(cut(b)));
    let mut kept = 0;
    for index in 0..items.len() {
        if kept < most && !items[..kept].iter().any(|smaller| cut(smaller).is_within(cut(&items[index]))) {
            items[kept] = items[index];
            kept += 1;
        }
    }
    items.truncate(kept);
}

/// A function of up to five nodes, as a truth table that repeats itself to fill 32 bits and starts with a 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Function {
    inputs: u8,
    table: u32,
}

impl Function {
    pub const MOST_INPUTS: usize = 5;

    pub fn new(inputs: usize, value: impl Fn(usize) -> bool) -> Self {
        let table = (0..32).map(|case| u32::from(value(case % (1 << inputs))) << case).sum();
        Self::of_table(inputs, table)
    }

    fn of_table(inputs: usize, table: u32) -> Self {
        Self { inputs: inputs as u8, table: if table & 1 == 1 { !table } else { table } }
    }
}

/// The truth tables of the inputs themselves.
const INPUTS: [u32; Function::MOST_INPUTS] = [0xaaaa_aaaa, 0xcccc_cccc, 0xf0f0_f0f0, 0xff00_ff00, 0xffff_0000];
const MOST_CUTS: usize = 30;
/// Cuts up to this size are kept for every node.
const KEPT_SIZE: usize = 3;

/// A table over `from`, as one over `to`, which holds it.
fn widened(mut table: u32, from: &Cut, to: &Cut) -> u32 {
    let mut target = to.len();
    for (place, node) in from.nodes().iter().enumerate().rev() {
        target -= 1;
        while to.nodes[target] != *node {
            target -= 1;
        }
        if target != place {
            let shift = (1 << target) - (1 << place);
            let moved = INPUTS[place] & !INPUTS[target];
            table = table & !(moved | moved << shift) | (table & moved) << shift | (table >> shift) & moved;
        }
    }
    table
}

pub(crate) struct Cuts {
    /// Each node's smallest cuts, itself among them.
    pub small: Adjacency<Cut>,
    /// The nodes that compute each function that was asked for, with their inputs.
    pub places: HashMap<Function, Vec<(u32, Cut)>>,
}

impl Cuts {
    pub fn enumerate(network: &Network, is_wanted: impl Fn(Function) -> bool) -> Self {
        let mut places = HashMap::<_, Vec<_>>::default();
        let mut cuts: Vec<Vec<(Cut, u32)>> = vec![Vec::new(); network.nodes.len()];
        let mut merged = Vec::new();
        let small = Adjacency::build(network.nodes.len(), |index, small| {
            stop::check();
            let node = network.nodes[index];
            let mut own = Vec::new();
            if let Some([a, b]) = node.operands() {
                merged.clear();
                for (first, (one, _)) in cuts[a.node()].iter().enumerate() {
                    for (second, (other, _)) in cuts[b.node()].iter().enumerate() {
                        merged.extend(one.union(other, Function::MOST_INPUTS).map(|cut| (cut, [first, second])));
                    }
                }
                keep_smallest(&mut merged, MOST_CUTS, |(cut, _)| cut);
                for &(cut, [first, second]) in &merged {
                    let [x, y] = [(a, first), (b, second)].map(|(lit, place)| {
                        let (from, table) = &cuts[lit.node()][place];
                        widened(if lit.is_inverted() { !table } else { *table }, from, &cut)
                    });
                    let table = if matches!(node, Node::Xor(..)) { x ^ y } else { x & y };
                    let function = Function::of_table(cut.len(), table);
                    if is_wanted(function) {
                        places.entry(function).or_default().push((index as u32, cut));
                    }
                    own.push((cut, table));
                }
                for operand in [a.node(), b.node()] {
                    if network.readers.of(operand).last() == Some(&(index as u32)) {
                        cuts[operand] = Vec::new();
                    }
                }
            }
            own.push((Cut::of(index), INPUTS[0]));
            small.extend(own.iter().map(|&(cut, _)| cut).filter(|cut| cut.len() <= KEPT_SIZE));
            cuts[index] = own;
        });
        Self { small, places }
    }
}
