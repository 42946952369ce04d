//! The logic that serves one node alone. For a trigger, this much survives another encoding of its states, another
//! width of its counter and any merging of its comparisons.

use foldhash::HashSet;
use laocoon_logic::{Adjacency, Dominators};
use serde::{Deserialize, Serialize};

/// A trigger's size, whatever its gates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Outline {
    pub registers: usize,
    /// Those of them that flip on random inputs, as a counter's low bits do.
    pub toggling: usize,
    /// The nets that it reads.
    pub inputs: usize,
    /// The bits of its widest comparison with a constant, if it has one.
    pub compared: usize,
}

/// A state machine of up to so many bits may be re-encoded with one for each state.
const MOST_RECODED: usize = 4;

impl Outline {
    pub fn admits_registers(&self, registers: usize) -> bool {
        let one_hot = if self.registers <= MOST_RECODED { 1 << self.registers } else { 0 };
        match self.registers {
            0 => registers == 0,
            own => 2 * registers >= own && registers <= one_hot.max(2 * own),
        }
    }

    pub fn admits(&self, found: &Self) -> bool {
        // A small state machine flips bits or not by its encoding, and a rare event hides that a counter does.
        let is_other_kind = self.registers > MOST_RECODED && self.toggling == 0 && found.toggling > 1;
        self.admits_registers(found.registers)
            && !is_other_kind
            && 2 * found.inputs + 1 >= self.inputs
            && found.inputs <= 2 * self.inputs + 1
            && 3 * found.compared >= self.compared
    }

    /// How far the other's size is from this one's: 0 if they are equal, and under 1 for each of two counts.
    pub fn distance(&self, found: &Self) -> f64 {
        let apart = |own: usize, other: usize| own.abs_diff(other) as f64 / own.max(other).max(2) as f64;
        let may_be_recoded = self.registers <= MOST_RECODED && found.registers > self.registers;
        let registers = apart(self.registers, found.registers);
        // One input may be a reset, or tied off.
        let inputs = if found.inputs < self.inputs { found.inputs + 1 } else { found.inputs };
        apart(self.inputs, inputs) + if may_be_recoded { registers / 4.0 } else { registers }
    }
}

pub(crate) struct Regions {
    /// For each node, what it is computed from, in this cycle or the last. The last node stands for the outputs.
    sources: Adjacency<u32>,
    tree: Dominators,
}

impl Regions {
    pub fn new(nodes: usize, outputs: &[usize], sources: impl Fn(usize, &mut Vec<u32>)) -> Self {
        let sources = Adjacency::build(nodes + 1, |node, list| {
            if node == nodes { list.extend(outputs.iter().map(|&output| output as u32)) } else { sources(node, list) }
        });
        let tree = Dominators::new(&sources, &sources.reversed(|node| node as usize), nodes);
        Self { sources, tree }
    }

    /// The node, and all whose every path to an output leads through it.
    pub fn of(&self, node: usize) -> &[u32] {
        self.tree.serving(node)
    }

    pub fn serves(&self, node: usize, other: usize) -> bool {
        self.tree.serves(node, other)
    }

    /// The nodes outside the region that it reads, and those in it that read nothing.
    pub fn inputs(&self, node: usize) -> HashSet<usize> {
        let inside: HashSet<_> = self.of(node).iter().map(|&node| node as usize).collect();
        let read = inside.iter().flat_map(|&node| self.sources.iter(node)).filter(|source| !inside.contains(source));
        let own = inside.iter().copied().filter(|&node| self.sources.of(node).is_empty());
        read.chain(own).filter(|&node| node != 0).collect()
    }
}
