//! What is worked out once for a design, and shared by its findings.

use foldhash::HashSet;
use laocoon_logic::{RandomRun, SignalProbabilities};
use laocoon_netlist::NetId;

use super::reach::Reach;
use crate::design::Design;

/// Cycles of 512 sequences each: fewer where they would take more node evaluations than this.
const SIMULATED_NODES: usize = 40_000_000;
const SIMULATED_CYCLES: [usize; 2] = [16, 256];

pub(super) struct DesignFacts<'a> {
    pub design: &'a Design<'a>,
    pub probabilities: SignalProbabilities,
    pub reach: Reach,
    /// For each node, a net that carries it or its inverse.
    pub net_of_node: Vec<NetId>,
    pub outputs: HashSet<NetId>,
    pub clocks: HashSet<usize>,
    pub seed: u64,
}

impl<'a> DesignFacts<'a> {
    pub fn new(design: &'a Design<'a>, seed: u64) -> Self {
        let netlist = design.netlist;
        let logic = design.circuit.logic();
        let cycles = (SIMULATED_NODES / logic.nodes().len()).clamp(SIMULATED_CYCLES[0], SIMULATED_CYCLES[1]);
        let run = RandomRun { batches: 1, cycles, seed, ..RandomRun::default() };
        let ((probabilities, clocks), reach) = rayon::join(
            || {
                let activity = design.circuit.activity(&run);
                let clocks = netlist.nets().filter(|&net| activity.is_clock(net)).map(|net| logic.net(net).node());
                (SignalProbabilities::new(&design.circuit, &activity), clocks.collect())
            },
            || Reach::new(design),
        );
        let mut net_of_node = vec![NetId::OPEN; logic.nodes().len()];
        for &net in design.wiring.order().iter().rev() {
            net_of_node[logic.net(net).node()] = net;
        }
        for (cut, value) in logic.feedback().iter() {
            net_of_node[cut.node()] = net_of_node[value.node()];
        }
        Self { design, probabilities, reach, net_of_node, outputs: netlist.outputs().collect(), clocks, seed }
    }
}
