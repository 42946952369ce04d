//! From a match's nodes to the netlist's gates and nets.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_logic::{Adjacency, Lit};
use laocoon_netlist::{Direction, GateId, NetId};

use crate::design::Design;
use crate::extent::Extent;

pub(crate) struct GateMap<'a> {
    design: &'a Design<'a>,
    /// For each node, the nets that carry it or its inverse, each after those that it is made from.
    nets: Adjacency<NetId>,
    is_port: HashSet<NetId>,
}

impl<'a> GateMap<'a> {
    pub fn new(design: &'a Design<'a>) -> Self {
        let wires = || design.wiring.order().iter().filter(|net| net.is_wire());
        let nets =
            Adjacency::from_pairs(design.network.nodes.len(), || wires().map(|&net| (design.net(net).node(), net)));
        Self { design, nets, is_port: design.wiring.netlist().outputs().collect() }
    }

    /// A net for the literal, and whether it carries the inverse.
    pub fn net(&self, lit: Lit) -> Option<(NetId, bool)> {
        if lit.is_constant() {
            return Some((NetId::constant(lit == Lit::TRUE), false));
        }
        let net = *self.nets.of(lit.node()).first()?;
        Some((net, self.design.net(net) != lit))
    }

    /// `outputs` are the design's literals for the pattern's output bits.
    pub fn gates(&self, extent: &Extent, outputs: &[Lit]) -> Vec<GateId> {
        let wiring = self.design.wiring;
        let operators: HashSet<_> = extent.operators.iter().copied().collect();
        let registers = extent.stored.iter().filter_map(|&node| self.design.register(node));
        let mut gates: HashSet<_> = registers.map(|register| register.gate).collect();
        // Inside a cell that also does the host's work, a root has no net; then its operands have.
        for &node in &extent.operators {
            let computing = self.nets.of(node).iter().filter(|&&net| !self.is_passed_on(net));
            gates.extend(computing.flat_map(|&net| wiring.drivers(net)).map(|pin| pin.gate));
        }
        for &lit in outputs.iter().filter(|lit| !lit.is_constant()) {
            let nets = self.nets.of(lit.node());
            if let Some(&net) = nets.iter().find(|&&net| self.design.net(net) == lit)
                && nets.first().is_some_and(|&first| first != net && wiring.readers(first).len() == 1)
            {
                gates.extend(wiring.drivers(net).iter().map(|pin| pin.gate));
            }
        }
        // Inverters, buffers and the gates before clocks and asynchronous pins belong to whoever alone needs them.
        let mut pending = gates.iter().copied().sorted().collect_vec();
        let mut readers_inside = HashMap::<NetId, usize>::default();
        while let Some(gate) = pending.pop() {
            for net in self.read_by(gate) {
                let count = readers_inside.entry(net).or_default();
                *count += 1;
                let node = self.design.net(net).node();
                let is_inner = operators.contains(&node) && !extent.exposed.contains(&node);
                let is_exclusive = *count == wiring.readers(net).len() && !self.is_port.contains(&net);
                let is_passed_on = self.is_passed_on(net);
                let is_host = node != 0 && extent.boundary.contains(&node) && !is_passed_on;
                if (is_exclusive && !is_host) || (is_inner && is_passed_on) {
                    let drivers = wiring.drivers(net).iter().map(|pin| pin.gate);
                    pending.extend(
                        drivers.filter(|&driver| {
                            !wiring.netlist().cell_of(driver).is_sequential() && gates.insert(driver)
                        }),
                    );
                }
            }
        }
        gates.into_iter().sorted().collect()
    }

    /// Whether, in normal operation, the net's gate only hands on one of its inputs.
    fn is_passed_on(&self, net: NetId) -> bool {
        let node = self.design.net(net).node();
        self.design.wiring.fan_in(net).any(|input| self.design.net(input).node() == node)
    }

    fn read_by(&self, gate: GateId) -> impl Iterator<Item = NetId> {
        let netlist = self.design.wiring.netlist();
        let pins = netlist.cell_of(gate).pins.iter().zip(netlist.pins(gate));
        pins.filter(|(pin, net)| pin.direction != Direction::Output && net.is_wire()).map(|(_, &net)| net)
    }
}
