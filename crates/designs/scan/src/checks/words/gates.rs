//! From a candidate back to a netlist's gates.

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_logic::{Adjacency, Lit};
use laocoon_netlist::{GateId, NetId};

use super::analysis::Analysis;
use super::candidates::Candidate;
use crate::design::Design;

pub struct GateMap<'a> {
    pub design: &'a Design<'a>,
    /// For each node of the design's logic, its value in the graph.
    pub values: Vec<Option<Lit>>,
    /// For each node of the graph, the gates that compute it.
    makers: Adjacency<GateId>,
}

impl<'a> GateMap<'a> {
    pub fn new(design: &'a Design<'a>, analysis: &Analysis, values: Vec<Option<Lit>>) -> Self {
        let made_by = |gate: GateId| {
            let values = &values;
            let nets = design.driven_by(gate).filter(move |&net| design.originates(gate, net));
            nets.filter_map(move |net| Some((values[design.circuit.logic().net(net).node()]?.node(), gate)))
        };
        let makers = Adjacency::from_pairs(analysis.graph.len(), || design.netlist.gates().flat_map(made_by));
        Self { design, values, makers }
    }

    pub fn value(&self, net: NetId) -> Option<Lit> {
        let lit = self.design.circuit.logic().net(net);
        Some(self.values[lit.node()]?.inverted_if(lit.is_inverted()))
    }

    pub fn makers(&self, node: usize) -> &[GateId] {
        self.makers.of(node)
    }

    /// The gates of its own nodes and of its sites, with the buffers and inner gates that only those read.
    pub fn gates(&self, candidate: &Candidate) -> Vec<GateId> {
        let wiring = &self.design.wiring;
        let site_gates: HashSet<_> = candidate.sites.iter().flat_map(|site| self.makers(site.node)).collect();
        let nodes = candidate.nodes.iter().copied().chain(candidate.sites.iter().map(|site| site.node));
        let mut pending = nodes.flat_map(|node| self.makers(node)).copied().collect_vec();
        let mut found: HashSet<_> = pending.iter().copied().collect();
        while let Some(gate) = pending.pop() {
            for net in self.design.read_by(gate) {
                let is_hosts = self.value(net).is_some_and(|value| !candidate.own.contains(&value.node()));
                if wiring.readers(net).iter().any(|pin| !found.contains(&pin.gate)) {
                    continue;
                }
                for driver in wiring.drivers(net).iter().map(|pin| pin.gate) {
                    let belongs = !is_hosts || !self.design.computes(driver) && !site_gates.contains(&gate);
                    if belongs && found.insert(driver) {
                        pending.push(driver);
                    }
                }
            }
        }
        found.into_iter().sorted().collect()
    }
}
