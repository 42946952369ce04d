//! Where the reference has `x`, synthesis picks among the signals at hand. A leak hidden there must bring in others.

use foldhash::{HashMap, HashSet};
use laocoon_logic::{Graph, Lit, Node};

use crate::cases::Cases;
use crate::sat::{Outcome, Work};

const CONFLICTS: u64 = 1_000;

/// Whether `ours` is shown to depend on a leaf that none of `theirs` reads.
pub(super) fn reads_more(graph: &mut Graph, ours: Lit, theirs: &[Lit], cases: &mut Cases, work: &mut Work) -> bool {
    let mut seen = HashSet::from_iter([0]);
    cone(graph, theirs, &mut seen);
    let own = cone(graph, &[ours], &mut seen);
    work.spend(seen.len() / 4);
    if own.iter().all(|&node| graph.nodes()[node] != Node::Leaf) {
        return false;
    }
    let mut images = HashMap::<usize, Lit>::default();
    let image = |images: &HashMap<usize, Lit>, lit: Lit| {
        images.get(&lit.node()).map_or(lit, |new| new.inverted_if(lit.is_inverted()))
    };
    for node in own {
        let copy = graph.copy(graph.nodes()[node], |lit| image(&images, lit));
        images.insert(node, copy.unwrap_or(Lit::FALSE));
    }
    cases.tell_apart(graph, Lit::TRUE, [ours, image(&images, ours)], CONFLICTS, work) == Outcome::Possible
}

/// In order, the nodes that the roots read and that were not yet seen.
fn cone(graph: &Graph, roots: &[Lit], seen: &mut HashSet<usize>) -> Vec<usize> {
    let mut new = Vec::new();
    let mut pending = roots.to_vec();
    while let Some(lit) = pending.pop() {
        if seen.insert(lit.node()) {
            new.push(lit.node());
            pending.extend(graph.nodes()[lit.node()].operands().into_iter().flatten());
        }
    }
    new.sort_unstable();
    new
}
