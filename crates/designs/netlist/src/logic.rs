//! A netlist's function as a graph of two-input ANDs and XORs, whatever its library.

use std::ops::Not;

use crate::cell::{Algebra, Expr, StateKind, Var};
use crate::netlist::{GateId, NetId};
use crate::structure::Connectivity;

/// A node's value, or its inverse. Buffers and inverters leave no node behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lit(u32);

impl Lit {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    #[inline]
    pub fn of(node: usize) -> Self {
        Self((node as u32) << 1)
    }

    #[inline]
    pub fn node(self) -> usize {
        (self.0 >> 1) as usize
    }

    #[inline]
    pub fn is_inverted(self) -> bool {
        self.0 & 1 == 1
    }

    #[inline]
    pub fn inverted_if(self, invert: bool) -> Self {
        Self(self.0 ^ u32::from(invert))
    }

    #[inline]
    pub fn is_constant(self) -> bool {
        self.node() == 0
    }
}

impl Not for Lit {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        self.inverted_if(true)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    /// An input, a stored bit or a cut loop; node 0 is the constant 0.
    Leaf,
    And(Lit, Lit),
    Xor(Lit, Lit),
}

impl Node {
    #[inline]
    pub fn operands(self) -> Option<[Lit; 2]> {
        if let Self::And(a, b) | Self::Xor(a, b) = self { Some([a, b]) } else { None }
    }

    /// The literal that the node equals, where a constant or a repeated operand settles it.
    #[inline]
    pub fn folded(self) -> Option<Lit> {
        let [a, b] = self.operands()?;
        let (low, high) = (a.min(b), a.max(b));
        match self {
            Self::And(..) if low == Lit::FALSE || a == !b => Some(Lit::FALSE),
            Self::And(..) if low == Lit::TRUE || a == b => Some(high),
            Self::Xor(..) if low.is_constant() => Some(high.inverted_if(low == Lit::TRUE)),
            Self::Xor(..) if a.node() == b.node() => Some(Lit::FALSE.inverted_if(a != b)),
            _ => None,
        }
    }
}

/// A stored bit of a gate; see [`State`](crate::State).
#[derive(Clone, Copy, Debug)]
pub struct Storage {
    pub gate: GateId,
    pub kind: StateKind,
    /// The leaf that holds the bit.
    pub value: Lit,
    pub clock: Lit,
    pub next: Lit,
    pub clear: Lit,
    pub preset: Lit,
}

/// A stored bit or a cut loop: a leaf that carries a value from one moment to the next.
#[derive(Clone, Copy, Debug)]
pub struct Element {
    pub value: Lit,
    pub is_flip_flop: bool,
    /// Clock, next, clear and preset. A loop is a latch that is always open.
    pub pins: [Lit; 4],
}

/// Every node comes after its operands.
pub struct Logic {
    nodes: Vec<Node>,
    inputs: Vec<NetId>,
    storage: Vec<Storage>,
    feedback: Vec<(Lit, Lit)>,
    nets: Vec<Lit>,
}

struct Nodes(Vec<Node>);

impl Nodes {
    fn add(&mut self, node: Node) -> Lit {
        node.folded().unwrap_or_else(|| {
            self.0.push(node);
            Lit::of(self.0.len() - 1)
        })
    }
}

impl Algebra for Nodes {
    type Value = Lit;
    fn constant(&mut self, value: bool) -> Lit {
        Lit::FALSE.inverted_if(value)
    }
    fn not(&mut self, a: Lit) -> Lit {
        !a
    }
    fn and(&mut self, a: Lit, b: Lit) -> Lit {
        self.add(Node::And(a, b))
    }
    fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        self.add(Node::Xor(a, b))
    }
}

impl Logic {
    pub fn new(wiring: &Connectivity) -> Self {
        let netlist = wiring.netlist();
        let inputs: Vec<_> = netlist.inputs().chain(wiring.opaque_sources()).collect();
        // What a net carries while no gate drives it.
        let mut resting = vec![Lit::FALSE; netlist.nets().len()];
        (1..).zip(&inputs).for_each(|(node, net)| resting[net.index()] = Lit::of(node));
        resting[..NetId::RESERVED].copy_from_slice(&[Lit::FALSE, Lit::TRUE, Lit::FALSE]);
        let mut leaves = 1 + inputs.len();
        let claim = |gate| {
            leaves += netlist.cell_of(gate).states.len();
            (leaves - netlist.cell_of(gate).states.len()) as u32
        };
        let first_states: Vec<_> = netlist.gates().map(claim).collect();
        let mut nodes = Nodes(vec![Node::Leaf; leaves]);
        let lower = |nodes: &mut Nodes, known: &[Option<Lit>], gate: GateId, expr: &Expr| {
            let pins = netlist.pins(gate);
            expr.fold(nodes, &|var| match var {
                Var::Pin(pin) => known[pins[pin].index()].expect("a gate's inputs are lowered before it"),
                Var::State(state) => Lit::of(first_states[gate.index()] as usize + state),
            })
        };

        let mut known: Vec<_> = netlist.nets().map(|net| (!net.is_wire()).then(|| resting[net.index()])).collect();
        let mut feedback = Vec::new();
        for &net in wiring.order().iter().filter(|net| net.is_wire()) {
            // An input that is still unknown closes a loop, which a leaf cuts.
            wiring.fan_in(net).for_each(|input| _ = known[input.index()].get_or_insert_with(|| nodes.add(Node::Leaf)));
            let (mut value, mut floating) = (Lit::FALSE, resting[net.index()]);
            for driver in wiring.drivers(net) {
                let Some(drive) = &netlist.cell_of(driver.gate).pins[driver.pin()].drive else { continue };
                let [driven, floats] =
                    [drive.value(), drive.floats()].map(|expr| lower(&mut nodes, &known, driver.gate, expr));
                let driven = nodes.and(driven, !floats);
                (value, floating) = (nodes.or(value, driven), nodes.and(floating, floats));
            }
            let value = nodes.or(value, floating);
            feedback.extend(known[net.index()].replace(value).map(|cut| (cut, value)));
        }

        let mut storage = Vec::new();
        for gate in netlist.gates() {
            for (node, state) in (first_states[gate.index()] as usize..).zip(&netlist.cell_of(gate).states) {
                let [clock, next, clear, preset] = [&state.clock, &state.next, &state.clear, &state.preset]
                    .map(|expr| lower(&mut nodes, &known, gate, expr));
                storage.push(Storage { gate, kind: state.kind, value: Lit::of(node), clock, next, clear, preset });
            }
        }
        Self { nodes: nodes.0, inputs, storage, feedback, nets: known.into_iter().flatten().collect() }
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The bits of the input and inout ports, then the outputs of opaque cells.
    pub fn inputs(&self) -> &[NetId] {
        &self.inputs
    }

    /// The leaf of `inputs()[input]`.
    pub fn input(&self, input: usize) -> Lit {
        Lit::of(1 + input)
    }

    /// The place in [`Self::inputs`] of a literal's node, if it is an input.
    pub fn as_input(&self, lit: Lit) -> Option<usize> {
        lit.node().checked_sub(1).filter(|&input| input < self.inputs.len())
    }

    pub fn storage(&self) -> &[Storage] {
        &self.storage
    }

    /// The place in [`Self::storage`] of a literal's node, if it is a stored bit.
    pub fn as_storage(&self, lit: Lit) -> Option<usize> {
        lit.node().checked_sub(1 + self.inputs.len()).filter(|&bit| bit < self.storage.len())
    }

    /// Where combinational loops are cut: a leaf, and the value that it follows.
    pub fn feedback(&self) -> &[(Lit, Lit)] {
        &self.feedback
    }

    /// The stored bits, then the cut loops.
    pub fn elements(&self) -> impl Iterator<Item = Element> {
        let stored = self.storage.iter().map(|bit| Element {
            value: bit.value,
            is_flip_flop: bit.kind == StateKind::FlipFlop,
            pins: [bit.clock, bit.next, bit.clear, bit.preset],
        });
        stored.chain(self.feedback.iter().map(|&(value, next)| Element {
            value,
            is_flip_flop: false,
            pins: [Lit::TRUE, next, Lit::FALSE, Lit::FALSE],
        }))
    }

    #[inline]
    pub fn net(&self, net: NetId) -> Lit {
        self.nets[net.index()]
    }

    /// For each node, whether one of `roots` depends on it.
    pub fn cone(&self, roots: impl IntoIterator<Item = Lit>) -> Vec<bool> {
        let mut inside = vec![false; self.nodes.len()];
        roots.into_iter().for_each(|root| inside[root.node()] = true);
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if let (true, Some([a, b])) = (inside[index], node.operands()) {
                (inside[a.node()], inside[b.node()]) = (true, true);
            }
        }
        inside
    }

    /// As [`Self::cone`], but through stored bits and loops too.
    pub fn influence(&self, roots: impl IntoIterator<Item = Lit>) -> Vec<bool> {
        let pins: foldhash::HashMap<_, _> =
            self.elements().map(|element| (element.value.node(), element.pins)).collect();
        let (mut inside, mut pending) = (vec![false; self.nodes.len()], Vec::from_iter(roots));
        while let Some(lit) = pending.pop() {
            if !std::mem::replace(&mut inside[lit.node()], true) {
                match self.nodes[lit.node()].operands() {
                    Some(operands) => pending.extend(operands),
                    None => pending.extend(pins.get(&lit.node()).into_iter().flatten()),
                }
            }
        }
        inside
    }

    /// For each node, whether it depends on one of `sources`.
    pub fn reach(&self, sources: impl IntoIterator<Item = Lit>) -> Vec<bool> {
        let mut reached = vec![false; self.nodes.len()];
        sources.into_iter().for_each(|source| reached[source.node()] = true);
        for (index, [a, b]) in self.operators() {
            reached[index] |= reached[a.node()] | reached[b.node()];
        }
        reached
    }

    /// Each node that is no leaf, with its operands.
    pub fn operators(&self) -> impl DoubleEndedIterator<Item = (usize, [Lit; 2])> {
        self.nodes.iter().enumerate().filter_map(|(index, node)| Some((index, node.operands()?)))
    }

    /// What each literal reduces to once the given leaf literals are true.
    pub fn assuming(&self, truths: impl IntoIterator<Item = Lit>) -> impl Fn(Lit) -> Lit {
        let mut reduced: Vec<_> = (0..self.nodes.len()).map(Lit::of).collect();
        truths.into_iter().for_each(|truth| reduced[truth.node()] = Lit::TRUE.inverted_if(truth.is_inverted()));
        let lookup = |reduced: &[Lit], lit: Lit| reduced[lit.node()].inverted_if(lit.is_inverted());
        for (index, node) in self.nodes.iter().enumerate() {
            let folded = match *node {
                Node::Leaf => None,
                Node::And(a, b) => Node::And(lookup(&reduced, a), lookup(&reduced, b)).folded(),
                Node::Xor(a, b) => Node::Xor(lookup(&reduced, a), lookup(&reduced, b)).folded(),
            };
            reduced[index] = folded.unwrap_or(reduced[index]);
        }
        move |lit| lookup(&reduced, lit)
    }
}
