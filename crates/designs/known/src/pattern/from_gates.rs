//! A form from gates: those of a whole netlist, or of a finding in one.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_logic::Lit;
use laocoon_netlist::{Direction, GateId, NetId};

use super::form::{Draft, Form, Role, Signal, Variable};
use crate::design::Design;

/// An AND of this many literals is taken for a comparison with a constant.
const LEAST_COMPARED: usize = 8;

pub(super) struct Port {
    pub name: String,
    pub nets: Vec<NetId>,
}

/// Some of a design's gates, with the nets that join them to the rest.
pub(super) struct Block {
    pub gates: HashSet<GateId>,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
}

impl Block {
    pub fn whole(design: &Design) -> Self {
        let netlist = design.wiring.netlist();
        let ports = |except: Direction| {
            let ports = netlist.ports().iter().filter(|port| port.direction != except);
            ports.map(|port| Port { name: port.name.clone(), nets: port.nets.clone() }).collect()
        };
        Self { gates: netlist.gates().collect(), inputs: ports(Direction::Output), outputs: ports(Direction::Input) }
    }

    pub fn of(design: &Design, gates: &[GateId]) -> Self {
        let wiring = design.wiring;
        let netlist = wiring.netlist();
        let inside: HashSet<_> = gates.iter().copied().collect();
        let ports: HashSet<_> = netlist.outputs().collect();
        let nets = gates.iter().flat_map(|&gate| netlist.pins(gate)).copied().filter(|net| net.is_wire()).unique();
        let (mut driven, read): (Vec<_>, Vec<_>) =
            nets.partition(|&net| wiring.drivers(net).iter().any(|pin| inside.contains(&pin.gate)));
        driven.retain(|net| ports.contains(net) || wiring.readers(*net).iter().any(|pin| !inside.contains(&pin.gate)));
        let port = |name: &str, nets| vec![Port { name: name.into(), nets }];
        let inputs = read.into_iter().map(|net| Port { name: netlist.net_path(net), nets: vec![net] }).collect();
        Self { gates: inside, inputs, outputs: port("payload", driven) }
    }

    /// With its ports and registers, and as yet no inner signal or comparison.
    pub fn draft(&self, design: &Design, register_name: impl Fn(GateId) -> String) -> Draft {
        let bits = |port: &Port| port.nets.iter().map(|&net| design.net(net)).collect_vec();
        let output = |port: &Port| Signal { output: Some(port.name.clone()), bits: bits(port) };
        let mut draft = Draft {
            words: Vec::new(),
            variables: Vec::new(),
            nodes: design.network.nodes.clone(),
            signals: self.outputs.iter().map(output).collect(),
            replaced: HashMap::default(),
        };
        let mut words = HashMap::default();
        for register in design.registers.iter().filter(|register| self.gates.contains(&register.gate)) {
            let word = *words.entry(register_name(register.gate)).or_insert_with_key(|name| draft.add_word(name, 0));
            let role = Role::Register { next: register.next };
            draft.variables.push((register.node, Variable { word, bit: draft.words[word].width, role }));
            draft.words[word].width += 1;
        }
        for port in &self.inputs {
            let word = draft.add_word(&port.name, port.nets.len());
            let inputs = bits(port).into_iter().enumerate();
            draft.variables.extend(inputs.map(|(bit, lit)| (lit.node(), Variable { word, bit, role: Role::Input })));
        }
        // What a box puts out, or a loop holds, can be anything.
        let word = draft.add_word("", 1);
        let leaves = (1..draft.nodes.len()).filter(|&node| design.network.nodes[node].operands().is_none());
        draft.variables.extend(leaves.map(|node| (node, Variable { word, bit: 0, role: Role::Input })));
        draft
    }

    pub fn form(&self, design: &Design) -> Form {
        let netlist = design.wiring.netlist();
        let mut draft = self.draft(design, |_| "state".into());
        let boundary: HashSet<_> = draft.variables.iter().map(|&(node, _)| node).collect();
        let nets = self.gates.iter().flat_map(|&gate| netlist.pins(gate));
        let inner = nets.map(|&net| design.net(net).node()).filter(|node| !boundary.contains(node));
        let inner = inner.sorted().dedup().map(Lit::of).collect_vec();
        // A payload's gates AND the whole comparison with a net or two each.
        let feeds_payload = |node: usize| {
            let width = design.widths[node];
            let adds_little = design.network.readers.iter(node).all(|reader| design.widths[reader] <= width + 2);
            usize::from(width) >= LEAST_COMPARED && design.fan_out(node) > 1 && adds_little
        };
        let is_partial = |node: usize| !boundary.contains(&node) && design.is_partial_and(node) && !feeds_payload(node);
        for &root in inner.iter().filter(|lit| !is_partial(lit.node())) {
            let members = design.network.conjuncts(root, is_partial);
            if members.len() >= LEAST_COMPARED {
                draft.add_comparison("comparison", root.node(), members);
            }
        }
        draft.signals.push(Signal { output: None, bits: inner });
        draft.finish()
    }
}
