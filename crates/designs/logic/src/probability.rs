//! How likely each node is to be 0 and 1: counted where simulation saw enough of both, and worked out elsewhere.

use std::ops::Not;

use crate::node::{Lit, Node};
use crate::simulate::{Activity, Circuit};

/// Sightings of a value that are enough to go by.
const ENOUGH: u64 = 10;

/// The probabilities of 0 and of 1. Both are kept, as one less a tiny probability rounds to one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Probabilities {
    pub zero: f64,
    pub one: f64,
}

impl Probabilities {
    pub const FALSE: Self = Self { zero: 1.0, one: 0.0 };
    pub const TRUE: Self = Self { zero: 0.0, one: 1.0 };
    pub const EVEN: Self = Self { zero: 0.5, one: 0.5 };

    #[inline]
    pub fn of(self, value: bool) -> f64 {
        if value { self.one } else { self.zero }
    }

    #[inline]
    pub fn inverted_if(self, invert: bool) -> Self {
        if invert { !self } else { self }
    }

    /// Of independent signals.
    #[inline]
    pub fn and(self, other: Self) -> Self {
        Self { zero: self.zero + self.one * other.zero, one: self.one * other.one }
    }

    /// Of independent signals.
    #[inline]
    pub fn xor(self, other: Self) -> Self {
        Self { zero: self.zero * other.zero + self.one * other.one, one: self.zero * other.one + self.one * other.zero }
    }

    /// Scaled to add up to one.
    #[inline]
    pub fn normalised(self) -> Self {
        let total = self.zero + self.one;
        Self { zero: self.zero / total, one: self.one / total }
    }

    /// Looks a literal up in a table that has an entry for each node.
    #[inline]
    pub fn of_lit(lit: Lit, table: &[Self]) -> Self {
        table[lit.node()].inverted_if(lit.is_inverted())
    }

    /// Takes the node's operands to be independent; `None` for a leaf.
    #[inline]
    pub fn of_node(node: Node, table: &[Self]) -> Option<Self> {
        match node {
            Node::Leaf => None,
            Node::And(a, b) => Some(Self::of_lit(a, table).and(Self::of_lit(b, table))),
            Node::Xor(a, b) => Some(Self::of_lit(a, table).xor(Self::of_lit(b, table))),
        }
    }
}

impl Not for Probabilities {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self { zero: self.one, one: self.zero }
    }
}

/// Those of every node of a circuit.
pub struct SignalProbabilities {
    by_node: Vec<Probabilities>,
    is_measured: Vec<bool>,
}

impl SignalProbabilities {
    pub fn new(circuit: &Circuit, activity: &Activity) -> Self {
        let logic = circuit.logic();
        let samples = activity.samples() as f64;
        let controls = circuit.controls();
        let fixed = controls.held().map(|(input, _)| input).chain(controls.clocks.iter().map(|clock| clock.input));
        let fixed: Vec<_> = fixed.map(|input| logic.input(input).node()).chain([0]).collect();
        let mut this = Self { by_node: Vec::with_capacity(logic.nodes().len()), is_measured: Vec::new() };
        for (index, &node) in logic.nodes().iter().enumerate() {
            let rare = Lit::of(index).inverted_if(activity.ones(Lit::of(index)) >= activity.ones(!Lit::of(index)));
            let is_measured = activity.ones(rare) >= ENOUGH;
            let seen = activity.ones(rare) as f64;
            let expected = match Probabilities::of_node(node, &this.by_node) {
                _ if is_measured => seen,
                // What was not seen cannot be as common as independence may suggest.
                Some(derived) => (derived.of(!rare.is_inverted()) * samples).clamp(seen / 2.0, seen + 1.0),
                None if fixed.contains(&index) => 0.0,
                None => seen + 0.5,
            };
            let of_rare = Probabilities { zero: 1.0 - expected / samples, one: expected / samples };
            this.by_node.push(of_rare.inverted_if(rare.is_inverted()));
            this.is_measured.push(is_measured);
        }
        this
    }

    pub fn of(&self, lit: Lit) -> Probabilities {
        Probabilities::of_lit(lit, &self.by_node)
    }

    /// The probability that the literal is true, if that was counted.
    pub fn measured(&self, lit: Lit) -> Option<f64> {
        if self.is_measured[lit.node()] { Some(self.of(lit).one) } else { None }
    }
}
