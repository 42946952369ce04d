//! The pieces of a design that might be a Trojan.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_logic::Lit;

use super::analysis::Analysis;
use super::graph::{Graph, Kind, Role};
use super::registers::RegisterKind;
use super::tie_off::{MOST_NODES, TieOff};

/// A condition is tried if it is at least this rare, or is false after reset.
const LEAST_BITS: f64 = 2.0;

/// How a candidate is picked out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Anchor {
    /// All that the design does without while this is false.
    Condition(Lit),
    /// All that it does without while this register stays at rest.
    Register(usize),
    /// All that only this output port shows.
    Port(usize),
    /// Connected logic that reaches no output.
    Unobserved(Vec<usize>),
}

/// A node of the host that a candidate acts on.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub node: usize,
    /// What the node passes on while the trigger is off, if that is one of its operands' values.
    pub ordinary: Option<Lit>,
}

impl Site {
    /// The value that a multiplexer passes on only while the trigger is on.
    pub fn dropped_arm(&self, graph: &Graph, candidate: &Candidate) -> Option<Lit> {
        let (Kind::Mux, &[select, low, high]) = (graph.kind(self.node), graph.operands(self.node)) else { return None };
        let is_high_at_rest = *candidate.constants.get(&select.node())?;
        Some(if is_high_at_rest { low } else { high })
    }
}

pub struct Candidate {
    pub anchor: Anchor,
    /// The literals that are held off.
    pub triggers: Vec<Lit>,
    /// Its own logic, in order.
    pub nodes: Vec<usize>,
    pub own: HashSet<usize>,
    /// Those of its nodes that are constant while it is off, with their values.
    pub constants: HashMap<usize, bool>,
    pub sites: Vec<Site>,
}

pub fn anchors(analysis: &Analysis) -> Vec<Anchor> {
    let Analysis { graph, liveness, rarity, rest, kinds, .. } = analysis;
    let mut anchors = Vec::new();
    for &node in graph.conditions.iter().filter(|&&node| liveness.is_live(node)) {
        if !matches!(graph.kind(node), Kind::And | Kind::Xor | Kind::Mux) {
            continue;
        }
        for on in [Lit::of(node), !Lit::of(node)] {
            let is_off_at_rest = rest.values[node] == Some(on.is_inverted());
            let reads_order = || graph.signal(node).role == Role::Order;
            if rarity.bits(on) >= LEAST_BITS || rarity.instant_bits(on) >= LEAST_BITS || is_off_at_rest && reads_order()
            {
                anchors.push(Anchor::Condition(on));
            }
        }
    }
    for (signal, word) in graph.signals.iter().enumerate() {
        let is_live = graph.members(signal).any(|node| liveness.is_live(node));
        if is_live && kinds[signal].is_some_and(|kind| kind != RegisterKind::Data) {
            anchors.push(Anchor::Register(signal));
        } else if word.role == Role::Output {
            anchors.push(Anchor::Port(signal));
        }
    }
    anchors.extend(unobserved(analysis).into_iter().map(Anchor::Unobserved));
    anchors
}

/// The connected pieces of logic, with some state, in words of which no bit reaches an output.
fn unobserved(analysis: &Analysis) -> Vec<Vec<usize>> {
    let Analysis { graph, liveness, .. } = analysis;
    let is_state = |node: usize| matches!(graph.kind(node), Kind::Register | Kind::Memory);
    let is_idle = |signal: usize| {
        graph.signals[signal].role != Role::Input && !graph.members(signal).any(|node| liveness.is_live(node))
    };
    let mut is_free: Vec<_> = (0..graph.signals.len()).map(is_idle).collect();
    let mut pieces = Vec::new();
    for start in (1..graph.len()).filter(|&node| is_state(node)) {
        let mut pending = vec![graph.signal_id(start)];
        let mut piece = Vec::new();
        while let Some(signal) = pending.pop() {
            if !std::mem::replace(&mut is_free[signal], false) {
                continue;
            }
            for node in graph.members(signal) {
                piece.push(node);
                let operands = graph.operands(node).iter().filter(|lit| !lit.is_constant()).map(|lit| lit.node());
                pending.extend(operands.chain(graph.readers(node)).map(|other| graph.signal_id(other)));
            }
        }
        if !piece.is_empty() {
            pieces.push(piece);
        }
    }
    pieces
}

impl Candidate {
    /// `None` where nothing, or too much, hangs on the anchor.
    pub fn new(analysis: &Analysis, anchor: Anchor) -> Option<Self> {
        let Analysis { graph, liveness, rarity, .. } = analysis;
        let triggers = match &anchor {
            Anchor::Condition(on) => vec![*on],
            Anchor::Register(signal) => {
                let bits = graph.members(*signal).filter(|&node| graph.kind(node) == Kind::Register);
                let bits = bits.filter(|&bit| liveness.is_live(bit));
                bits.map(|bit| Lit::of(bit).inverted_if(rarity.idle[bit])).collect()
            }
            Anchor::Port(_) | Anchor::Unobserved(_) => Vec::new(),
        };
        let mut constants = HashMap::default();
        let mut sites = Vec::new();
        let own = match &anchor {
            Anchor::Unobserved(nodes) => nodes.iter().copied().collect(),
            Anchor::Port(signal) => {
                let outputs = graph.members(*signal);
                let own = liveness.orphans(
                    graph,
                    outputs.clone(),
                    |reader, _| graph.signal_id(reader) != *signal,
                    MOST_NODES,
                )?;
                let shown = outputs.filter(|&output| own.contains(&graph.operands(output)[0].node()));
                sites.extend(shown.map(|node| Site { node, ordinary: None }));
                own
            }
            Anchor::Condition(_) | Anchor::Register(_) => {
                let tied = TieOff::new(analysis, &triggers)?;
                let (own, touched) = tied.removed_and_sites()?;
                for node in touched {
                    let value = tied.value(Lit::of(node));
                    sites.push(Site { node, ordinary: Some(value).filter(|value| value.node() != node) });
                }
                for &node in &own {
                    let value = tied.value(Lit::of(node));
                    if value.is_constant() {
                        constants.insert(node, value == Lit::TRUE);
                    }
                }
                own
            }
        };
        let nodes = own.iter().copied().sorted_unstable().collect_vec();
        if nodes.iter().all(|&node| graph.kind(node) == Kind::Input) {
            return None;
        }
        Some(Self { anchor, triggers, nodes, own, constants, sites })
    }

    /// What its sites read of it, once for each site: each is false while it is held off.
    pub fn acting(&self, graph: &Graph) -> impl Iterator<Item = Lit> {
        let read = self.sites.iter().flat_map(|site| graph.operands(site.node)).map(|lit| lit.node());
        read.filter_map(|node| Some(Lit::of(node).inverted_if(*self.constants.get(&node)?)))
    }

    /// The words that its own logic and its sites belong to, in order.
    pub fn signals(&self, analysis: &Analysis) -> Vec<usize> {
        let nodes = self.nodes.iter().copied().chain(self.sites.iter().map(|site| site.node));
        nodes.map(|node| analysis.graph.signal_id(node)).sorted_unstable().dedup().collect()
    }
}
