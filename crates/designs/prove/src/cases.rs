//! Values for a graph's leaves: random ones, and those that the solver finds, kept until they are worth simulating.

use laocoon_logic::{Graph, Lit, Node};
use rand::RngCore;

use crate::sat::{Outcome, Sat, Work};

/// Every solution assigns every variable, so the solver is renewed once it has this many and has been of some use.
const STALE_VARIABLES: usize = 2_000;
const STALE_CALLS: usize = 40;
/// A pass of simulation over this many nodes takes as long as finding a case does.
const NODES_FOR_EACH_CASE: usize = 30_000;

/// Half of the lanes are even. The others lean either way, and so reach long carries and wide comparisons.
pub(crate) fn leaning_word(rng: &mut impl RngCore) -> u64 {
    const SLIGHTLY: u64 = 0x0000_ffff_0000_0000;
    const STRONGLY: u64 = 0xffff_0000_0000_0000;
    const UPWARD: u64 = 0xff00_ff00_0000_0000;
    let mut word = rng.next_u64();
    word &= !(SLIGHTLY | STRONGLY) | rng.next_u64() & rng.next_u64();
    word &= !STRONGLY | rng.next_u64() & rng.next_u64();
    word ^ UPWARD
}

/// A solver for many small questions about one graph, with the cases that it has found.
pub(crate) struct Cases {
    sat: Sat,
    calls: usize,
    /// For each, the leaves that the solver set.
    found: Vec<Vec<Lit>>,
}

impl Cases {
    pub fn new() -> Self {
        Self { sat: Sat::new(), calls: 0, found: Vec::new() }
    }

    /// Looks for a case in which the two differ while `care` holds, and keeps it.
    pub fn tell_apart(
        &mut self,
        graph: &Graph,
        care: Lit,
        [a, b]: [Lit; 2],
        conflicts: u64,
        work: &mut Work,
    ) -> Outcome {
        if a == b {
            return Outcome::Impossible;
        }
        self.calls += 1;
        if self.calls > STALE_CALLS && self.sat.variable_count() > STALE_VARIABLES {
            work.spend_on_pass(graph.nodes().len());
            self.sat = Sat::new();
            self.calls = 0;
        }
        let outcome = match self.sat.solve(graph, &[care, a, !b], conflicts, work) {
            Outcome::Impossible => self.sat.solve(graph, &[care, !a, b], conflicts, work),
            other => other,
        };
        if outcome == Outcome::Possible {
            self.found.push(self.sat.true_leaves().collect());
        }
        outcome
    }

    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    pub fn is_worth_simulating(&self, nodes: usize) -> bool {
        self.found.len() > (nodes / NODES_FOR_EACH_CASE).min(63)
    }

    /// A word for each node, of which the leaves' are set. The first lanes are the cases. The others stray a little
    /// from them, and so show other rare behaviour too.
    pub fn take(&mut self, nodes: &[Node], rng: &mut impl RngCore) -> Vec<u64> {
        let mut words = vec![0; nodes.len()];
        for leaf in (1..nodes.len()).filter(|&index| nodes[index] == Node::Leaf) {
            words[leaf] = rng.next_u64();
        }
        let count = self.found.len();
        for (place, case) in self.found.drain(..).enumerate() {
            let lanes = (place..64).step_by(count).fold(0, |lanes, lane| lanes | 1u64 << lane);
            for leaf in case {
                let strays = (0..5).fold(!(1 << place), |strays, _| strays & rng.next_u64());
                let word = if leaf.is_inverted() { strays } else { !strays };
                words[leaf.node()] = words[leaf.node()] & !lanes | word & lanes;
            }
        }
        words
    }
}
