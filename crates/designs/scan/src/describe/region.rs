//! A set of gates cut out of its design, as a small graph of its own.

use foldhash::{HashMap, HashSet};
use itertools::{Itertools, iproduct};
use laocoon_logic::{Element, Lit, Node, depending_on, reachable, reduced_assuming};
use laocoon_netlist::{GateId, NetId};

use super::design_facts::DesignFacts;

const MOST_LOOPS: usize = 256;

/// Literals are the region's own, unless they are called original. The host's nets that it reads are its taps.
pub(super) struct Region<'a> {
    pub facts: &'a DesignFacts<'a>,
    /// Taps and elements are leaves.
    pub nodes: Vec<Node>,
    /// For each node, its place in the design's logic. In ascending order.
    originals: Vec<usize>,
    /// Its own stored bits and loops, by their nodes.
    pub elements: HashMap<usize, Element>,
    /// Its loops, and those of them that can invert themselves.
    pub loops: Vec<Element>,
    pub rings: Vec<Element>,
    /// The nets that it drives and the host reads.
    pub exits: Vec<(NetId, Lit)>,
    /// The nets that it drives and nothing reads.
    pub dead_ends: Vec<(NetId, Lit)>,
    /// The nodes that one of its gates puts on a net.
    own_nets: HashMap<usize, Vec<NetId>>,
    taps: HashMap<usize, NetId>,
}

impl<'a> Region<'a> {
    pub fn new(facts: &'a DesignFacts<'a>, gates: &[GateId]) -> Self {
        let design = facts.design;
        let logic = facts.design.circuit.logic();
        let members: HashSet<_> = gates.iter().copied().collect();
        let driven = gates.iter().flat_map(|&gate| design.driven_by(gate).map(move |net| (gate, net))).collect_vec();
        let node_of = |net| logic.net(net).node();
        let originated = driven.iter().filter(|&&(gate, net)| design.originates(gate, net));
        let mut own_nets: HashMap<_, _> = originated.map(|&(_, net)| (node_of(net), Vec::new())).collect();
        for &(_, net) in &driven {
            if let Some(nets) = own_nets.get_mut(&node_of(net)) {
                nets.push(net);
            }
        }
        let is_outside = |net: &NetId| design.wiring.drivers(*net).iter().all(|pin| !members.contains(&pin.gate));
        let tapped = gates.iter().rev().flat_map(|&gate| design.read_by(gate)).filter(is_outside);
        let taps: HashMap<_, _> = tapped.map(|net| (node_of(net), net)).collect();
        let is_own = |&(index, element): &(usize, Element)| match logic.storage().get(index) {
            Some(bit) => members.contains(&bit.gate),
            None => {
                !is_outside(&facts.net_of_node[element.value.node()]) || own_nets.contains_key(&element.pins[1].node())
            }
        };
        let own = logic.elements().enumerate().filter(is_own).collect_vec();

        let is_tap = |node: usize| facts.net_of_node[node] != NetId::OPEN && !own_nets.contains_key(&node);
        let element_lits = own.iter().flat_map(|(_, element)| element.pins.into_iter().chain([element.value]));
        let mut pending = driven.iter().map(|&(_, net)| logic.net(net)).chain(element_lits).collect_vec();
        let mut inside = HashSet::from_iter([0]);
        while let Some(lit) = pending.pop() {
            if inside.insert(lit.node()) && !is_tap(lit.node()) {
                pending.extend(logic.nodes()[lit.node()].operands().into_iter().flatten());
            }
        }
        let originals = inside.into_iter().sorted_unstable().collect_vec();
        let local = |lit| locate(&originals, lit).expect("it was walked from");
        let node = |&original: &usize| match logic.nodes()[original] {
            Node::And(a, b) if !is_tap(original) => Node::And(local(a), local(b)),
            Node::Xor(a, b) if !is_tap(original) => Node::Xor(local(a), local(b)),
            _ => Node::Leaf,
        };
        let element =
            |element: &Element| Element { value: local(element.value), pins: element.pins.map(local), ..*element };

        let is_read_outside = |net: NetId| {
            facts.outputs.contains(&net) || design.wiring.readers(net).iter().any(|pin| !members.contains(&pin.gate))
        };
        let is_dead_end = |gate, net: NetId| {
            own_nets.contains_key(&node_of(net))
                && design
                    .driven_by(gate)
                    .all(|net| !facts.outputs.contains(&net) && design.wiring.readers(net).is_empty())
        };
        let listed = |wanted: &dyn Fn(GateId, NetId) -> bool| {
            let nets = driven.iter().filter(|&&(gate, net)| wanted(gate, net)).map(|&(_, net)| net).unique();
            nets.map(|net| (net, local(logic.net(net)))).collect()
        };
        let nodes = originals.iter().map(node).collect_vec();
        let loops =
            own.iter().filter(|(index, _)| *index >= logic.storage().len()).map(|(_, own)| element(own)).collect_vec();
        Self {
            facts,
            rings: loops
                .iter()
                .copied()
                .take(MOST_LOOPS)
                .filter(|cut| inverts(&nodes, cut.value, cut.pins[1]))
                .collect(),
            loops,
            nodes,
            elements: own.iter().map(|(_, own)| (local(own.value).node(), element(own))).collect(),
            exits: listed(&|_, net| is_read_outside(net)),
            dead_ends: listed(&is_dead_end),
            originals,
            own_nets,
            taps,
        }
    }

    pub fn local(&self, original: Lit) -> Option<Lit> {
        locate(&self.originals, original)
    }

    pub fn original(&self, lit: Lit) -> Lit {
        Lit::of(self.originals[lit.node()]).inverted_if(lit.is_inverted())
    }

    pub fn is_on_own_net(&self, lit: Lit) -> bool {
        self.own_nets.contains_key(&self.originals[lit.node()])
    }

    pub fn is_tap(&self, node: usize) -> bool {
        node != 0 && self.nodes[node] == Node::Leaf && !self.elements.contains_key(&node)
    }

    pub fn is_clock(&self, lit: Lit) -> bool {
        self.facts.clocks.contains(&self.originals[lit.node()])
    }

    /// The net of a tap or of one of its own gates, and the level at which that makes the literal true.
    pub fn net(&self, lit: Lit) -> (NetId, bool) {
        let original = self.original(lit);
        let node = self.originals[lit.node()];
        let design = self.facts.design;
        let is_high = |net| design.circuit.logic().net(net).is_inverted() == original.is_inverted();
        let is_nameless = |net| design.netlist.net_path(net).contains('$');
        let own =
            self.own_nets.get(&node).and_then(|nets| nets.iter().min_by_key(|&&net| (is_nameless(net), !is_high(net))));
        let net = *own.or(self.taps.get(&node)).unwrap_or(&self.facts.net_of_node[node]);
        (net, is_high(net))
    }

    pub fn probability(&self, lit: Lit) -> f64 {
        self.facts.probabilities.of(self.original(lit)).one
    }

    /// What a node reads: its operands, or an element's pins.
    pub fn sources(&self, node: usize) -> impl Iterator<Item = Lit> {
        let pins = if self.nodes[node] == Node::Leaf { self.elements.get(&node) } else { None };
        self.nodes[node].operands().into_iter().flatten().chain(pins.into_iter().flat_map(|element| element.pins))
    }

    /// For each node, whether one of `roots` depends on it in any number of cycles, once `reduce` is applied.
    pub fn influence(&self, roots: impl Iterator<Item = Lit>, reduce: impl Fn(Lit) -> Lit) -> Vec<bool> {
        let reduced_node = |lit| reduce(lit).node();
        reachable(self.nodes.len(), roots.map(reduced_node), |node, pending| {
            pending.extend(self.sources(node).map(reduced_node))
        })
    }

    /// For each node, whether it is or reads one that `is_source` picks, within a cycle.
    pub fn depending_on(&self, is_source: impl Fn(usize) -> bool) -> Vec<bool> {
        depending_on(&self.nodes, (0..self.nodes.len()).filter(|&node| is_source(node)))
    }

    /// What each node comes down to while these literals are true.
    pub fn assuming(&self, truths: &[Lit]) -> Vec<Lit> {
        reduced_assuming(&self.nodes, truths.iter().copied())
    }
}

fn locate(originals: &[usize], lit: Lit) -> Option<Lit> {
    Some(Lit::of(originals.binary_search(&lit.node()).ok()?).inverted_if(lit.is_inverted()))
}

/// Whether some path from one literal to the other has an odd number of inversions.
fn inverts(nodes: &[Node], from: Lit, to: Lit) -> bool {
    let mut paths = vec![[false; 2]; nodes.len()];
    paths[from.node()][usize::from(from.is_inverted())] = true;
    for (index, node) in nodes.iter().enumerate() {
        for (operand, parity) in iproduct!(node.operands().into_iter().flatten(), 0..2) {
            let arrives = paths[operand.node()][parity ^ usize::from(operand.is_inverted())];
            paths[index][parity] |= arrives;
            paths[index][1 - parity] |= arrives && matches!(node, Node::Xor(..));
        }
    }
    paths[to.node()][usize::from(!to.is_inverted())]
}
