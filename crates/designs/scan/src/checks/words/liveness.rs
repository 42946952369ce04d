//! Which nodes reach an output, and which would no longer do so if some wires were cut.

use std::collections::VecDeque;

use foldhash::HashSet;
use laocoon_logic::Adjacency;

use super::graph::{Graph, Kind};

const NONE: u32 = u32::MAX;

/// A tree of shortest paths to the outputs. Only the nodes below a cut in it can lose their way.
pub struct Liveness {
    parents: Vec<u32>,
    children: Adjacency<u32>,
    /// A node's subtree is the nodes whose `first` lies in its `first..end`.
    first: Vec<u32>,
    end: Vec<u32>,
}

impl Liveness {
    pub fn new(graph: &Graph) -> Self {
        let mut parents = vec![NONE; graph.len()];
        let mut order = Vec::new();
        let mut pending: VecDeque<_> = graph.of_kind(Kind::Output).chain(graph.of_kind(Kind::Box)).collect();
        // Node 0, the constant, is the root.
        pending.iter().for_each(|&output| parents[output] = 0);
        while let Some(node) = pending.pop_front() {
            order.push(node);
            for operand in graph.operands(node).iter().filter(|lit| !lit.is_constant()) {
                if parents[operand.node()] == NONE {
                    parents[operand.node()] = node as u32;
                    pending.push_back(operand.node());
                }
            }
        }
        let mut sizes = vec![1; graph.len()];
        for &node in order.iter().rev() {
            sizes[parents[node] as usize] += sizes[node];
        }
        let mut first = vec![0; graph.len()];
        let mut end = vec![1; graph.len()];
        for &node in &order {
            let parent = parents[node] as usize;
            first[node] = end[parent];
            end[node] = first[node] + 1;
            end[parent] += sizes[node];
        }
        let upward = Adjacency::build(graph.len(), |node, list| {
            if parents[node] != NONE {
                list.push(parents[node]);
            }
        });
        Self { children: upward.reversed(|parent| parent as usize), parents, first, end }
    }

    #[inline]
    pub fn is_live(&self, node: usize) -> bool {
        self.parents[node] != NONE
    }

    /// The nodes that are left with no path to an output; `None` if more than `most` are in doubt.
    ///
    /// `keeps(reader, operand)` says whether a wire is still there, and only the `changed` readers have lost any.
    pub fn orphans(
        &self,
        graph: &Graph,
        changed: impl Iterator<Item = usize>,
        keeps: impl Fn(usize, usize) -> bool,
        most: usize,
    ) -> Option<HashSet<usize>> {
        let mut pending = Vec::new();
        for reader in changed {
            pending.extend(self.children.iter(reader).filter(|&child| !keeps(reader, child)));
        }
        let mut subtrees: Vec<_> = pending.iter().map(|&root| self.first[root]..self.end[root]).collect();
        subtrees.sort_unstable_by_key(|subtree| subtree.start);
        subtrees.dedup_by(|inner, outer| inner.start < outer.end);
        let is_below_cut = |node: usize| {
            let after = subtrees.partition_point(|subtree| subtree.start <= self.first[node]);
            after > 0 && subtrees[after - 1].contains(&self.first[node])
        };
        let kept_readers = |node| {
            let keeps = &keeps;
            graph.readers(node).filter(move |&reader| self.is_live(reader) && keeps(reader, node))
        };

        let mut doubted = HashSet::default();
        while let Some(node) = pending.pop() {
            if !doubted.contains(&node) && kept_readers(node).all(is_below_cut) {
                doubted.insert(node);
                pending.extend(self.children.iter(node));
                if doubted.len() > most {
                    return None;
                }
            }
        }
        pending.extend(doubted.iter().filter(|&&node| kept_readers(node).any(|reader| !doubted.contains(&reader))));
        while let Some(node) = pending.pop() {
            if doubted.remove(&node) {
                let operands = graph.operands(node).iter().map(|lit| lit.node());
                pending.extend(operands.filter(|&operand| keeps(node, operand)));
            }
        }
        Some(doubted)
    }
}
