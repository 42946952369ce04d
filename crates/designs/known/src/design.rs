//! A design as the search sees it: its logic in normal operation, with resets and scan chains off.

use std::sync::OnceLock;

use foldhash::HashMap;
use laocoon_logic::{Adjacency, Circuit, Connectivity, Graph, Lit, Logic, Node, Sequential};
use laocoon_netlist::{GateId, NetId, StateKind};

use crate::network::{MOST_CONJUNCTS, Network};
use crate::region::{Outline, Regions};

/// No trigger has more nodes.
const MOST_IN_TRIGGER: usize = 4_000;

#[derive(Clone, Copy)]
pub(crate) struct Register {
    pub gate: GateId,
    pub node: usize,
    /// What it holds after the next edge of its clock; for a latch, what it holds now. Asynchronous pins play no part.
    pub next: Lit,
}

pub(crate) struct Design<'a> {
    pub wiring: &'a Connectivity<'a>,
    pub logic: &'a Logic,
    pub network: Network,
    /// For each node of `logic`, what it is here.
    pub images: Vec<Lit>,
    pub registers: Vec<Register>,
    /// For each node, the places in `registers` of those that store it.
    pub stored_in: Adjacency<u32>,
    /// For each node, whether something other than the logic and the registers' data pins reads it.
    pub is_observed: Vec<bool>,
    /// For each node, at most how many literals it is the AND of.
    pub widths: Vec<u16>,
    /// For each node, whether a match may start at it.
    pub may_start: Vec<bool>,
    register_places: HashMap<usize, usize>,
    regions: OnceLock<Regions>,
    toggling: Vec<OnceLock<bool>>,
}

impl<'a> Design<'a> {
    pub fn in_operation(wiring: &'a Connectivity<'a>, circuit: &'a Circuit) -> Self {
        let logic = circuit.logic();
        let held = circuit.controls().held().map(|(input, level)| logic.input(input).inverted_if(!level));
        Self::new(wiring, logic, &held.collect::<Vec<_>>())
    }

    /// A copy may take the reset at the other level, and be alive only while the host is not. `None` if no logic is.
    pub fn in_reset(wiring: &'a Connectivity<'a>, circuit: &'a Circuit) -> Option<Self> {
        let logic = circuit.logic();
        let resets =
            || circuit.controls().resets.iter().map(|reset| logic.input(reset.input).inverted_if(!reset.active_high));
        let mut design =
            Self::new(wiring, logic, &resets().chain(circuit.controls().scan_off(logic)).collect::<Vec<_>>());
        // A reset cuts the host's logic off from its registers, and so from the outputs.
        for node in 0..design.network.nodes.len() {
            design.is_observed[node] |= design.fan_out(node) == 0;
        }
        design.may_start.fill(false);
        for (node, reads_reset) in logic.reach(resets()).into_iter().enumerate() {
            let image = design.images[node].node();
            design.may_start[image] |= reads_reset && design.network.nodes[image] != Node::Leaf;
        }
        if design.may_start.contains(&true) { Some(design) } else { None }
    }

    /// While these leaves of `logic` are true.
    pub fn new(wiring: &'a Connectivity<'a>, logic: &'a Logic, truths: &[Lit]) -> Self {
        let mut graph = Graph::default();
        let mut images = vec![Lit::FALSE; logic.nodes().len()];
        for (index, &node) in logic.nodes().iter().enumerate().skip(1) {
            let truth = if node == Node::Leaf { truths.iter().find(|truth| truth.node() == index) } else { None };
            images[index] = match truth {
                Some(truth) => Lit::constant(!truth.is_inverted()),
                None => graph.copy(node, |lit| lit.image(&images)).unwrap_or_else(|| graph.leaf()),
            };
        }
        let mut registers = Vec::new();
        for bit in logic.storage() {
            let [value, clock, mut next] = [bit.value, bit.clock, bit.next].map(|lit| lit.image(&images));
            if bit.kind != StateKind::FlipFlop {
                next = graph.mux(clock, value, next);
            }
            registers.push(Register { gate: bit.gate, node: value.node(), next });
        }
        let network = Network::new(graph.nodes().to_vec());
        let size = network.nodes.len();

        let netlist = wiring.netlist();
        let boxes = netlist.gates().filter(|&gate| netlist.cell_of(gate).opaque.is_some());
        let nets = netlist.outputs().chain(boxes.flat_map(|gate| netlist.pins(gate).iter().copied()));
        let flip_flops = logic.storage().iter().filter(|bit| bit.kind == StateKind::FlipFlop);
        let controls = flip_flops.flat_map(|bit| [bit.clock, bit.clear, bit.preset]);
        let mut is_observed = vec![false; size];
        for lit in nets.map(|net| logic.net(net)).chain(controls) {
            is_observed[lit.image(&images).node()] = true;
        }

        let mut widths = vec![1; size];
        for index in 0..size {
            if let Some(operands) = network.as_and(Lit::of(index)) {
                let [a, b] = operands.map(|lit| if lit.is_inverted() { 1 } else { widths[lit.node()] });
                widths[index] = (MOST_CONJUNCTS as u16).min(a + b);
            }
        }
        let stored = || registers.iter().zip(0..).map(|(register, place)| (register.next.node(), place));
        let stored_in = Adjacency::from_pairs(size, stored);
        let register_places = registers.iter().enumerate().map(|(place, register)| (register.node, place)).collect();
        let may_start = vec![true; size];
        let regions = OnceLock::new();
        let toggling = vec![OnceLock::new(); registers.len()];
        Self {
            wiring,
            logic,
            network,
            images,
            registers,
            stored_in,
            is_observed,
            widths,
            may_start,
            register_places,
            regions,
            toggling,
        }
    }

    pub fn net(&self, net: NetId) -> Lit {
        self.logic.net(net).image(&self.images)
    }

    pub fn register(&self, node: usize) -> Option<&Register> {
        Some(&self.registers[*self.register_places.get(&node)?])
    }

    /// The next value of a literal that is a register.
    pub fn next(&self, lit: Lit) -> Option<Lit> {
        Some(self.register(lit.node())?.next.inverted_if(lit.is_inverted()))
    }

    /// The registers that store a node.
    pub fn storing(&self, node: usize) -> impl Iterator<Item = &Register> {
        self.stored_in.iter(node).map(|place| &self.registers[place])
    }

    /// How many operators, registers and outputs read the node.
    pub fn fan_out(&self, node: usize) -> usize {
        self.network.readers.of(node).len() + self.stored_in.of(node).len() + usize::from(self.is_observed[node])
    }

    /// Whether the node serves only to make wider ANDs.
    pub fn is_partial_and(&self, node: usize) -> bool {
        self.network.is_only_a_conjunct(node) && self.fan_out(node) == self.network.readers.of(node).len()
    }

    /// The literals that a comparison of about `width` bits ANDs together. `opens` may say whether to look through a node.
    ///
    /// Its tree may share branches with other comparisons, and its operands may be ANDs themselves. So shared
    /// branches are looked through only while it is too narrow.
    pub fn compared(&self, root: Lit, width: usize, opens: impl Fn(usize) -> Option<bool>) -> Vec<Lit> {
        let rules: [&dyn Fn(usize) -> bool; 3] =
            [&|node| self.fan_out(node) == 1, &|node| self.is_partial_and(node), &|_| true];
        let mut members = Vec::new();
        for rule in rules {
            members = self.network.conjuncts(root, |node| opens(node).unwrap_or_else(|| rule(node)));
            if members.len() >= width {
                break;
            }
        }
        members
    }

    /// Whether the node is a register that at times keeps its value and at times flips it, as a counter's low bits do.
    pub fn toggles(&self, node: usize) -> bool {
        self.register_places.get(&node).is_some_and(|&place| {
            *self.toggling[place].get_or_init(|| self.network.is_binate(self.registers[place].next, node))
        })
    }

    /// How many of these nodes are registers whose next values depend on one of `sources`.
    pub fn count_moved_by(&self, sources: impl IntoIterator<Item = usize>, nodes: &[usize]) -> usize {
        let is_reached = self.network.readers.reachable_from(sources);
        nodes
            .iter()
            .filter(|&&node| self.register(node).is_some_and(|register| is_reached[register.next.node()]))
            .count()
    }

    pub fn regions(&self) -> &Regions {
        self.regions.get_or_init(|| {
            let size = self.network.nodes.len();
            let outputs: Vec<_> = (0..size).filter(|&node| self.is_observed[node]).collect();
            Regions::new(size, &outputs, |node, list| {
                let sources = self.network.nodes[node].operands().into_iter().flatten().chain(self.next(Lit::of(node)));
                list.extend(sources.map(|source| source.node() as u32));
            })
        })
    }

    /// The outline of the logic that only the node needs, if it is like the one wanted.
    pub fn outline(&self, node: usize, wanted: &Outline) -> Option<Outline> {
        let region = self.regions().of(node);
        if region.len() > MOST_IN_TRIGGER || region.len() < (wanted.inputs + wanted.registers) / 2 {
            return None;
        }
        let nodes = || region.iter().map(|&inner| inner as usize);
        let registers =
            nodes().filter(|&inner| self.network.nodes[inner] == Node::Leaf && self.register(inner).is_some()).count();
        if !wanted.admits_registers(registers) {
            return None;
        }
        let compared = nodes().map(|inner| usize::from(self.widths[inner])).max()?;
        let toggling = nodes().filter(|&inner| self.toggles(inner)).count();
        let found = Outline { registers, toggling, inputs: self.regions().inputs(node).len(), compared };
        if wanted.admits(&found) { Some(found) } else { None }
    }

    /// Whether the literal may be a whole comparison of about `width` bits.
    pub fn may_compare(&self, lit: Lit, width: usize) -> bool {
        let is_wide = usize::from(self.widths[lit.node()]) >= width.div_ceil(2).max(4);
        !lit.is_inverted() && is_wide && (self.fan_out(lit.node()) > 1 || !self.is_partial_and(lit.node()))
    }
}
