//! What is worked out once for a design, and shared by its candidates.

use super::activity::Activity;
use super::flow::Flow;
use super::graph::Graph;
use super::liveness::Liveness;
use super::loops::SelfLoops;
use super::machines::{Machine, Machines};
use super::rarity::Rarity;
use super::registers::{RegisterKind, register_kinds};
use super::reset::Rest;

pub struct Analysis {
    pub graph: Graph,
    pub rest: Rest,
    pub liveness: Liveness,
    pub loops: SelfLoops,
    /// By signal.
    pub kinds: Vec<Option<RegisterKind>>,
    pub rarity: Rarity,
    pub activity: Activity,
    pub flow: Flow,
    machines: Machines,
}

impl Analysis {
    pub fn new(graph: Graph, rest: Rest) -> Self {
        let loops = SelfLoops::new(&graph);
        let kinds = register_kinds(&graph);
        let rarity = Rarity::new(&graph, &rest, &loops, &kinds);
        let ((liveness, flow), activity) = rayon::join(
            || {
                let liveness = Liveness::new(&graph);
                let flow = Flow::new(&graph, &liveness);
                (liveness, flow)
            },
            || Activity::new(&graph, &rarity.idle, &rest.resets),
        );
        let machines = Machines::new(&graph);
        Self { graph, rest, liveness, loops, kinds, rarity, activity, flow, machines }
    }

    pub fn machine(&self, signal: usize) -> Option<&Machine> {
        let make = || Machine::new(&self.graph, &self.loops, &self.rarity.idle, &self.rest.resets, signal);
        self.machines.get(signal, make)
    }

    /// Of the register that a node belongs to.
    pub fn register_kind(&self, node: usize) -> Option<RegisterKind> {
        self.kinds[self.graph.signal_id(node)]
    }

    pub fn is_reset(&self, node: usize) -> bool {
        self.rest.resets.iter().any(|reset| reset.node() == node)
    }
}
