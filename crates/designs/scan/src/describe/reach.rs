//! The outputs that a net can reach in any number of cycles, with scan off.

use itertools::Itertools;
use laocoon_logic::{Adjacency, Lit};
use laocoon_netlist::Direction;

use crate::design::{Design, port_bits};

pub(super) struct Reach {
    /// For each node, those that read it.
    readers: Adjacency<u32>,
    outputs: Vec<(usize, String)>,
}

impl Reach {
    pub fn new(design: &Design) -> Self {
        let logic = design.circuit.logic();
        let reduce = logic.assuming(design.circuit.controls().scan_off(logic));
        let operators = logic.operators().flat_map(|(node, operands)| operands.map(|operand| (operand, node)));
        let element_pins = logic.elements().flat_map(|element| element.pins.map(|pin| (pin, element.value.node())));
        let is_variable = |lit| !reduce(lit).is_constant();
        let edges = operators.chain(element_pins).filter(|&(from, to)| is_variable(from) && is_variable(Lit::of(to)));
        let edges = edges.map(|(from, to)| (from.node() as u32, to as u32)).collect_vec();
        let readers =
            Adjacency::from_pairs(logic.nodes().len(), || edges.iter().map(|&(from, to)| (from as usize, to)));
        let nodes = design.netlist.outputs().map(|net| logic.net(net).node());
        Self { readers, outputs: nodes.zip(port_bits(design.netlist, Direction::Input)).collect() }
    }

    pub fn outputs(&self, sources: impl Iterator<Item = Lit>) -> Vec<String> {
        let reached = self.readers.reachable_from(sources.filter(|source| !source.is_constant()).map(Lit::node));
        self.outputs.iter().filter(|(node, _)| reached[*node]).map(|(_, name)| name.clone()).collect()
    }
}
