//! Pieces of a design that could be a Trojan, because the rest would work as usual without them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_netlist::{Lit, Node};

use crate::graph::{Graph, Kind};
use crate::survey::Survey;

/// A trigger is on in at most this share of random cycles, unless it is the one bit that leaves a counter.
const COMMONEST_TRIGGER: f64 = 0.35;
/// Limits on a piece, in nodes, and on pieces within pieces. They keep the work linear in the design's size.
const MOST_CORE: usize = 2000;
const MOST_PAYLOAD: usize = 2000;
const MOST_NESTING: u8 = 48;
const FEWEST_TERMS: usize = 4;
const FEWEST_GENERATOR_BITS: usize = 6;

/// Enough to draw an [`Outline`] again.
#[derive(Clone, Debug)]
pub enum Seed {
    /// A rare value, with all the logic that serves it alone.
    Trigger(Lit),
    /// The same, stopping at stored bits.
    Decoder(Lit),
    /// Connected logic that reaches no output.
    Unobserved(Vec<u32>),
    /// Stored bits that feed one another through XORs, and read little else.
    Generator(Vec<u32>),
}

pub struct Outline {
    pub fire: Option<Lit>,
    pub core: HashSet<usize>,
    /// The nodes that become constants or wires while `fire` is false, each with what it becomes.
    /// Empty where they are too many to list.
    pub payload: HashMap<usize, Lit>,
}

pub fn seeds(survey: &Survey) -> Vec<Seed> {
    let mut seeds = rare_values(survey);
    seeds.extend(unobserved(&survey.graph).into_iter().map(Seed::Unobserved));
    seeds.extend(generators(&survey.graph).map(Seed::Generator));
    seeds
}

fn rare_values(survey: &Survey) -> Vec<Seed> {
    #[derive(Clone, Copy, Default)]
    struct Below {
        widest: usize,
        stored: usize,
        xors: usize,
        nesting: u8,
    }
    let (graph, mut seeds) = (&survey.graph, Vec::new());
    let mut totals = vec![Below::default(); graph.len() + 1];
    for node in graph.dominators.serving(graph.len())[1..].iter().rev().map(|&node| node as usize) {
        let (kind, fire, mut below) = (graph.kinds[node], survey.rare_side(node), totals[node]);
        below.widest = below.widest.max(if kind == Kind::And { graph.terms.of(node).len() } else { 0 });
        below.stored += usize::from(kind == Kind::Stored);
        below.xors += usize::from(kind == Kind::Xor);
        let has_terms = matches!(kind, Kind::And | Kind::Xor | Kind::Stored);
        let size = graph.dominators.serving(node).len();
        let is_sizeable = below.widest >= FEWEST_TERMS || below.stored >= 3 || below.widest >= 3 && size >= 5;
        // However small, a condition may be the carry into an adder that was put in for it.
        let is_read_by = |kind| graph.term_readers.iter(node).any(|reader| graph.kinds[reader] == kind);
        let may_carry = || size >= 4 && is_read_by(Kind::Xor) && is_read_by(Kind::And);
        let is_counter = kind == Kind::Stored && below.stored >= 4 && below.xors >= 2;
        if has_terms && (is_sizeable || may_carry()) && (survey.share(fire) <= COMMONEST_TRIGGER || is_counter) {
            if size <= MOST_CORE && below.nesting < MOST_NESTING {
                seeds.push(Seed::Trigger(fire));
            }
            let is_decoder = kind == Kind::And && graph.terms.of(node).len() >= FEWEST_TERMS;
            seeds.extend((is_decoder && below.stored > 0).then_some(Seed::Decoder(fire)));
            below.nesting = below.nesting.saturating_add(1);
        }
        let parent = &mut totals[graph.dominators.parent(node).unwrap_or(graph.len())];
        *parent = Below {
            widest: parent.widest.max(below.widest),
            stored: parent.stored + below.stored,
            xors: parent.xors + below.xors,
            nesting: parent.nesting.max(below.nesting),
        };
    }
    seeds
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
    let (mut taken, mut pieces) = (vec![false; graph.len()], Vec::new());
    for start in (0..graph.len()).filter(is_unobserved).filter(|&node| graph.kinds[node] != Kind::Inner) {
        if !taken[start] {
            let joined = |node| graph.wires.iter(node).chain(graph.wire_readers.iter(node)).filter(is_unobserved);
            let piece = flood([start], usize::MAX, joined).unwrap_or_default();
            piece.iter().for_each(|&node| taken[node] = true);
            pieces.push(piece.into_iter().map(|node| node as u32).collect());
        }
    }
    pieces
}

fn generators(graph: &Graph) -> impl Iterator<Item = Vec<u32>> {
    graph.wires.cycles(&graph.wire_readers).into_iter().filter(|cycle| {
        let count = |kind| cycle.iter().filter(|&&node| graph.kinds[node as usize] == kind).count();
        let is_live = graph.dominators.reaches_root(cycle[0] as usize);
        is_live && cycle.len() <= MOST_CORE && count(Kind::Stored) >= FEWEST_GENERATOR_BITS && count(Kind::Xor) > 0
    })
}

impl Seed {
    pub fn outline(&self, graph: &Graph) -> Option<Outline> {
        let set =
            |nodes: &[u32]| nodes.iter().map(|&node| node as usize).filter(|&node| graph.is_built(node)).collect();
        let (fire, core) = match self {
            Self::Trigger(fire) => (Some(*fire), set(graph.dominators.serving(fire.node()))),
            Self::Decoder(fire) => {
                let joins = |&node: &usize| {
                    graph.is_built(node)
                        && graph.kinds[node] != Kind::Stored
                        && graph.dominators.serves(node, fire.node())
                };
                (Some(*fire), flood([fire.node()], MOST_CORE, |node| graph.wires.iter(node).filter(joins))?)
            }
            Self::Unobserved(nodes) => (None, set(nodes)),
            Self::Generator(nodes) => (None, with_masked_bits(graph, set(nodes))),
        };
        let payload = fire.and_then(|fire| folded(graph, fire, &core)).unwrap_or_default();
        Some(Outline { fire, core, payload })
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
    let held = readers(&wider, &|node| graph.kinds[node] == Kind::Stored);
    let on_the_way =
        |node| graph.wires.iter(node).filter(|&other| wider.contains(&other) || graph.kinds[other] == Kind::Inner);
    core.extend(flood(held, usize::MAX, on_the_way).unwrap_or_default());
    core
}

/// What changes outside `core` when `fire` is tied to false; `None` if too much does.
fn folded(graph: &Graph, fire: Lit, core: &HashSet<usize>) -> Option<HashMap<usize, Lit>> {
    let mut values = HashMap::default();
    values.insert(fire.node(), Lit::FALSE.inverted_if(fire.is_inverted()));
    let readers = |node| graph.wire_readers.iter(node).filter(|reader| !core.contains(reader)).map(Reverse);
    let mut pending: BinaryHeap<_> = readers(fire.node()).collect();
    while let Some(Reverse(node)) = pending.pop() {
        let value = |lit: Lit| values.get(&lit.node()).map_or(lit, |value: &Lit| value.inverted_if(lit.is_inverted()));
        let folded = match graph.logic.nodes().get(node).filter(|_| !values.contains_key(&node)) {
            Some(&Node::And(a, b)) => Node::And(value(a), value(b)).folded(),
            Some(&Node::Xor(a, b)) => Node::Xor(value(a), value(b)).folded(),
            _ => None,
        };
        if let Some(folded) = folded {
            values.insert(node, folded);
            // What follows from wires alone, such as two copies cancelling, is the host's doing.
            pending.extend(readers(node).filter(|_| folded.is_constant()));
        }
        if values.len() > MOST_PAYLOAD {
            return None;
        }
    }
    values.remove(&fire.node());
    Some(values)
}
