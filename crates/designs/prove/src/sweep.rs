//! SAT sweeping: nodes that simulation cannot tell apart are proved equal and merged, from the inputs onward, so that
//! each proof is small.

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_logic::{Graph, Lit, Node};
use rand::RngCore;

use crate::cases::{Cases, leaning_word};
use crate::sat::{Outcome, Work};
use crate::window::{equal_by_solver, equal_by_table};

const RANDOM_WORDS: usize = 32;
const CONFLICTS: u64 = 2_000;
/// After a pair that was too hard, most that read it are too.
const CONFLICTS_AFTER_FAILURE: u64 = 50;
/// Questions about whole cones may take this much work, and this much more for each node that has been swept. The
/// others are put to a window, whose cost does not grow with the design.
const WORK_AT_FIRST: f64 = 1e8;
const WORK_FOR_EACH_NODE: f64 = 200.0;
/// Of the nodes that a case has parted from their leader and that simulation has yet to, so many are tried as equals.
const RECENT_RIVALS: usize = 3;
/// The same for those that the solver left undecided, and that read some node of so many levels before.
const UNDECIDED_RIVALS: usize = 32;
const NEARBY_LEVELS: usize = 3;

pub(crate) struct Swept {
    /// Nodes that were proved equal are one here.
    pub graph: Graph,
    /// For each node of the graph that was swept.
    pub images: Vec<Lit>,
}

/// Only the `mergeable` nodes are compared. The cone of each of `roots` is done in turn, which keeps the solver small.
pub(crate) fn sweep(
    graph: &Graph,
    roots: &[Lit],
    mergeable: &[bool],
    rng: &mut impl RngCore,
    work: &mut Work,
) -> Swept {
    let nodes = graph.nodes();
    let order = depth_first(nodes, roots);
    let mut classes = Classes::new(nodes, order.iter().copied().filter(|&index| mergeable[index]).collect());
    for _ in 0..RANDOM_WORDS {
        classes.refine(|_| leaning_word(rng), work);
    }
    let mut sweeper = Sweeper {
        classes,
        reduced: Graph::default(),
        images: vec![Lit::FALSE; nodes.len()],
        levels: vec![0],
        follows_failure: vec![false],
        cases: Cases::new(),
        rivals: HashMap::default(),
        undecided: HashMap::default(),
        allowance: Work::new(WORK_AT_FIRST),
    };
    for index in order {
        let is_new = sweeper.copy(index, nodes[index]);
        if is_new && mergeable[index] && !work.is_spent() {
            sweeper.merge(index, rng, work);
        }
    }
    Swept { graph: sweeper.reduced, images: sweeper.images }
}

/// The leaves, then the cone of each root, then the rest. The constant is left out.
fn depth_first(nodes: &[Node], roots: &[Lit]) -> Vec<usize> {
    let mut is_done: Vec<_> = nodes.iter().map(|node| *node == Node::Leaf).collect();
    let mut order: Vec<_> = (1..nodes.len()).filter(|&index| is_done[index]).collect();
    let mut pending = Vec::new();
    for root in roots.iter().map(|root| root.node()).chain(0..nodes.len()) {
        pending.push(root);
        while let Some(&index) = pending.last() {
            match nodes[index].operands().into_iter().flatten().find(|operand| !is_done[operand.node()]) {
                Some(operand) => pending.push(operand.node()),
                None => {
                    pending.pop();
                    if !std::mem::replace(&mut is_done[index], true) {
                        order.push(index);
                    }
                }
            }
        }
    }
    order
}

struct Sweeper<'a> {
    classes: Classes<'a>,
    reduced: Graph,
    images: Vec<Lit>,
    /// These two are for the nodes of `reduced`.
    levels: Vec<u32>,
    follows_failure: Vec<bool>,
    cases: Cases,
    /// For each leader, the followers that the waiting cases part from it, as literals of `reduced` in its polarity.
    rivals: HashMap<usize, Vec<Lit>>,
    /// The nodes that could not be told from their leader, nor proved equal to it, by each node shortly before them.
    undecided: HashMap<usize, Vec<usize>>,
    allowance: Work,
}

impl Sweeper<'_> {
    /// Returns whether the node is an operator, and may yet be merged.
    fn copy(&mut self, index: usize, node: Node) -> bool {
        let copy = self.reduced.copy(node, |lit| lit.image(&self.images));
        self.images[index] = copy.unwrap_or_else(|| self.reduced.leaf());
        if let Some(added) = self.reduced.nodes().get(self.levels.len()) {
            let operands = || added.operands().into_iter().flatten().map(Lit::node);
            self.levels.push(operands().map(|operand| self.levels[operand] + 1).max().unwrap_or(0));
            self.follows_failure.push(operands().any(|operand| self.follows_failure[operand]));
        }
        self.allowance.earn(WORK_FOR_EACH_NODE);
        copy.is_some()
    }

    fn merge(&mut self, index: usize, rng: &mut impl RngCore, work: &mut Work) {
        loop {
            let leader = self.classes.leaders[index];
            let first = self.images[leader.node()];
            let own = self.images[index].inverted_if(leader.is_inverted());
            if own == first || leader.node() == index {
                return;
            }
            let recent = self.rivals.get(&leader.node()).into_iter().flatten().rev().take(RECENT_RIVALS).copied();
            let mut equal = [first]
                .into_iter()
                .chain(recent)
                .find(|&other| other == own || equal_by_table(self.reduced.nodes(), &self.levels, [own, other], work));
            if equal.is_none() {
                equal = self.undecided_equal(own, leader.node(), work);
            }
            if equal.is_none() {
                match self.solve([own, first], work) {
                    Outcome::Impossible => equal = Some(first),
                    Outcome::Possible => self.rivals.entry(leader.node()).or_default().push(own),
                    Outcome::Unknown => {
                        self.follows_failure[own.node()] = true;
                        for node in self.shortly_before(own) {
                            self.undecided.entry(node).or_default().push(index);
                        }
                        return;
                    }
                }
            }
            if let Some(equal) = equal {
                self.images[index] = equal.inverted_if(leader.is_inverted());
                return;
            }
            if !self.cases.is_worth_simulating(self.images.len()) {
                return;
            }
            let words = self.cases.take(self.reduced.nodes(), rng);
            self.classes.refine(|leaf| words[self.images[leaf].node()], work);
            self.rivals.clear();
        }
    }

    fn shortly_before(&self, lit: Lit) -> Vec<usize> {
        let mut nodes = vec![lit.node()];
        for _ in 0..NEARBY_LEVELS {
            let operands = nodes.iter().flat_map(|&node| self.reduced.nodes()[node].operands()).flatten();
            nodes = operands.map(Lit::node).chain(nodes.iter().copied()).sorted_unstable().dedup().collect();
        }
        nodes
    }

    /// Two nodes that are rarely 1 may be equal, though neither could be told from the constant.
    fn undecided_equal(&self, own: Lit, leader: usize, work: &mut Work) -> Option<Lit> {
        if self.undecided.is_empty() {
            return None;
        }
        let nearby = self.shortly_before(own).into_iter().rev().filter_map(|node| self.undecided.get(&node));
        let nearby = nearby.flat_map(|nodes| nodes.iter().rev().take(UNDECIDED_RIVALS));
        let alike = nearby.filter(|&&node| self.classes.leaders[node].node() == leader).unique().take(UNDECIDED_RIVALS);
        let mut rivals = alike.map(|&node| self.images[node].inverted_if(self.classes.leaders[node].is_inverted()));
        rivals.find(|&other| other == own || equal_by_table(self.reduced.nodes(), &self.levels, [own, other], work))
    }

    fn solve(&mut self, pair: [Lit; 2], work: &mut Work) -> Outcome {
        if self.allowance.is_spent() {
            let is_equal = equal_by_solver(self.reduced.nodes(), &self.levels, pair, work);
            return if is_equal { Outcome::Impossible } else { Outcome::Unknown };
        }
        let follows_failure = pair.iter().any(|lit| self.follows_failure[lit.node()]);
        let conflicts = if follows_failure { CONFLICTS_AFTER_FAILURE } else { CONFLICTS };
        let before = work.left();
        let outcome = self.cases.tell_apart(&self.reduced, Lit::TRUE, pair, conflicts, work);
        self.allowance.earn(work.left() - before);
        outcome
    }
}

/// The sets of nodes that have been equal, or opposite, on every input so far.
struct Classes<'a> {
    nodes: &'a [Node],
    leaves: Vec<usize>,
    /// For each node, the first of its set.
    leaders: Vec<Lit>,
    /// In the order in which they are swept.
    followers: Vec<usize>,
    words: Vec<u64>,
}

impl<'a> Classes<'a> {
    fn new(nodes: &'a [Node], members: Vec<usize>) -> Self {
        let mut words = vec![0; nodes.len()];
        Graph::simulate(nodes, &mut words);
        let leaders = words.iter().map(|&word| Lit::FALSE.inverted_if(word != 0)).collect();
        let leaves = (1..nodes.len()).filter(|&index| nodes[index] == Node::Leaf).collect();
        Self { nodes, leaves, leaders, followers: members, words }
    }

    fn refine(&mut self, mut leaf_word: impl FnMut(usize) -> u64, work: &mut Work) {
        for &leaf in &self.leaves {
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
