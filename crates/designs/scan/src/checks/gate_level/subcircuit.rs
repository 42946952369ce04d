//! Subcircuits of a design that could be a Trojan, because the rest would work as usual without them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_logic::{Lit, Node};

use super::graph::{Graph, Kind};
use super::node_stats::NodeStats;

/// A trigger is on in at most this share of random cycles, unless it is the one bit that leaves a counter.
const COMMONEST_TRIGGER: f64 = 0.35;
/// Limits on a subcircuit, in nodes, and on subcircuits within subcircuits. They keep the work linear in the design's size.
const MOST_CORE: usize = 2000;
const MOST_PAYLOAD: usize = 2000;
const MOST_NESTING: u8 = 48;
const FEWEST_TERMS: usize = 4;
const FEWEST_GENERATOR_BITS: usize = 6;

/// Enough to cut a [`Subcircuit`] out again.
#[derive(Clone, Debug)]
pub enum CandidateRoot {
    /// A rare value, with all the logic that serves it alone.
    Trigger(Lit),
    /// The same, stopping at stored bits.
    Decoder(Lit),
    /// Connected logic that reaches no output.
    Unobserved(Vec<u32>),
    /// Stored bits that feed one another through XORs, and read little else.
    Generator(Vec<u32>),
}

pub struct Subcircuit {
    pub trigger: Option<Lit>,
    pub core: HashSet<usize>,
    /// The nodes that become constants or wires while `trigger` is false, each with what it becomes.
    /// Empty where they are too many to list.
    pub payload: HashMap<usize, Lit>,
}

pub fn roots(stats: &NodeStats) -> Vec<CandidateRoot> {
    let mut roots = rare_values(stats);
    roots.extend(unobserved(&stats.graph).into_iter().map(CandidateRoot::Unobserved));
    roots.extend(generators(&stats.graph).map(CandidateRoot::Generator));
    roots
}

fn rare_values(stats: &NodeStats) -> Vec<CandidateRoot> {
    #[derive(Clone, Copy, Default)]
    struct Below {
        widest: usize,
        state_bits: usize,
        xors: usize,
        nesting: u8,
    }
    let graph = &stats.graph;
    let mut roots = Vec::new();
    let mut totals = vec![Below::default(); graph.len() + 1];
    for node in graph.dominators.serving(graph.len())[1..].iter().rev().map(|&node| node as usize) {
        let kind = graph.kinds[node];
        let trigger = stats.rare_side(node);
        let mut below = totals[node];
        below.widest = below.widest.max(if kind == Kind::And { graph.terms.of(node).len() } else { 0 });
        below.state_bits += usize::from(kind == Kind::State);
        below.xors += usize::from(kind == Kind::Xor);
        let has_terms = matches!(kind, Kind::And | Kind::Xor | Kind::State);
        let size = graph.dominators.serving(node).len();
        let is_sizeable = below.widest >= FEWEST_TERMS || below.state_bits >= 3 || below.widest >= 3 && size >= 5;
        // However small, a condition may be the carry into an adder that was put in for it.
        let is_read_by = |kind| graph.term_readers.iter(node).any(|reader| graph.kinds[reader] == kind);
        let may_carry = || size >= 4 && is_read_by(Kind::Xor) && is_read_by(Kind::And);
        let is_counter = kind == Kind::State && below.state_bits >= 4 && below.xors >= 2;
        if has_terms && (is_sizeable || may_carry()) && (stats.share(trigger) <= COMMONEST_TRIGGER || is_counter) {
            if size <= MOST_CORE && below.nesting < MOST_NESTING {
                roots.push(CandidateRoot::Trigger(trigger));
            }
            let is_decoder = kind == Kind::And && graph.terms.of(node).len() >= FEWEST_TERMS;
            if is_decoder && below.state_bits > 0 {
                roots.push(CandidateRoot::Decoder(trigger));
            }
            below.nesting = below.nesting.saturating_add(1);
        }
        let parent = &mut totals[graph.dominators.parent(node).unwrap_or(graph.len())];
        *parent = Below {
            widest: parent.widest.max(below.widest),
            state_bits: parent.state_bits + below.state_bits,
            xors: parent.xors + below.xors,
            nesting: parent.nesting.max(below.nesting),
        };
    }
    roots
}

/// The nodes that `next` leads to from `start`; `None` once there are more than `most`.
fn flood<I: Iterator<Item = usize>>(
    start: impl IntoIterator<Item = usize>,
    most: usize,
    next: impl Fn(usize) -> I,
) -> Option<HashSet<usize>> {
    let mut pending = start.into_iter().collect_vec();
    let mut found: HashSet<_> = pending.iter().copied().collect();
    while let Some(node) = pending.pop() {
        pending.extend(next(node).filter(|&other| found.insert(other)));
        if found.len() > most {
            return None;
        }
    }
    Some(found)
}

fn unobserved(graph: &Graph) -> Vec<Vec<u32>> {
    let is_unobserved = |node: &usize| graph.is_built(*node) && !graph.dominators.reaches_root(*node);
    let mut taken = vec![false; graph.len()];
    let mut subcircuits = Vec::new();
    for start in (0..graph.len()).filter(is_unobserved).filter(|&node| graph.kinds[node] != Kind::Inner) {
        if !taken[start] {
            let joined = |node| graph.wires.iter(node).chain(graph.wire_readers.iter(node)).filter(is_unobserved);
            let subcircuit = flood([start], usize::MAX, joined).unwrap_or_default();
            for &node in subcircuit.iter() {
                taken[node] = true;
            }
            subcircuits.push(subcircuit.into_iter().map(|node| node as u32).collect());
        }
    }
    subcircuits
}

fn generators(graph: &Graph) -> impl Iterator<Item = Vec<u32>> {
    graph.wires.cycles(&graph.wire_readers).into_iter().filter(|cycle| {
        let count = |kind| cycle.iter().filter(|&&node| graph.kinds[node as usize] == kind).count();
        let is_live = graph.dominators.reaches_root(cycle[0] as usize);
        is_live && cycle.len() <= MOST_CORE && count(Kind::State) >= FEWEST_GENERATOR_BITS && count(Kind::Xor) > 0
    })
}

impl CandidateRoot {
    pub fn subcircuit(&self, graph: &Graph) -> Option<Subcircuit> {
        let set =
            |nodes: &[u32]| nodes.iter().map(|&node| node as usize).filter(|&node| graph.is_built(node)).collect();
        let (trigger, core) = match self {
            Self::Trigger(trigger) => (Some(*trigger), set(graph.dominators.serving(trigger.node()))),
            Self::Decoder(trigger) => {
                let joins = |&node: &usize| {
                    graph.is_built(node)
                        && graph.kinds[node] != Kind::State
                        && graph.dominators.serves(node, trigger.node())
                };
                (Some(*trigger), flood([trigger.node()], MOST_CORE, |node| graph.wires.iter(node).filter(joins))?)
            }
            Self::Unobserved(nodes) => (None, set(nodes)),
            Self::Generator(nodes) => (None, with_masked_bits(graph, set(nodes))),
        };
        let payload = trigger.and_then(|trigger| folded(graph, trigger, &core)).unwrap_or_default();
        Some(Subcircuit { trigger, core, payload })
    }
}

/// A generator, the XORs that read it, and the stored bits that take either's values.
fn with_masked_bits(graph: &Graph, mut core: HashSet<usize>) -> HashSet<usize> {
    let readers = |nodes: &HashSet<usize>, wanted: &dyn Fn(usize) -> bool| {
        nodes.iter().flat_map(|&node| graph.term_readers.iter(node)).filter(|&reader| wanted(reader)).collect_vec()
    };
    let only_passes = |node| graph.kinds[node] == Kind::And && graph.terms.of(node).len() == 1;
    let mut wider = core.clone();
    wider.extend(readers(&core, &|node| graph.kinds[node] == Kind::Xor));
    wider.extend(readers(&wider, &only_passes));
    let held = readers(&wider, &|node| graph.kinds[node] == Kind::State);
    let on_the_way =
        |node| graph.wires.iter(node).filter(|&other| wider.contains(&other) || graph.kinds[other] == Kind::Inner);
    core.extend(flood(held, usize::MAX, on_the_way).unwrap_or_default());
    core
}

/// What changes outside `core` when `trigger` is tied to false; `None` if too much does.
fn folded(graph: &Graph, trigger: Lit, core: &HashSet<usize>) -> Option<HashMap<usize, Lit>> {
    let mut values = HashMap::default();
    values.insert(trigger.node(), Lit::FALSE.inverted_if(trigger.is_inverted()));
    let readers = |node| graph.wire_readers.iter(node).filter(|reader| !core.contains(reader)).map(Reverse);
    let mut pending: BinaryHeap<_> = readers(trigger.node()).collect();
    while let Some(Reverse(node)) = pending.pop() {
        let value = |lit: Lit| values.get(&lit.node()).map_or(lit, |value: &Lit| value.inverted_if(lit.is_inverted()));
        let folded = match graph.logic.nodes().get(node) {
            _ if values.contains_key(&node) => None,
            Some(&Node::And(a, b)) => Node::And(value(a), value(b)).folded(),
            Some(&Node::Xor(a, b)) => Node::Xor(value(a), value(b)).folded(),
            _ => None,
        };
        if let Some(folded) = folded {
            values.insert(node, folded);
            // What follows from wires alone, such as two copies cancelling, is the host's doing.
            if folded.is_constant() {
                pending.extend(readers(node));
            }
        }
        if values.len() > MOST_PAYLOAD {
            return None;
        }
    }
    values.remove(&trigger.node());
    Some(values)
}
