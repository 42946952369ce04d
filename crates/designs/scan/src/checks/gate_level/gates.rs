//! From a subcircuit back to the netlist's gates.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_logic::{Adjacency, Connectivity, Lit, Logic};
use laocoon_netlist::{GateId, NetId, Netlist};

use super::graph::Graph;
use super::subcircuit::Subcircuit;

pub struct GateMap<'a> {
    wiring: &'a Connectivity<'a>,
    logic: &'a Logic,
    /// For each node, the gates that drive it or its inverse.
    drivers: Adjacency<GateId>,
    is_output: Vec<bool>,
}

fn outputs(netlist: &Netlist, gate: GateId) -> impl Iterator<Item = NetId> {
    netlist.cell_of(gate).drives().map(move |(pin, _)| netlist.pins(gate)[pin]).filter(|net| net.is_wire())
}

impl<'a> GateMap<'a> {
    pub fn new(wiring: &'a Connectivity<'a>, logic: &'a Logic) -> Self {
        let netlist = wiring.netlist();
        let mut is_output = vec![false; netlist.nets().len()];
        for net in netlist.outputs() {
            is_output[net.index()] = true;
        }
        let driven_nodes = |gate| outputs(netlist, gate).map(move |net| (logic.net(net).node(), gate));
        let drivers = Adjacency::from_pairs(logic.nodes().len(), || netlist.gates().flat_map(driven_nodes));
        Self { wiring, logic, drivers, is_output }
    }

    fn outputs(&self, gate: GateId) -> impl Iterator<Item = NetId> {
        outputs(self.wiring.netlist(), gate)
    }

    fn inputs(&self, gate: GateId) -> impl Iterator<Item = NetId> {
        let netlist = self.wiring.netlist();
        netlist.cell_of(gate).inputs().map(move |pin| netlist.pins(gate)[pin]).filter(|net| net.is_wire())
    }

    fn readers(&self, gate: GateId) -> impl Iterator<Item = GateId> {
        self.outputs(gate).flat_map(|net| self.wiring.readers(net)).map(|pin| pin.gate)
    }

    pub fn nodes_of(&self, gate: GateId) -> impl Iterator<Item = usize> {
        self.outputs(gate).map(|net| self.logic.net(net).node())
    }

    /// Whether the gate's outputs are all constants or copies of its inputs, once these nodes take these values.
    fn only_passes(&self, gate: GateId, values: &HashMap<usize, Lit>) -> bool {
        let node = |net| {
            let node = self.logic.net(net).node();
            values.get(&node).map_or(node, |value| value.node())
        };
        !self.wiring.netlist().cell_of(gate).is_sequential()
            && self
                .outputs(gate)
                .map(node)
                .all(|output| output == 0 || self.inputs(gate).any(|net| node(net) == output))
    }

    /// Buffers and inverters leave no node. One belongs when all that it drives does, or when it drives nothing.
    pub fn gates(&self, graph: &Graph, subcircuit: &Subcircuit) -> Vec<GateId> {
        let unchanged = HashMap::default();
        let is_buffer = |gate| self.only_passes(gate, &unchanged);
        let drivers = |node: &usize| self.drivers.of(*node).iter().copied();
        let mut values = subcircuit.payload.clone();
        values.extend(subcircuit.trigger.map(|trigger| (trigger.node(), Lit::FALSE)));
        let is_output = |gate| self.outputs(gate).any(|net| self.is_output[net.index()]);
        let is_exit = |node| graph.wire_readers.iter(node).any(|reader| !subcircuit.core.contains(&reader));
        let core = subcircuit.core.iter().flat_map(drivers).filter(|&gate| {
            let is_last = self.nodes_of(gate).any(is_exit);
            !is_buffer(gate) || !is_output(gate) && (!is_last || self.readers(gate).next().is_none())
        });
        let payload = subcircuit.payload.keys().flat_map(drivers);
        let mut found: HashSet<_> =
            core.chain(payload.filter(|&gate| !is_buffer(gate) && self.only_passes(gate, &values))).collect();

        let mut pending = found.iter().copied().collect_vec();
        let mut unclaimed_readers = HashMap::default();
        while let Some(gate) = pending.pop() {
            // A payload's other input is the host's own net, and so are the buffers on it.
            let is_victim = |net: &NetId| {
                let spliced = self.nodes_of(gate).filter_map(|node| subcircuit.payload.get(&node));
                let node = self.logic.net(*net).node();
                !values.contains_key(&node) && spliced.map(|value| value.node()).contains(&node)
            };
            for driver in self.inputs(gate).filter(|net| !is_victim(net)).flat_map(|net| self.wiring.drivers(net)) {
                if !found.contains(&driver.gate) && is_buffer(driver.gate) && !is_output(driver.gate) {
                    let left =
                        unclaimed_readers.entry(driver.gate).or_insert_with(|| self.readers(driver.gate).count());
                    *left -= 1;
                    if *left == 0 {
                        found.insert(driver.gate);
                        pending.push(driver.gate);
                    }
                }
            }
        }
        found.into_iter().sorted().collect()
    }
}
