//! A design bit by bit, with each bit tied to the word that it belongs to.
//!
//! However a choice or a comparison was written, it comes out in one form: a comparison with a constant is one wide
//! AND, and a choice of a constant is an AND too.

mod builder;
mod from_gates;
mod from_words;

use laocoon_logic::{Adjacency, Lit, splat};

pub use builder::Builder;
pub use from_gates::{Lifted, lift};
pub use from_words::{Lowered, lower};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Node 0.
    Constant,
    Input,
    /// Its operands are its next value and its clock. A loop of gates is cut by one too.
    Register,
    /// A whole memory, whose operands are all that writes it.
    Memory,
    /// Of any number of operands.
    And,
    Xor,
    /// `[select, low, high]`
    Mux,
    /// A word-level operator that is not taken apart, such as a multiplier or a memory's read port.
    Operator,
    /// An operator whose contents are unknown, so that what it reads counts as observed.
    Box,
    /// One bit of an operator's output.
    Result,
    Output,
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub kind: Kind,
    /// Its place in [`Graph::signals`].
    pub signal: u32,
    /// Its place in that word.
    pub offset: u32,
}

/// What made a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Input,
    Output,
    Register,
    /// Flip-flops of a netlist that count.
    Counter,
    Latch,
    Memory,
    /// A bitwise operator, a reduction or a test for equality.
    Logic,
    /// A choice among this many values.
    Choice(usize),
    Sum,
    /// A comparison of the order of two words.
    Order,
    Operator,
    Box,
    /// A loop of gates.
    Loop,
}

/// A word: a port, a memory or the output of a cell.
#[derive(Clone, Copy, Debug)]
pub struct Signal {
    pub role: Role,
    pub width: usize,
    /// Whether wires lead from it to an output, even if constants block the way.
    pub is_wired_to_output: bool,
}

/// But for registers and memories, every node comes after its operands.
pub struct Graph {
    pub nodes: Vec<Node>,
    pub signals: Vec<Signal>,
    operands: Adjacency<Lit>,
    readers: Adjacency<u32>,
    /// The nodes of each signal.
    members: Adjacency<u32>,
    /// Registers with a value at power-up.
    pub initial: Vec<(usize, bool)>,
    /// The nodes that stand for a whole one-bit signal, and not for a step towards one.
    pub conditions: Vec<usize>,
    /// Whether its words are a guess from gates.
    pub is_recovered: bool,
}

fn members(nodes: &[Node], signals: usize) -> Adjacency<u32> {
    Adjacency::from_pairs(signals, || (0..).zip(nodes).skip(1).map(|(index, node)| (node.signal as usize, index)))
}

impl Graph {
    /// Moves each node to another signal and offset.
    pub fn regroup(&mut self, signals: Vec<Signal>, places: &[(u32, u32)], conditions: Vec<usize>) {
        for (node, &(signal, offset)) in self.nodes.iter_mut().zip(places) {
            *node = Node { signal, offset, ..*node };
        }
        self.members = members(&self.nodes, signals.len());
        self.signals = signals;
        self.conditions = conditions;
        self.is_recovered = true;
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub fn kind(&self, node: usize) -> Kind {
        self.nodes[node].kind
    }

    #[inline]
    pub fn operands(&self, node: usize) -> &[Lit] {
        self.operands.of(node)
    }

    #[inline]
    pub fn readers(&self, node: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.readers.iter(node)
    }

    #[inline]
    pub fn signal_id(&self, node: usize) -> usize {
        self.nodes[node].signal as usize
    }

    #[inline]
    pub fn signal(&self, node: usize) -> &Signal {
        &self.signals[self.signal_id(node)]
    }

    pub fn members(&self, signal: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.members.iter(signal)
    }

    /// Whether the node is a bit of a bus.
    #[inline]
    pub fn is_wide(&self, node: usize) -> bool {
        self.signal(node).width > 1
    }

    /// Whether it passes values on within a cycle.
    #[inline]
    pub fn is_combinational(&self, node: usize) -> bool {
        matches!(self.kind(node), Kind::And | Kind::Xor | Kind::Mux | Kind::Operator | Kind::Result)
    }

    pub fn next(&self, register: usize) -> Lit {
        self.operands(register)[0]
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = usize> + Clone {
        (0..self.len()).filter(move |&node| self.kind(node) == kind)
    }

    /// A gate's value in 64 cases at once.
    #[inline(always)]
    pub fn in_lanes(&self, node: usize, value_of: impl Fn(usize) -> u64) -> u64 {
        let value = |lit: &Lit| value_of(lit.node()) ^ splat(lit.is_inverted());
        match (self.kind(node), self.operands(node)) {
            (Kind::Xor, [a, b]) => value(a) ^ value(b),
            (Kind::Mux, [select, low, high]) => value(select) & value(high) | !value(select) & value(low),
            (_, terms) => terms.iter().fold(u64::MAX, |all, term| all & value(term)),
        }
    }

    /// The node's value where its operands settle it.
    #[inline]
    pub fn settled(&self, node: usize, value_of: impl Fn(usize) -> Option<bool>) -> Option<bool> {
        let value = |lit: &Lit| value_of(lit.node()).map(|value| value != lit.is_inverted());
        let operands = self.operands(node);
        match self.kind(node) {
            Kind::Constant => Some(false),
            Kind::And => {
                let mut all = Some(true);
                for operand in operands {
                    match value(operand) {
                        Some(false) => return Some(false),
                        Some(true) => {}
                        None => all = None,
                    }
                }
                all
            }
            Kind::Xor => Some(value(&operands[0])? != value(&operands[1])?),
            Kind::Mux => match value(&operands[0]) {
                Some(select) => value(&operands[1 + usize::from(select)]),
                None => value(&operands[1]).filter(|&low| value(&operands[2]) == Some(low)),
            },
            Kind::Register | Kind::Output => value(&operands[0]),
            Kind::Input | Kind::Memory | Kind::Operator | Kind::Box | Kind::Result => None,
        }
    }
}
