//! A graph of ANDs and XORs with its fan-out, as both a pattern and a design are kept.

use foldhash::{HashMap, HashSet};
use laocoon_logic::{Adjacency, Lit, Node};

use crate::signature::Signature;

/// No comparison is followed past this many operands.
pub(crate) const MOST_CONJUNCTS: usize = 600;

pub(crate) struct Network {
    pub nodes: Vec<Node>,
    pub readers: Adjacency<u32>,
}

impl Network {
    pub fn new(nodes: Vec<Node>) -> Self {
        let operands_of =
            |index: usize| nodes[index].operands().into_iter().flatten().map(move |lit| (lit.node(), index as u32));
        let readers = Adjacency::from_pairs(nodes.len(), || (0..nodes.len()).flat_map(operands_of));
        Self { nodes, readers }
    }

    /// The operators between `roots` and the nodes at which `stops`, each after its operands.
    pub fn cone(&self, roots: impl IntoIterator<Item = usize>, stops: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut seen = HashSet::default();
        let mut pending: Vec<_> = roots.into_iter().collect();
        while let Some(index) = pending.pop() {
            if let Some(operands) = self.nodes[index].operands()
                && !stops(index)
                && seen.insert(index)
            {
                pending.extend(operands.map(Lit::node));
            }
        }
        let mut cone: Vec<_> = seen.into_iter().collect();
        cone.sort_unstable();
        cone
    }

    /// Whether, on random values of the other leaves, `root` both follows this leaf and opposes it.
    pub fn is_binate(&self, root: Lit, leaf: usize) -> bool {
        let zero = Signature::constant(false);
        let cone = self.cone([root.node()], |_| false);
        let value = |values: &HashMap<usize, Signature>, lit: Lit| {
            let value = values.get(&lit.node()).copied().unwrap_or_else(|| Signature::random(0, lit.node()));
            value.inverted_if(lit.is_inverted())
        };
        let [low, high] = [zero, !zero].map(|level| {
            let mut values = HashMap::from_iter([(0, zero), (leaf, level)]);
            for &index in &cone {
                values.insert(index, Signature::of(self.nodes[index], |lit| value(&values, lit)));
            }
            value(&values, root)
        });
        low & !high != zero && high & !low != zero
    }

    /// The two operands of a literal that is an AND.
    pub fn as_and(&self, lit: Lit) -> Option<[Lit; 2]> {
        match self.nodes[lit.node()] {
            Node::And(a, b) if !lit.is_inverted() => Some([a, b]),
            _ => None,
        }
    }

    /// Whether the reader is an AND that is true only while the node is.
    pub fn is_conjunct_of(&self, node: usize, reader: usize) -> bool {
        self.as_and(Lit::of(reader)).is_some_and(|operands| operands.contains(&Lit::of(node)))
    }

    /// Whether the node is read, and only by wider ANDs.
    pub fn is_only_a_conjunct(&self, node: usize) -> bool {
        let mut readers = self.readers.iter(node);
        readers.len() > 0 && readers.all(|reader| self.is_conjunct_of(node, reader))
    }

    /// The literals whose AND is `root`, in order, looking through the ANDs that `opens`.
    pub fn conjuncts(&self, root: Lit, opens: impl Fn(usize) -> bool) -> Vec<Lit> {
        let mut seen = HashSet::default();
        let mut found = Vec::new();
        let mut pending = vec![root];
        while let Some(lit) = pending.pop() {
            if !seen.insert(lit) {
                continue;
            }
            match self.as_and(lit) {
                Some(operands) if (lit == root || opens(lit.node())) && seen.len() < 2 * MOST_CONJUNCTS => {
                    pending.extend(operands);
                }
                _ => found.push(lit),
            }
        }
        found.sort_unstable();
        found
    }
}
