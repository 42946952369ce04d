//! How values flow between whole words: how far each is from the ports, and from one another.

use std::collections::VecDeque;

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_logic::Adjacency;

use super::graph::{Graph, Role};
use super::liveness::Liveness;

/// Distances count the registers passed, up to this.
pub const FAR: u8 = 6;
/// Words visited in a search around one candidate.
const SEARCHED_WORDS: usize = 600;

pub struct Flow {
    pub readers: Adjacency<u32>,
    pub sources: Adjacency<u32>,
    pub from_input: Vec<u8>,
    pub to_output: Vec<u8>,
    /// The same along buses alone: how soon a word can be written, or read, from outside.
    pub data_from_input: Vec<u8>,
    pub data_to_output: Vec<u8>,
}

pub fn stores(role: Role) -> bool {
    matches!(role, Role::Register | Role::Counter | Role::Latch | Role::Memory)
}

/// The registers passed before each word that is reached from `starts`, through the words that `admits` lets in.
fn distances(
    graph: &Graph,
    edges: &Adjacency<u32>,
    starts: impl Iterator<Item = usize>,
    admits: impl Fn(usize) -> bool,
    most: usize,
) -> HashMap<usize, u8> {
    let mut found = HashMap::with_capacity_and_hasher(SEARCHED_WORDS, Default::default());
    let mut level: VecDeque<_> = starts.collect();
    for &start in &level {
        found.insert(start, 0);
    }
    for distance in 0..FAR {
        let mut beyond = VecDeque::new();
        while let Some(word) = level.pop_front() {
            for other in edges.iter(word).filter(|&other| admits(other)) {
                if found.len() >= most {
                    return found;
                }
                found.entry(other).or_insert_with(|| {
                    if stores(graph.signals[other].role) {
                        beyond.push_back(other)
                    } else {
                        level.push_back(other)
                    }
                    distance
                });
            }
        }
        level = beyond;
    }
    found
}

impl Flow {
    pub fn new(graph: &Graph, liveness: &Liveness) -> Self {
        let words = graph.signals.len();
        let sources = Adjacency::build(words, |word, list| {
            let operands =
                graph.members(word).filter(|&node| liveness.is_live(node)).flat_map(|node| graph.operands(node));
            let others = operands.filter(|lit| !lit.is_constant()).map(|lit| graph.signal_id(lit.node()) as u32);
            list.extend(others.filter(|&other| other as usize != word).sorted_unstable().dedup());
        });
        let readers = sources.reversed(|word| word as usize);
        let table = |edges: &Adjacency<u32>, role: Role, least_width: usize| {
            let admits = |word: usize| graph.signals[word].width >= least_width;
            let is_port = |word: usize| [role, Role::Box].contains(&graph.signals[word].role);
            let ports = (0..words).filter(|&word| is_port(word) && admits(word));
            let mut table = vec![FAR; words];
            for (word, distance) in distances(graph, edges, ports, admits, usize::MAX) {
                table[word] = distance;
            }
            table
        };
        Self {
            from_input: table(&readers, Role::Input, 0),
            to_output: table(&sources, Role::Output, 0),
            data_from_input: table(&readers, Role::Input, 2),
            data_to_output: table(&sources, Role::Output, 2),
            readers,
            sources,
        }
    }

    /// The nearest words after these, with the registers that lie between.
    pub fn downstream(&self, graph: &Graph, starts: impl Iterator<Item = usize>) -> HashMap<usize, u8> {
        distances(graph, &self.readers, starts, |_| true, SEARCHED_WORDS)
    }

    /// The nearest words before these, by way of those that `admits` lets in.
    pub fn upstream(
        &self,
        graph: &Graph,
        starts: impl Iterator<Item = usize>,
        admits: impl Fn(usize) -> bool,
    ) -> HashMap<usize, u8> {
        distances(graph, &self.sources, starts, admits, SEARCHED_WORDS)
    }
}
