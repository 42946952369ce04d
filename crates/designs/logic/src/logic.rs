//! A netlist's function as a graph of two-input ANDs and XORs, whatever its library.

use laocoon_netlist::{Expr, GateId, NetId, StateKind, Var};

use crate::adjacency::reachable;
use crate::connectivity::Connectivity;
use crate::graph::Graph;
use crate::node::{Lit, Node, depending_on, reduced_assuming};

/// A stored bit of a gate; see [`State`](laocoon_netlist::State).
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

impl Logic {
    pub fn new(wiring: &Connectivity) -> Self {
        let netlist = wiring.netlist();
        let inputs: Vec<_> = netlist.inputs().chain(wiring.opaque_sources()).collect();
        // What a net carries while no gate drives it.
        let mut resting = vec![Lit::FALSE; netlist.nets().len()];
        for (node, net) in (1..).zip(&inputs) {
            resting[net.index()] = Lit::of(node);
        }
        for net in [NetId::ZERO, NetId::ONE, NetId::OPEN] {
            resting[net.index()] = Lit::constant(net == NetId::ONE);
        }
        let mut leaves = 1 + inputs.len();
        let claim = |gate| {
            leaves += netlist.cell_of(gate).states.len();
            (leaves - netlist.cell_of(gate).states.len()) as u32
        };
        let first_states: Vec<_> = netlist.gates().map(claim).collect();
        let mut nodes = Graph::unhashed(leaves);
        let lower = |nodes: &mut Graph, known: &[Option<Lit>], gate: GateId, expr: &Expr| {
            let pins = netlist.pins(gate);
            expr.fold(nodes, &|var| match var {
                Var::Pin(pin) => known[pins[pin].index()].expect("a gate's inputs are lowered before it"),
                Var::State(state) => Lit::of(first_states[gate.index()] as usize + state),
            })
        };

        let mut known: Vec<_> =
            netlist.nets().map(|net| if net.is_wire() { None } else { Some(resting[net.index()]) }).collect();
        let mut feedback = Vec::new();
        for &net in wiring.order().iter().filter(|net| net.is_wire()) {
            // An input that is still unknown closes a loop, which a leaf cuts.
            wiring.fan_in(net).for_each(|input| _ = known[input.index()].get_or_insert_with(|| nodes.leaf()));
            let mut value = Lit::FALSE;
            let mut floating = resting[net.index()];
            for driver in wiring.drivers(net) {
                let Some(drive) = &netlist.cell_of(driver.gate).pins[driver.pin()].drive else { continue };
                let [driven, floats] =
                    [drive.value(), drive.floats()].map(|expr| lower(&mut nodes, &known, driver.gate, expr));
                let driven = nodes.and(driven, !floats);
                value = nodes.or(value, driven);
                floating = nodes.and(floating, floats);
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
        Self { nodes: nodes.into_nodes(), inputs, storage, feedback, nets: known.into_iter().flatten().collect() }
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
        let state_bits = self.storage.iter().map(|bit| Element {
            value: bit.value,
            is_flip_flop: bit.kind == StateKind::FlipFlop,
            pins: [bit.clock, bit.next, bit.clear, bit.preset],
        });
        state_bits.chain(self.feedback.iter().map(|&(value, next)| Element {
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
        for root in roots {
            inside[root.node()] = true;
        }
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if inside[index]
                && let Some([a, b]) = node.operands()
            {
                inside[a.node()] = true;
                inside[b.node()] = true;
            }
        }
        inside
    }

    /// As [`Self::cone`], but through stored bits and loops too.
    pub fn influence(&self, roots: impl IntoIterator<Item = Lit>) -> Vec<bool> {
        let pins: foldhash::HashMap<_, _> =
            self.elements().map(|element| (element.value.node(), element.pins)).collect();
        reachable(self.nodes.len(), roots.into_iter().map(Lit::node), |node, pending| {
            match self.nodes[node].operands() {
                Some(operands) => pending.extend(operands.map(Lit::node)),
                None => pending.extend(pins.get(&node).into_iter().flatten().map(|pin| pin.node())),
            }
        })
    }

    /// For each node, whether it can move a state bit or a loop with no clock edge before it.
    pub fn control_cone(&self) -> Vec<bool> {
        self.cone(self.elements().flat_map(|element| {
            let [clock, next, clear, preset] = element.pins;
            let transparent = if element.is_flip_flop { Lit::FALSE } else { next };
            [clock, transparent, clear, preset]
        }))
    }

    /// For each node, whether it depends on one of `sources`.
    pub fn reach(&self, sources: impl IntoIterator<Item = Lit>) -> Vec<bool> {
        depending_on(&self.nodes, sources.into_iter().map(Lit::node))
    }

    /// Each node that is no leaf, with its operands.
    pub fn operators(&self) -> impl DoubleEndedIterator<Item = (usize, [Lit; 2])> {
        self.nodes.iter().enumerate().filter_map(|(index, node)| Some((index, node.operands()?)))
    }

    /// What each literal reduces to once the given leaf literals are true.
    pub fn assuming(&self, truths: impl IntoIterator<Item = Lit>) -> impl Fn(Lit) -> Lit {
        let reduced = reduced_assuming(&self.nodes, truths);
        move |lit| lit.image(&reduced)
    }
}
