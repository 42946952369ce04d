//! A candidate taken apart: what makes its trigger, what makes its payload, and what each reads of the host.

use foldhash::HashSet;
use itertools::Itertools;

use super::analysis::Analysis;
use super::candidates::Candidate;
use super::comparisons::{Comparison, comparisons};
use super::graph::Kind;

pub struct Parts<'a> {
    pub analysis: &'a Analysis,
    pub candidate: &'a Candidate,
    /// Its own nodes that the trigger depends on; all of them where it has none.
    pub trigger_nodes: HashSet<usize>,
    /// The host's nodes that those read, and that the rest of it reads. Clocks and resets are left out.
    pub trigger_taps: Vec<usize>,
    pub payload_taps: Vec<usize>,
    /// Its registers, each with those of its bits that are the candidate's own.
    pub registers: Vec<Vec<usize>>,
    pub comparisons: Vec<Comparison>,
}

impl<'a> Parts<'a> {
    pub fn new(analysis: &'a Analysis, candidate: &'a Candidate) -> Self {
        let graph = &analysis.graph;
        let operands = |node: usize| {
            let data =
                if graph.kind(node) == Kind::Register { &graph.operands(node)[..1] } else { graph.operands(node) };
            data.iter().filter(|lit| !lit.is_constant()).map(|lit| lit.node())
        };
        let is_own = |node: usize| candidate.own.contains(&node) && graph.kind(node) != Kind::Input;
        let mut pending = candidate.triggers.iter().map(|lit| lit.node()).collect_vec();
        if pending.is_empty() {
            pending.extend(&candidate.nodes);
        }
        let mut trigger_nodes = HashSet::default();
        while let Some(node) = pending.pop() {
            if is_own(node) && trigger_nodes.insert(node) {
                pending.extend(operands(node));
            }
        }
        let (in_trigger, in_payload): (Vec<_>, Vec<_>) =
            candidate.nodes.iter().partition(|node| trigger_nodes.contains(node));
        let is_tap = |&node: &usize| !is_own(node) && !analysis.is_reset(node);
        let trigger_taps = in_trigger.into_iter().flat_map(operands).filter(is_tap).sorted_unstable().dedup().collect();
        let mut payload_taps = in_payload.into_iter().flat_map(operands).collect_vec();
        for site in candidate.sites.iter().filter(|site| graph.kind(site.node) == Kind::Mux) {
            payload_taps.extend(site.dropped_arm(graph, candidate).map(|arm| arm.node()));
        }
        let payload_taps = payload_taps.into_iter().filter(is_tap).sorted_unstable().dedup().collect();

        let bits = candidate.nodes.iter().copied().filter(|&node| graph.kind(node) == Kind::Register);
        let by_word = bits.sorted_by_key(|&bit| graph.signal_id(bit)).chunk_by(|&bit| graph.signal_id(bit));
        let registers =
            by_word.into_iter().map(|(_, bits)| bits.sorted_by_key(|&bit| graph.nodes[bit].offset).collect()).collect();
        let comparisons = comparisons(graph, candidate);
        Self { analysis, candidate, trigger_nodes, trigger_taps, payload_taps, registers, comparisons }
    }

    pub fn words(&self, nodes: &[usize]) -> Vec<usize> {
        nodes.iter().map(|&node| self.analysis.graph.signal_id(node)).sorted_unstable().dedup().collect()
    }

    pub fn site_words(&self) -> Vec<usize> {
        self.words(&self.candidate.sites.iter().map(|site| site.node).collect_vec())
    }
}
