//! The ways from a secret to each outlet, by the wiring alone.

use std::collections::VecDeque;

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_logic::reachable;

use super::mixing::Mixing;
use super::result::{OutletKind, Route, Way};
use crate::checks::words::{Kind, WordView};

const NONE: u32 = u32::MAX;

/// A port, a load or an opaque cell that the secret reaches.
pub struct Reached {
    pub kind: OutletKind,
    /// The most direct one.
    pub way: Way,
    /// Its nodes that are reached in that way.
    pub ends: Vec<usize>,
    /// A shortest path from the secret to the first of them.
    pub path: Vec<usize>,
    /// The nodes of all such paths, back to where they leave the cipher.
    pub branch: HashSet<usize>,
    /// All the nodes of a load.
    pub load: Vec<usize>,
}

/// A tree of shortest paths from the secret.
struct Tree {
    way: Way,
    parents: Vec<u32>,
}

impl Tree {
    fn new(view: &WordView, mixing: &Mixing, way: Way, admits: impl Fn(usize, usize) -> bool) -> Self {
        let graph = view.graph();
        let mut parents = vec![NONE; graph.len()];
        mixing.secret.iter().for_each(|&node| parents[node] = node as u32);
        let mut pending: VecDeque<_> = mixing.secret.iter().copied().collect();
        while let Some(node) = pending.pop_front() {
            for reader in graph.readers(node) {
                if parents[reader] == NONE && mixing.is_tainted(reader) && admits(reader, node) {
                    parents[reader] = node as u32;
                    pending.push_back(reader);
                }
            }
        }
        Self { way, parents }
    }

    fn has(&self, node: usize) -> bool {
        self.parents[node] != NONE
    }

    fn path(&self, end: usize) -> Vec<usize> {
        let before = |&node: &usize| Some(self.parents[node] as usize).filter(|&parent| parent != node);
        let mut path = std::iter::successors(Some(end), before).collect_vec();
        path.reverse();
        path
    }
}

pub struct Paths<'a> {
    view: &'a WordView<'a>,
    mixing: &'a Mixing<'a>,
    results: Vec<usize>,
    /// From the most direct way to the least.
    trees: [Tree; 4],
}

impl<'a> Paths<'a> {
    pub fn new(view: &'a WordView<'a>, mixing: &'a Mixing<'a>) -> Self {
        let graph = view.graph();
        let results = mixing.result_ports();
        let is_result = |node: usize| graph.kind(node) == Kind::Output && results.contains(&graph.signal_id(node));
        let shown = (0..graph.len()).filter(|&node| is_result(node) && mixing.is_mixed(node));
        let shown: HashSet<_> = shown.map(|output| graph.operands(output)[0].node()).collect();
        // What is made from a bit that the result port shows gives nothing more away.
        let is_news = |reader: usize, operand: usize| !shown.contains(&operand) || is_result(reader);
        let is_unmixed = |reader, operand| is_news(reader, operand) && mixing.lets_through(reader, operand);
        let is_short = |reader, operand| is_unmixed(reader, operand) && !mixing.is_working_state(reader);
        let trees = [
            Tree::new(view, mixing, Way::ShortCut, is_short),
            Tree::new(view, mixing, Way::WorkingState, is_unmixed),
            Tree::new(view, mixing, Way::Mixed, is_news),
            Tree::new(view, mixing, Way::FromResult, |_, _| true),
        ];
        Self { view, mixing, results, trees }
    }

    pub fn outlets(&self) -> Vec<Reached> {
        let graph = self.view.graph();
        let mut outlets = Vec::new();
        let words = graph.of_kind(Kind::Output).chain(graph.of_kind(Kind::Box));
        for (signal, nodes) in words.into_group_map_by(|&node| graph.signal_id(node)).into_iter().sorted() {
            let kind = match graph.kind(nodes[0]) {
                Kind::Box => OutletKind::OpaqueCell,
                _ if self.results.contains(&signal) => OutletKind::ResultPort,
                _ => OutletKind::Port,
            };
            outlets.extend(self.reached(kind, &nodes));
        }
        for load in self.view.loads() {
            let state = load.iter().copied().filter(|&node| matches!(graph.kind(node), Kind::Register | Kind::Memory));
            let reached = self.reached(OutletKind::Load, &state.collect_vec());
            outlets.extend(reached.map(|reached| Reached { load, ..reached }));
        }
        outlets
    }

    fn reached(&self, kind: OutletKind, nodes: &[usize]) -> Option<Reached> {
        let graph = self.view.graph();
        let tree = self.trees.iter().find(|tree| nodes.iter().any(|&node| tree.has(node)))?;
        let ends = nodes.iter().copied().filter(|&node| tree.has(node)).collect_vec();
        let is_on_branch =
            |&node: &usize| tree.has(node) && !self.mixing.is_in_cipher(node) && !self.mixing.is_secret(node);
        let mut branch: HashSet<_> = ends.iter().copied().collect();
        let mut pending = ends.clone();
        while let Some(node) = pending.pop() {
            let operands = graph.operands(node).iter().map(|lit| lit.node());
            pending.extend(operands.filter(is_on_branch).filter(|&operand| branch.insert(operand)));
        }
        let path = tree.path(ends[0]);
        // A secret that steers the cipher's own control has left the intended path there.
        if tree.way == Way::ShortCut {
            branch.extend(
                path.iter().tuple_windows().skip_while(|&(&from, &to)| !self.steers(from, to)).map(|(_, to)| to),
            );
        }
        Some(Reached { kind, way: tree.way, ends, path, branch, load: Vec::new() })
    }

    /// Whether the one node is a condition of the other, and not its data.
    fn steers(&self, from: usize, to: usize) -> bool {
        let graph = self.view.graph();
        match graph.kind(to) {
            Kind::Mux => graph.operands(to)[0].node() == from,
            Kind::Register => graph.next(to).node() != from,
            Kind::And => graph.is_wide(to) != graph.is_wide(from) && self.mixing.secret_bits(to) > 1,
            _ => false,
        }
    }

    pub fn route(&self, outlet: &Reached) -> Route {
        let graph = self.view.graph();
        let steered = outlet.path.iter().tuple_windows().filter(|&(&from, &to)| self.steers(from, to));
        let steered = steered.map(|(_, &to)| to).collect_vec();
        let is_flag = |node: usize| graph.kind(node) == Kind::Register && !graph.is_wide(node);
        let chooses_delay = |&node: &usize| {
            graph.kind(node) == Kind::Mux && graph.operands(node)[1..].iter().any(|arm| is_flag(arm.node()))
        };
        let is_pin = outlet.kind == OutletKind::Port && !graph.is_wide(outlet.ends[0]);
        if is_pin && (outlet.path.iter().any(|&node| self.view.keeps_time(node)) || steered.iter().any(chooses_delay)) {
            Route::Latency
        } else if steered.is_empty() {
            Route::Data
        } else {
            Route::Condition
        }
    }

    /// The branch, with the triggers, counters and masks that exist only for it.
    pub fn own_logic(&self, outlet: &Reached) -> HashSet<usize> {
        let graph = self.view.graph();
        let is_side_logic =
            |&node: &usize| !self.mixing.is_tainted(node) && !matches!(graph.kind(node), Kind::Input | Kind::Constant);
        let operands = |node: usize| graph.operands(node).iter().map(|lit| lit.node());
        let mut is_own = reachable(graph.len(), outlet.branch.iter().copied(), |node, pending| {
            pending.extend(operands(node).filter(is_side_logic));
        });
        let mut pending = (0..graph.len()).filter(|&node| is_own[node]).filter(is_side_logic).collect_vec();
        while let Some(node) = pending.pop() {
            let serves_host = |reader: usize| !is_own[reader] && self.view.is_live(reader);
            if is_own[node] && graph.readers(node).any(serves_host) {
                is_own[node] = false;
                pending.extend(operands(node).filter(is_side_logic));
            }
        }
        let is_logic = |&node: &usize| is_own[node] && graph.kind(node) != Kind::Output;
        (0..graph.len()).filter(is_logic).chain(outlet.load.iter().copied()).collect()
    }
}
