//! The triggers of a region: rare nets that, held at their usual value, leave the most of it with nothing to do.

use std::cmp::Reverse;
use std::collections::VecDeque;

use itertools::Itertools;
use laocoon_logic::{Adjacency, Lit};

use super::region::Region;

/// The highest chance of a value that can be a trigger's.
const RARE: f64 = 0.15;
/// Rarer is better down to a chance of one in two to this power, below which chances are only estimates.
const RAREST_BITS: f64 = 14.0;
/// A second trigger on the same net must be this rare, and have as many nodes behind it.
const CONVINCING_BITS: usize = 7;
const MOST_TRIGGERS: usize = 4;
/// Trying a net costs a pass over the region, so a large one tries only those nearest its payload.
const TRIED_NODES: usize = 5_000_000;
const FEWEST_TRIED: usize = 16;

/// The one with most behind it first. Each is true when it is on.
pub(super) fn find(region: &Region) -> Vec<Lit> {
    let ends = region.exits.iter().chain(&region.dead_ends).map(|&(_, lit)| lit);
    let mut roots = ends.chain(region.loops.iter().map(|element| element.pins[1])).collect_vec();
    if roots.is_empty() {
        roots.extend(region.elements.values().map(|element| element.pins[1]).sorted());
    }
    let mut triggers = Vec::<Lit>::new();
    let mut waiting = vec![true; region.nodes.len()];
    while triggers.len() < MOST_TRIGGERS {
        let idle = triggers.iter().map(|&on| !on).collect_vec();
        let in_use = |reduced: &[Lit]| region.influence(roots.iter().copied(), |lit| lit.image(reduced));
        let count = |inside: &[bool]| (1..inside.len()).filter(|&node| inside[node] && !region.is_tap(node)).count();
        let before = in_use(&region.assuming(&idle));
        let worth = |on: Lit| {
            let reduced = region.assuming(&[&idle[..], &[!on]].concat());
            let freed = count(&before) - count(&in_use(&reduced));
            let depends = region.depending_on(|node| node == on.node());
            // A payload that is spliced in goes on passing the host's value; a part of the trigger passes nothing.
            let passes = roots.iter().any(|root| depends[root.node()] && !reduced[root.node()].is_constant());
            let rarity = (-region.probability(on).log2()).min(RAREST_BITS) as usize;
            let is_convincing = passes && rarity >= CONVINCING_BITS && freed >= CONVINCING_BITS;
            if !waiting[on.node()] && !is_convincing {
                return None;
            }
            Some(freed * rarity * if passes { 2 } else { 1 })
        };
        let tried = candidates(region, &roots).into_iter().filter(|on| before[on.node()]);
        let tried = tried.take(FEWEST_TRIED.max(TRIED_NODES / region.nodes.len()));
        let Some((best, _)) = tried.filter_map(|on| Some((on, worth(on)?))).min_by_key(|&(_, worth)| Reverse(worth))
        else {
            break;
        };
        let governed = governed(region, best);
        let open = roots.iter().copied().filter(|root| !governed[root.node()]);
        waiting =
            region.influence(open, |lit| lit).into_iter().zip(waiting).map(|(now, earlier)| now && earlier).collect();
        triggers.push(best);
    }
    triggers
}

/// The rare values of its own nets, the nearest to `roots` first. What lies behind a rare stored bit only arms it.
fn candidates(region: &Region, roots: &[Lit]) -> Vec<Lit> {
    let mut seen = vec![false; region.nodes.len()];
    let mut pending = VecDeque::from(roots.to_vec());
    let mut found = Vec::new();
    let mut is_payload = region.depending_on(|node| region.rings.iter().any(|ring| ring.value.node() == node));
    for (_, lit) in region.dead_ends.iter() {
        is_payload[lit.node()] = true;
    }
    while let Some(lit) = pending.pop_front() {
        if !std::mem::replace(&mut seen[lit.node()], true) {
            let rare = [lit, !lit].into_iter().find(|&on| region.probability(on) <= RARE && !region.is_clock(on));
            let rare = rare.filter(|&on| region.is_on_own_net(on) && !is_payload[on.node()]);
            found.extend(rare);
            if rare.is_none() || !region.elements.contains_key(&lit.node()) {
                pending.extend(region.sources(lit.node()));
            }
        }
    }
    found
}

/// For each node, whether the trigger reaches it in any number of cycles.
fn governed(region: &Region, on: Lit) -> Vec<bool> {
    let edges_to = |node: usize| region.sources(node).map(move |source| (source.node(), node as u32));
    let readers = Adjacency::from_pairs(region.nodes.len(), || (0..region.nodes.len()).flat_map(edges_to));
    readers.reachable_from([on.node()])
}
