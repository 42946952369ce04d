//! A number for each Boolean function that does not depend on the gates that compute it.
//!
//! It is the function's multilinear polynomial at one point of a prime field (Blum, Chandra and Wegman, 1980), read off
//! a binary decision diagram. Unlike the diagram, it does not depend on the order of the variables.

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_logic::{Lit, Logic, Node};

const PRIME: u64 = (1 << 61) - 1;
/// The recursion is as deep as there are variables.
const MOST_VARIABLES: usize = 1024;
const MOST_STEPS: usize = 200_000;

/// A [`Lit`] of a diagram is one of these, or its inverse. The first is the constant 0.
#[derive(Clone, Copy)]
struct Decision {
    variable: usize,
    /// The low one is never inverted.
    arms: [Lit; 2],
    signature: u64,
}

pub struct Diagrams {
    /// Each variable's value.
    point: Vec<u64>,
    decisions: Vec<Decision>,
    unique: HashMap<(usize, [Lit; 2]), Lit>,
    computed: HashMap<(bool, [Lit; 2]), Lit>,
    /// The diagram of each node of the logic.
    functions: HashMap<usize, Lit>,
}

fn product(a: u64, b: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(PRIME)) as u64
}

fn complement(value: u64) -> u64 {
    (1 + PRIME - value) % PRIME
}

impl Diagrams {
    /// Of `nodes`, which hold all that they read. Each leaf comes with its label. `None` if they grow too large.
    pub fn of(logic: &Logic, nodes: &[usize], leaves: impl ExactSizeIterator<Item = (usize, u64)>) -> Option<Self> {
        if leaves.len() > MOST_VARIABLES {
            return None;
        }
        let mut diagrams = Self {
            point: Vec::new(),
            decisions: vec![Decision { variable: usize::MAX, arms: [Lit::FALSE; 2], signature: 0 }],
            unique: HashMap::default(),
            computed: HashMap::default(),
            functions: [(0, Lit::FALSE)].into_iter().collect(),
        };
        for (variable, (leaf, label)) in leaves.enumerate() {
            diagrams.point.push(super::digest([label]) % PRIME);
            let function = diagrams.decision(variable, [Lit::FALSE, Lit::TRUE]);
            diagrams.functions.insert(leaf, function);
        }
        for &node in nodes.iter().sorted_unstable() {
            if let Some(operands) = logic.nodes()[node].operands() {
                let is_xor = matches!(logic.nodes()[node], Node::Xor(..));
                let function = diagrams.apply(is_xor, operands.map(|lit| diagrams.function(lit)))?;
                diagrams.functions.insert(node, function);
            }
        }
        Some(diagrams)
    }

    /// Of a literal of the logic.
    pub fn signature(&self, lit: Lit) -> u64 {
        self.value(self.function(lit))
    }

    fn function(&self, lit: Lit) -> Lit {
        self.functions[&lit.node()].inverted_if(lit.is_inverted())
    }

    fn value(&self, function: Lit) -> u64 {
        let plain = self.decisions[function.node()].signature;
        if function.is_inverted() { complement(plain) } else { plain }
    }

    fn decision(&mut self, variable: usize, [low, high]: [Lit; 2]) -> Lit {
        if low == high {
            return low;
        }
        let arms = [low, high].map(|arm| arm.inverted_if(low.is_inverted()));
        let weight = self.point[variable];
        let signature =
            (product(complement(weight), self.value(arms[0])) + product(weight, self.value(arms[1]))) % PRIME;
        let plain = *self.unique.entry((variable, arms)).or_insert_with(|| {
            self.decisions.push(Decision { variable, arms, signature });
            Lit::of(self.decisions.len() - 1)
        });
        plain.inverted_if(low.is_inverted())
    }

    fn apply(&mut self, is_xor: bool, [a, b]: [Lit; 2]) -> Option<Lit> {
        let key = (is_xor, [a.min(b), a.max(b)]);
        let gate = if is_xor { Node::Xor(a, b) } else { Node::And(a, b) };
        if let Some(known) = gate.folded().or_else(|| self.computed.get(&key).copied()) {
            return Some(known);
        }
        if self.computed.len() >= MOST_STEPS {
            return None;
        }
        let variable = self.decisions[a.node()].variable.min(self.decisions[b.node()].variable);
        let [arms_of_a, arms_of_b] = [a, b].map(|function| match self.decisions[function.node()] {
            own if own.variable == variable => own.arms.map(|arm| arm.inverted_if(function.is_inverted())),
            _ => [function; 2],
        });
        let low = self.apply(is_xor, [arms_of_a[0], arms_of_b[0]])?;
        let high = self.apply(is_xor, [arms_of_a[1], arms_of_b[1]])?;
        let function = self.decision(variable, [low, high]);
        self.computed.insert(key, function);
        Some(function)
    }
}
