//! The outputs that a net can reach in any number of cycles, with scan off.

use itertools::Itertools;
use laocoon_netlist::{Direction, Lit};

use crate::design::{Design, port_bits};

pub(super) struct Reach {
    /// From a node to one that depends on it, in order.
    edges: Vec<(u32, u32)>,
    starts: Vec<u32>,
    outputs: Vec<(usize, String)>,
}

impl Reach {
    pub fn new(design: &Design) -> Self {
        let (logic, scans) = (design.circuit.logic(), &design.circuit.controls().scan_enables);
        let reduce = logic.assuming(scans.iter().map(|scan| logic.input(scan.input).inverted_if(scan.active_high)));
        let operators = logic.operators().flat_map(|(node, operands)| operands.map(|operand| (operand, node)));
        let stored = logic.elements().flat_map(|element| element.pins.map(|pin| (pin, element.value.node())));
        let is_variable = |lit| !reduce(lit).is_constant();
        let edges = operators.chain(stored).filter(|&(from, to)| is_variable(from) && is_variable(Lit::of(to)));
        let edges = edges.map(|(from, to)| (from.node() as u32, to as u32)).sorted_unstable().collect_vec();
        let mut starts = vec![0; logic.nodes().len() + 1];
        edges.iter().for_each(|&(from, _)| starts[from as usize + 1] += 1);
        (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        let nodes = design.netlist.outputs().map(|net| logic.net(net).node());
        Self { edges, starts, outputs: nodes.zip(port_bits(design.netlist, Direction::Input)).collect() }
    }

    pub fn outputs(&self, sources: impl Iterator<Item = Lit>) -> Vec<String> {
        let (mut reached, mut pending) = (vec![false; self.starts.len()], sources.map(Lit::node).collect_vec());
        while let Some(node) = pending.pop() {
            if node != 0 && !std::mem::replace(&mut reached[node], true) {
                let onward = &self.edges[self.starts[node] as usize..self.starts[node + 1] as usize];
                pending.extend(onward.iter().map(|&(_, to)| to as usize));
            }
        }
        self.outputs.iter().filter(|(node, _)| reached[*node]).map(|(_, name)| name.clone()).collect()
    }
}
