//! The nodes whose values follow from those that have been given one.

use foldhash::HashMap;
use laocoon_logic::{Lit, Node};

use crate::cut::Cut;
use crate::network::Network;
use crate::signature::{Class, Signature};

const UNKNOWN: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(crate) struct Known {
    pub node: usize,
    pub value: Signature,
    pub class: Class,
    /// Its value was given, and not worked out.
    pub is_given: bool,
}

pub(crate) struct Closure<'a> {
    pub network: &'a Network,
    /// Whether an AND with a 0 is known whatever its other operand: so in a pattern, whose constants are leaves.
    folds: bool,
    /// For each node, its place in `known`.
    places: Vec<u32>,
    known: Vec<Known>,
    /// How many of `known` have been passed on to their readers.
    passed_on: usize,
    /// The place of the first node of each class.
    firsts: HashMap<Class, u32>,
}

impl<'a> Closure<'a> {
    pub fn new(network: &'a Network, folds: bool) -> Self {
        let places = vec![UNKNOWN; network.nodes.len()];
        let mut closure = Self { network, folds, places, known: Vec::new(), passed_on: 1, firsts: HashMap::default() };
        closure.give(0, Signature::constant(false));
        closure
    }

    /// In the order in which they became so, the constant first.
    pub fn known(&self) -> &[Known] {
        &self.known
    }

    #[inline]
    pub fn place(&self, node: usize) -> Option<usize> {
        let place = self.places[node];
        if place == UNKNOWN { None } else { Some(place as usize) }
    }

    #[inline]
    pub fn has(&self, node: usize) -> bool {
        self.places[node] != UNKNOWN
    }

    #[inline]
    pub fn is_given(&self, node: usize) -> bool {
        self.place(node).is_some_and(|place| self.known[place].is_given)
    }

    #[inline]
    pub fn value(&self, lit: Lit) -> Option<Signature> {
        Some(self.known[self.place(lit.node())?].value.inverted_if(lit.is_inverted()))
    }

    /// The first node that has this function, or its inverse.
    #[inline]
    pub fn first(&self, class: Class) -> Option<&Known> {
        Some(&self.known[*self.firsts.get(&class)? as usize])
    }

    /// For a node that is not known. [`Self::spread`] works out what follows.
    pub fn give(&mut self, node: usize, value: Signature) {
        self.push(node, value, true);
    }

    /// Returns how many readers it looked at.
    pub fn spread(&mut self) -> usize {
        let mut visited = 0;
        while let Some(&Known { node, .. }) = self.known.get(self.passed_on) {
            self.passed_on += 1;
            for reader in self.network.readers.iter(node) {
                visited += 1;
                if !self.has(reader)
                    && let Some(value) = self.follows(reader)
                {
                    self.push(reader, value, false);
                }
            }
        }
        visited
    }

    /// Forgets all but the first so many.
    pub fn truncate(&mut self, length: usize) {
        for (place, known) in (length as u32..).zip(self.known.drain(length..)) {
            self.places[known.node] = UNKNOWN;
            if self.firsts.get(&known.class) == Some(&place) {
                self.firsts.remove(&known.class);
            }
        }
        self.passed_on = self.passed_on.min(length);
    }

    /// For each node, the leaves that it needs to become known, if they are few.
    pub fn lacks(&self) -> Vec<Option<Cut>> {
        let mut lacks: Vec<Option<Cut>> = Vec::with_capacity(self.places.len());
        for (index, node) in self.network.nodes.iter().enumerate() {
            lacks.push(match node.operands() {
                _ if self.has(index) => Some(Cut::default()),
                Some([a, b]) => lacks[a.node()].zip(lacks[b.node()]).and_then(|(a, b)| a.union(&b, Cut::CAPACITY)),
                None => Some(Cut::of(index)),
            });
        }
        lacks
    }

    /// What `root` is for each value of `free`, of which the first is the lowest bit of the index.
    pub fn cofactors(&self, root: Lit, free: &[u32], window: &mut Window) -> impl Iterator<Item = Signature> {
        window.open(self, root, free, usize::MAX)
    }

    /// As [`Self::cofactors`], over nodes that are known by now.
    pub fn cofactors_anew(&self, root: Lit, free: &[u32], window: &mut Window) -> impl Iterator<Item = Signature> {
        let first = free.iter().min().map_or(usize::MAX, |&node| node as usize);
        window.open(self, root, free, first)
    }

    #[inline]
    fn follows(&self, index: usize) -> Option<Signature> {
        let node = self.network.nodes[index];
        let [a, b] = node.operands()?.map(|lit| self.value(lit));
        let zero = Signature::constant(false);
        match (node, a, b) {
            (Node::And(..), Some(a), Some(b)) => Some(a & b),
            (Node::Xor(..), Some(a), Some(b)) => Some(a ^ b),
            (Node::And(..), ..) if self.folds && (a == Some(zero) || b == Some(zero)) => Some(zero),
            _ => None,
        }
    }

    fn push(&mut self, node: usize, value: Signature, is_given: bool) {
        let place = self.known.len() as u32;
        let class = value.class();
        self.places[node] = place;
        self.firsts.entry(class).or_insert(place);
        self.known.push(Known { node, value, class, is_given });
    }
}

/// The logic between a root and some free nodes, renumbered so that it can be evaluated many times.
#[derive(Default)]
pub(crate) struct Window {
    /// The node that each slot stands for. The free ones come first.
    nodes: Vec<usize>,
    values: Vec<Signature>,
    /// Each operator's slot, and the operator on slots.
    steps: Vec<(usize, Node)>,
    free: usize,
    trusted: usize,
    root: Option<Lit>,
}

impl Window {
    /// A wider window is no small step, and its root is taken for a constant.
    const MOST_SLOTS: usize = 400;

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// Operators above node `trusted` are worked out even if they are known.
    fn open(&mut self, closure: &Closure, root: Lit, free: &[u32], trusted: usize) -> impl Iterator<Item = Signature> {
        self.trusted = trusted;
        self.nodes.clear();
        self.nodes.extend(free.iter().map(|&node| node as usize));
        self.values.clear();
        self.values.resize(free.len(), Signature::constant(false));
        self.steps.clear();
        self.free = free.len();
        self.root = self.slot(closure, root, 0);
        (0..1usize << free.len()).map(move |case| self.evaluate(case))
    }

    fn slot(&mut self, closure: &Closure, lit: Lit, depth: usize) -> Option<Lit> {
        if let Some(slot) = self.nodes.iter().position(|&node| node == lit.node()) {
            return Some(Lit::of(slot).inverted_if(lit.is_inverted()));
        }
        if self.nodes.len() + depth > Self::MOST_SLOTS {
            return None;
        }
        let value = closure.value(Lit::of(lit.node()));
        if value.is_none() || (lit.node() > self.trusted && !closure.is_given(lit.node())) {
            let mut slot = |operand| self.slot(closure, operand, depth + 1);
            let step = match closure.network.nodes[lit.node()] {
                Node::And(a, b) => Node::And(slot(a)?, slot(b)?),
                Node::Xor(a, b) => Node::Xor(slot(a)?, slot(b)?),
                Node::Leaf => return None,
            };
            self.steps.push((self.nodes.len(), step));
        }
        self.nodes.push(lit.node());
        self.values.push(value.unwrap_or(Signature::constant(false)));
        Some(Lit::of(self.nodes.len() - 1).inverted_if(lit.is_inverted()))
    }

    fn evaluate(&mut self, case: usize) -> Signature {
        let Some(root) = self.root else { return Signature::constant(false) };
        for slot in 0..self.free {
            self.values[slot] = Signature::constant(case >> slot & 1 == 1);
        }
        for &(slot, step) in &self.steps {
            self.values[slot] = Signature::of(step, |lit| self.values[lit.node()].inverted_if(lit.is_inverted()));
        }
        self.values[root.node()].inverted_if(root.is_inverted())
    }
}
