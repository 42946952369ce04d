//! The builder of graphs of ANDs and XORs.

use foldhash::HashMap;
use laocoon_netlist::Algebra;

use crate::cycle::Sequential;
use crate::node::{Lit, Node};

/// Every node comes after its operands; node 0 is the constant 0. By default equal operations are one node.
#[derive(Clone)]
pub struct Graph {
    nodes: Vec<Node>,
    /// Each operation's node; `None` where equal operations are kept apart.
    known: Option<HashMap<(Lit, Lit, bool), Lit>>,
}

impl Default for Graph {
    fn default() -> Self {
        Self { nodes: vec![Node::Leaf], known: Some(HashMap::default()) }
    }
}

impl Graph {
    /// Only folds constants, and keeps each operation as it was given: two gates of a netlist must stay two nodes.
    pub(crate) fn unhashed(leaves: usize) -> Self {
        Self { nodes: vec![Node::Leaf; leaves], known: None }
    }

    pub(crate) fn into_nodes(self) -> Vec<Node> {
        self.nodes
    }

    #[inline]
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    #[inline]
    pub fn leaf(&mut self) -> Lit {
        self.nodes.push(Node::Leaf);
        Lit::of(self.nodes.len() - 1)
    }

    #[inline]
    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        if self.known.is_none() {
            return self.add(a, b, false);
        }
        self.add(a.min(b), a.max(b), false)
    }

    #[inline]
    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    #[inline]
    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        if self.known.is_none() {
            return self.add(a, b, true);
        }
        let [low, high] = [a.min(b), a.max(b)].map(|lit| Lit::of(lit.node()));
        self.add(low, high, true).inverted_if(a.is_inverted() != b.is_inverted())
    }

    /// Whether the two literals of any pair differ.
    pub fn any_differ(&mut self, pairs: impl IntoIterator<Item = (Lit, Lit)>) -> Lit {
        let mut level: Vec<_> = pairs.into_iter().map(|(a, b)| self.xor(a, b)).collect();
        // A balanced tree keeps the solver's chains of implication short.
        while level.len() > 1 {
            level = level.chunks(2).map(|two| self.or(two[0], two[two.len() - 1])).collect();
        }
        level.pop().unwrap_or(Lit::FALSE)
    }

    /// A node of another graph, on what its operands are here; `None` for a leaf.
    pub fn copy(&mut self, node: Node, image: impl Fn(Lit) -> Lit) -> Option<Lit> {
        match node {
            Node::Leaf => None,
            Node::And(a, b) => Some(self.and(image(a), image(b))),
            Node::Xor(a, b) => Some(self.xor(image(a), image(b))),
        }
    }

    /// All of another graph. `images` has one literal for each of its nodes, and those of the leaves are given.
    pub fn copy_all(&mut self, nodes: &[Node], images: &mut [Lit]) {
        for (index, &node) in nodes.iter().enumerate() {
            if let Some(copy) = self.copy(node, |lit| lit.image(images)) {
                images[index] = copy;
            }
        }
    }

    /// Evaluates 64 cases at once. `words` has one for each node, and those of the leaves are given.
    pub fn simulate(nodes: &[Node], words: &mut [u64]) {
        for (index, node) in nodes.iter().enumerate() {
            if let Some(operands) = node.operands() {
                let [a, b] = operands.map(|lit| Self::word(words, lit));
                words[index] = (a & b) ^ ((a | b) & splat(matches!(node, Node::Xor(..))));
            }
        }
    }

    #[inline]
    pub fn word(words: &[u64], lit: Lit) -> u64 {
        words[lit.node()] ^ splat(lit.is_inverted())
    }

    #[inline]
    fn add(&mut self, a: Lit, b: Lit, is_xor: bool) -> Lit {
        let node = if is_xor { Node::Xor(a, b) } else { Node::And(a, b) };
        if let Some(folded) = node.folded() {
            return folded;
        }
        let mut push = || {
            self.nodes.push(node);
            Lit::of(self.nodes.len() - 1)
        };
        match &mut self.known {
            Some(known) => *known.entry((a, b, is_xor)).or_insert_with(push),
            None => push(),
        }
    }
}

impl Algebra for Graph {
    type Value = Lit;

    fn constant(&mut self, value: bool) -> Lit {
        Lit::constant(value)
    }

    fn not(&mut self, a: Lit) -> Lit {
        !a
    }

    #[inline]
    fn and(&mut self, a: Lit, b: Lit) -> Lit {
        Graph::and(self, a, b)
    }

    #[inline]
    fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        Graph::xor(self, a, b)
    }
}

impl Sequential for Graph {
    fn mux(&mut self, select: Lit, low: Lit, high: Lit) -> Lit {
        if low == high {
            return low;
        }
        let low = self.and(!select, low);
        let high = self.and(select, high);
        self.or(low, high)
    }
}

/// A word with this value in all 64 lanes.
#[inline]
pub fn splat(value: bool) -> u64 {
    u64::from(value).wrapping_neg()
}
