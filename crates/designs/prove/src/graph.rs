//! A graph of ANDs and XORs in which equal operations are one node.

use foldhash::HashMap;
use laocoon_netlist::{Lit, Node};

/// Every node comes after its operands; node 0 is the constant 0.
#[derive(Clone)]
pub struct Graph {
    nodes: Vec<Node>,
    known: HashMap<(Lit, Lit, bool), Lit>,
}

impl Default for Graph {
    fn default() -> Self {
        Self { nodes: vec![Node::Leaf], known: HashMap::default() }
    }
}

impl Graph {
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn leaf(&mut self) -> Lit {
        self.nodes.push(Node::Leaf);
        Lit::of(self.nodes.len() - 1)
    }

    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        self.add(a.min(b), a.max(b), false)
    }

    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let [low, high] = [a.min(b), a.max(b)].map(|lit| Lit::of(lit.node()));
        self.add(low, high, true).inverted_if(a.is_inverted() != b.is_inverted())
    }

    /// `select ? high : low`.
    pub fn mux(&mut self, select: Lit, low: Lit, high: Lit) -> Lit {
        if low == high {
            return low;
        }
        let (low, high) = (self.and(!select, low), self.and(select, high));
        self.or(low, high)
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
            if let Some(copy) = self.copy(node, |lit| Self::image(images, lit)) {
                images[index] = copy;
            }
        }
    }

    /// Looks a literal up in a table that has one for each node.
    #[inline]
    pub fn image(images: &[Lit], lit: Lit) -> Lit {
        images[lit.node()].inverted_if(lit.is_inverted())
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

    fn add(&mut self, low: Lit, high: Lit, is_xor: bool) -> Lit {
        let node = if is_xor { Node::Xor(low, high) } else { Node::And(low, high) };
        node.folded().unwrap_or_else(|| {
            *self.known.entry((low, high, is_xor)).or_insert_with(|| {
                self.nodes.push(node);
                Lit::of(self.nodes.len() - 1)
            })
        })
    }
}

#[inline]
pub(crate) fn splat(value: bool) -> u64 {
    u64::from(value).wrapping_neg()
}

pub(crate) fn constant(value: bool) -> Lit {
    Lit::FALSE.inverted_if(value)
}
