//! A design as the model sees it, with no trace of names, order or library.
//!
//! Its nodes are those of [`Logic`]. *Wires* join them as they were built, through stored bits too. *Terms* join them
//! by function: a tree of ANDs is one wide AND, and a pattern of ANDs that makes an XOR is an XOR. The nodes inside
//! those have no terms. Scan chains are left out of both.

mod xors;

use itertools::Itertools;
use laocoon_logic::{Adjacency, Circuit, Connectivity, Dominators, Lit, Logic, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A constant, a clock, a reset or a scan enable.
    Control,
    Input,
    State,
    /// Where a combinational loop is cut.
    Loop,
    And,
    Xor,
    /// Part of a wider AND, of an XOR or of a scan chain.
    Inner,
}

pub struct Graph<'a> {
    pub logic: &'a Logic,
    pub kinds: Vec<Kind>,
    /// What each node reads. One more node, the last, stands for the world outside, and reads the outputs.
    pub wires: Adjacency<u32>,
    pub wire_readers: Adjacency<u32>,
    /// Controls are left out. The terms of an AND are all true when it is.
    pub terms: Adjacency<Lit>,
    pub term_readers: Adjacency<u32>,
    pub is_output: Vec<bool>,
    pub dominators: Dominators,
}

impl<'a> Graph<'a> {
    pub fn new(wiring: &Connectivity, circuit: &'a Circuit) -> Self {
        let logic = circuit.logic();
        let controls = circuit.controls();
        let count = logic.nodes().len();
        let without_scan = logic.assuming(controls.scan_off(logic));
        // What each leaf follows.
        let mut follows = vec![Vec::new(); 1 + logic.inputs().len()];
        follows
            .extend(logic.storage().iter().map(|bit| vec![without_scan(bit.next), bit.clock, bit.clear, bit.preset]));
        let loops: foldhash::HashMap<_, _> =
            logic.feedback().iter().map(|&(leaf, value)| (leaf.node(), [value])).collect();
        let followed = |node: usize| match follows.get(node) {
            Some(lits) => &lits[..],
            None => loops.get(&node).map_or(&[][..], |value| &value[..]),
        };
        let reads = |nodes: &[Node], node: usize| {
            let operands = nodes[node].operands();
            operands.into_iter().flatten().chain(if operands.is_none() { followed(node) } else { &[] }.iter().copied())
        };

        let mut is_output = vec![false; count];
        wiring.netlist().outputs().for_each(|net| is_output[logic.net(net).node()] = true);
        // Inputs of opaque cells may matter.
        let netlist = wiring.netlist();
        let opaque = netlist.gates().filter(|&gate| netlist.cell_of(gate).opaque.is_some());
        opaque.flat_map(|gate| netlist.pins(gate)).for_each(|&net| is_output[logic.net(net).node()] = true);
        let chained: foldhash::HashSet<_> =
            controls.scan_enables.iter().flat_map(|scan| &scan.chains).flat_map(|chain| &chain.gates).collect();
        let wires_to = |shown: &[bool]| {
            Adjacency::build(count + 1, |node, list| {
                if node < count {
                    list.extend(reads(logic.nodes(), node).map(|lit| lit.node() as u32));
                } else {
                    list.extend(shown.iter().positions(|&shown| shown).map(|node| node as u32));
                }
            })
        };
        // A bit that only a scan chain shows is an output too. Others are not: a Trojan's may be in the chain.
        let mut shown = is_output.clone();
        let observed = wires_to(&shown).reachable_from([count]);
        let scanned = logic.storage().iter().filter(|bit| chained.contains(&bit.gate)).map(|bit| bit.value.node());
        for node in scanned {
            shown[node] |= !observed[node];
        }
        let wires = wires_to(&shown);
        let wire_readers = wires.reversed(|node| node as usize);
        let dominators = Dominators::new(&wires, &wire_readers, count);

        let nodes = xors::with_xors(logic);
        let in_chain =
            logic.cone(logic.storage().iter().map(|bit| bit.next).filter(|&next| without_scan(next) != next));
        let mut uses = vec![0u8; count];
        let mut joins = vec![false; count];
        let mut kinds = vec![Kind::Inner; count];
        for node in (0..count).filter(|&node| nodes[node] == Node::Leaf) {
            for lit in followed(node).iter() {
                uses[lit.node()] = 2;
            }
        }
        for node in (0..count).rev() {
            let is_scan = in_chain[node] && !dominators.reaches_root(node);
            let is_end = is_output[node] || wire_readers.of(node).is_empty() && !is_scan;
            let is_joined = joins[node] && uses[node] == 1 && wire_readers.of(node).len() == 1;
            kinds[node] = match nodes[node] {
                Node::Leaf if logic.as_storage(Lit::of(node)).is_some() => Kind::State,
                Node::Leaf => match logic.as_input(Lit::of(node)) {
                    Some(input) if controls.is_data(input) => Kind::Input,
                    None if node > 0 => Kind::Loop,
                    _ => Kind::Control,
                },
                _ if uses[node] == 0 && !is_end => continue,
                Node::And(..) if is_joined => Kind::Inner,
                Node::And(..) => Kind::And,
                Node::Xor(..) => Kind::Xor,
            };
            for operand in nodes[node].operands().into_iter().flatten() {
                uses[operand.node()] = uses[operand.node()].saturating_add(1);
                joins[operand.node()] = matches!(nodes[node], Node::And(..)) && !operand.is_inverted();
            }
        }
        let mut pending = Vec::new();
        let terms = Adjacency::build(count, |node, list| {
            let start = list.len();
            if kinds[node] != Kind::Inner {
                pending.extend(reads(&nodes, node));
            }
            while let Some(lit) = pending.pop() {
                match kinds[lit.node()] {
                    Kind::Inner => pending.extend(reads(&nodes, lit.node())),
                    Kind::Control => {}
                    _ => list.push(lit),
                }
            }
            list[start..].sort_unstable();
            let distinct = list.drain(start..).dedup().collect_vec();
            list.extend(distinct);
        });
        let term_readers = terms.reversed(Lit::node);
        Self { logic, kinds, wires, wire_readers, terms, term_readers, is_output, dominators }
    }

    pub fn len(&self) -> usize {
        self.kinds.len()
    }

    /// Whether the node stands for a gate's work, and not for a port.
    pub fn is_built(&self, node: usize) -> bool {
        self.kinds.get(node).is_some_and(|kind| !matches!(kind, Kind::Control | Kind::Input))
    }

    pub fn term_nodes(&self, node: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.terms.of(node).iter().map(|term| term.node())
    }
}
