//! The owner's tests define normal operation. A Trojan stays dormant in it, so it is among the logic that they never
//! exercise; and rare logic that they do fire is likely a feature.

mod replay;
pub mod result;
mod waves;

use itertools::Itertools;
use laocoon_logic::Lit;
use laocoon_netlist::Netlist;
use rayon::prelude::*;

use self::replay::Bench;
use self::result::TestRun;
pub use self::waves::Waves;
use super::settings::ScanError;
use super::words::WordView;
use crate::candidate::Candidate;

pub fn check_waves(netlist: &Netlist, tests: &[Waves]) -> Result<(), ScanError> {
    tests.iter().try_for_each(|waves| waves.bind(netlist.ports()).map(drop))
}

pub struct Coverage {
    pub runs: Vec<TestRun>,
    /// For each node of the graph, the one level that it kept in every test, if it did.
    kept: Vec<Option<bool>>,
}

impl Coverage {
    /// A waveform that does not fit the design, as it may not fit another build of it, is left out.
    pub fn new(view: &WordView, tests: &[Waves]) -> Self {
        let graph = view.graph();
        let mut seen: Vec<Option<[bool; 2]>> = vec![None; graph.len()];
        let runs = view.with_gates(|design, lits| {
            let (nodes, watched): (Vec<usize>, Vec<Lit>) =
                lits.iter().enumerate().filter_map(|(node, lit)| Some((node, (*lit)?))).unzip();
            let bench = Bench::new(design, &watched);
            let run = |waves: &Waves| Some(bench.run(waves, &waves.bind(design.netlist.ports()).ok()?));
            let (runs, levels): (Vec<_>, Vec<_>) = tests.par_iter().filter_map(run).unzip();
            for (place, &node) in nodes.iter().enumerate() {
                seen[node] = Some([0, 1].map(|level| levels.iter().any(|seen| seen[place][level])));
            }
            runs
        });
        let mut kept = vec![None; graph.len()];
        for node in 0..graph.len() {
            kept[node] = match seen[node] {
                Some([true, true]) => None,
                Some([false, false]) => Some(view.idle_level(node)),
                Some([_, is_high]) => Some(is_high),
                None => graph.settled(node, |operand| kept[operand]),
            };
        }
        Self { runs, kept }
    }

    /// Whether it has a trigger and can change an output, and the tests moved every condition in it.
    pub fn fires(&self, view: &WordView, candidate: &Candidate) -> bool {
        let nodes = view.nodes_of(candidate);
        let mut conditions = nodes.iter().copied().filter(|&node| !view.graph().is_wide(node) && view.is_live(node));
        let triggers = view.triggers_of(candidate, &nodes);
        let is_on = |&on: &Lit| self.kept[on.node()] != Some(on.is_inverted()) && view.is_live(on.node());
        !triggers.is_empty()
            && triggers.iter().all(is_on)
            && conditions.all(|node| self.kept[node].is_none() || view.is_reset_logic(node))
    }

    /// The most suspect first, up to `most` of them; and how many there are.
    pub fn unexercised(&self, view: &WordView, most: usize) -> (Vec<Candidate>, usize) {
        let pieces = view.dormant(&self.kept);
        let count = pieces.len();
        (pieces.into_iter().take(most).filter_map(|piece| view.dormant_candidate(piece)).collect_vec(), count)
    }
}
