//! SAT sweeping: nodes that simulation cannot tell apart are proved equal and merged, from the inputs onward, so that
//! each proof is small.

use foldhash::HashMap;
use laocoon_logic::{Graph, Lit, Node, splat};
use rand::RngCore;

use crate::sat::{Outcome, Sat, Work};

const RANDOM_WORDS: usize = 8;
const CONFLICTS: u64 = 1_000;
/// For a node whose answer is wanted for its own sake.
const CONFLICTS_IF_WANTED: u64 = 200_000;
/// Every solution assigns every variable, so the solver is renewed once it has this many and has been of some use.
const STALE_VARIABLES: usize = 3_000;
const STALE_CALLS: usize = 50;

/// Each table has a literal for each node of the graph that was swept.
pub(crate) struct Swept {
    /// Equal where the nodes were proved equal.
    pub proved: Vec<Lit>,
    /// Equal unless an input is known that tells the nodes apart.
    pub presumed: Vec<Lit>,
    /// Equal where random inputs did not tell them apart.
    pub alike: Vec<Lit>,
}

pub(crate) fn sweep(graph: &Graph, wanted: &[bool], rng: &mut impl RngCore, work: &mut Work) -> Swept {
    let nodes = graph.nodes();
    let mut classes = Classes::new(nodes, work);
    for _ in 0..RANDOM_WORDS {
        classes.refine(|_| rng.next_u64(), work);
    }
    let alike = classes.leaders.clone();

    let mut reduced = Graph::default();
    let mut proved = vec![Lit::FALSE; nodes.len()];
    let mut sat = Sat::new();
    let mut calls = 0;
    for index in 1..nodes.len() {
        let copy = reduced.copy(nodes[index], |lit| lit.image(&proved));
        proved[index] = copy.unwrap_or_else(|| reduced.leaf());
        while classes.leaders[index].node() != index && !work.is_spent() {
            let own = proved[index];
            let leader = classes.leaders[index].image(&proved);
            if own == leader {
                break;
            }
            calls += 1;
            if calls > STALE_CALLS && sat.variable_count() > STALE_VARIABLES {
                work.spend_on_pass(reduced.nodes().len());
                sat = Sat::new();
                calls = 0;
            }
            let conflicts = if wanted[index] { CONFLICTS_IF_WANTED } else { CONFLICTS };
            let differs = match sat.solve(&reduced, &[own, !leader], conflicts, work) {
                Outcome::Impossible => sat.solve(&reduced, &[!own, leader], conflicts, work),
                other => other,
            };
            match differs {
                Outcome::Impossible => proved[index] = leader,
                Outcome::Unknown => break,
                // Lane 0 is the solution. The others stray a little from it, and so split other rare nodes too.
                Outcome::Possible => classes.refine(
                    |leaf| {
                        let solved = if leaf <= index { sat.value(proved[leaf]) } else { None };
                        match solved {
                            Some(value) => splat(value) ^ (0..5).fold(!1, |strays, _| strays & rng.next_u64()),
                            None => rng.next_u64(),
                        }
                    },
                    work,
                ),
            }
        }
    }
    Swept { proved, presumed: classes.leaders, alike }
}

/// The sets of nodes that have been equal, or opposite, on every input so far.
struct Classes<'a> {
    nodes: &'a [Node],
    /// For each node, the first of its set.
    leaders: Vec<Lit>,
    followers: Vec<usize>,
    words: Vec<u64>,
}

impl<'a> Classes<'a> {
    fn new(nodes: &'a [Node], work: &mut Work) -> Self {
        let mut words = vec![0; nodes.len()];
        Graph::simulate(nodes, &mut words);
        work.spend(nodes.len());
        let leaders = words.iter().map(|&word| Lit::FALSE.inverted_if(word != 0)).collect();
        Self { nodes, leaders, followers: (1..nodes.len()).collect(), words }
    }

    fn refine(&mut self, mut leaf_word: impl FnMut(usize) -> u64, work: &mut Work) {
        for leaf in (1..self.nodes.len()).filter(|&index| self.nodes[index] == Node::Leaf) {
            self.words[leaf] = leaf_word(leaf);
        }
        Graph::simulate(self.nodes, &mut self.words);
        work.spend_on_pass(self.nodes.len() + self.followers.len());
        let mut new_leaders = HashMap::default();
        self.followers.retain(|&index| {
            let leader = self.leaders[index];
            let own = Lit::of(index).inverted_if(leader.is_inverted());
            let word = Graph::word(&self.words, own);
            if word != self.words[leader.node()] {
                let first = *new_leaders.entry((leader.node(), word)).or_insert(own);
                self.leaders[index] = first.inverted_if(leader.is_inverted());
            }
            self.leaders[index].node() != index
        });
    }
}
