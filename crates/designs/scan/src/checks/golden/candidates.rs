//! The gates to blame for a difference, in groups that act together.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_core::counted;
use laocoon_logic::Lit;
use laocoon_netlist::{GateId, NetId};
use laocoon_prove::{Comparison, NodeMatch};

use super::edits::Edits;
use crate::candidate::Candidate;
use crate::design::Design;
use crate::result::Change;

/// Further groups are merged into the last.
const MOST_GROUPS: usize = 16;

/// The added and changed gates, and those that were rewired to anything else.
pub(super) fn of_edits(design: &Design, edits: &Edits) -> Vec<Candidate> {
    let mut changes: HashMap<_, _> = edits.added.iter().map(|&gate| (gate, Change::Added)).collect();
    let is_added = |net: &NetId| design.wiring.drivers(*net).iter().any(|pin| changes.contains_key(&pin.gate));
    let moved = edits.rewired.iter().filter(|(_, nets)| nets.is_empty() || !nets.iter().all(is_added)).collect_vec();
    changes.extend(edits.changed.iter().map(|&gate| (gate, Change::Changed)));
    changes.extend(moved.into_iter().map(|&(gate, _)| (gate, Change::Rewired)));

    let wrong_nets =
        edits.rewired.iter().flat_map(|(_, nets)| nets).chain(edits.rewired_outputs.iter().map(|(_, net)| net));
    let misread = wrong_nets.copied().counts();
    let readers = |group: &[GateId]| {
        group.iter().flat_map(|&gate| design.driven_by(gate)).filter_map(|net| misread.get(&net)).sum()
    };
    let mut groups = groups(design, changes.keys().copied());
    groups.retain(|group| {
        readers(group) > 0 || group.iter().any(|&gate| design.computes(gate) || changes[&gate] != Change::Added)
    });
    let candidate = |group: Vec<GateId>| {
        let count = |change| group.iter().filter(|gate| changes[gate] == change).count();
        let sentences = [
            (count(Change::Added), "gate", "that the golden netlist lacks"),
            (count(Change::Changed), "gate", "with another function than in the golden netlist"),
            (count(Change::Rewired), "gate", "with other inputs than in the golden netlist"),
            (readers(&group), "pin", "of the host moved onto its nets"),
        ];
        let said = sentences.into_iter().filter(|(count, ..)| *count > 0);
        Candidate {
            evidence: said.map(|(count, noun, rest)| format!("{} {rest}", counted(count, noun))).collect(),
            gates: group.into_iter().map(|gate| (gate, Some(changes[&gate]))).collect(),
            ..Candidate::default()
        }
    };
    merged(groups).into_iter().map(candidate).collect()
}

/// In a restructured design: the logic behind what differs, back to the nets that the golden netlist has too.
pub(super) fn of_comparison(design: &Design, comparison: &Comparison, unused: &[GateId]) -> Vec<Candidate> {
    let netlist = design.netlist;
    let logic = design.circuit.logic();
    let node_match = |net| comparison.node_matches[logic.net(net).node()];
    let extra: HashSet<_> = comparison.extra_bits.iter().map(|&bit| logic.storage()[bit].gate).collect();
    let differing: HashSet<_> = comparison.differing.iter().map(|lit| lit.node()).collect();
    let twins = comparison.twins.iter().map(|twin| logic.storage()[twin.design].gate);
    let ends = netlist.outputs().chain(twins.flat_map(|gate| design.read_by(gate)));
    // A pin may reach its stored bit through logic inside the cell, which no net carries.
    let behind = logic.cone(differing.iter().map(|&node| Lit::of(node)));
    let roots = extra.iter().chain(unused).copied().collect_vec();
    let mut pending = ends.filter(|&net| behind[logic.net(net).node()]).collect_vec();
    let last_gates = pending.iter().flat_map(|&net| design.wiring.drivers(net)).map(|pin| pin.gate).collect_vec();
    pending.extend(roots.iter().flat_map(|&gate| design.read_by(gate)));
    let mut found: HashSet<_> = roots.into_iter().collect();
    while let Some(net) = pending.pop() {
        if node_match(net) == NodeMatch::Same {
            continue;
        }
        for pin in design.wiring.drivers(net) {
            if !netlist.cell_of(pin.gate).is_sequential() && found.insert(pin.gate) {
                pending.extend(design.read_by(pin.gate));
            }
        }
    }
    // The host's logic after a payload differs too, but only as rarely as the payload acts.
    let is_odd = |net| node_match(net) == NodeMatch::None;
    found.retain(|&gate| design.read_by(gate).chain(design.driven_by(gate)).any(is_odd));
    // An edit can make a net equal to another of the golden netlist's.
    if found.is_empty() {
        found.extend(last_gates);
    }
    let mut groups = groups(design, found.into_iter()).into_iter().enumerate().collect_vec();
    groups.retain(|(rank, group)| *rank == 0 || group.iter().any(|gate| extra.contains(gate)));
    let candidate = |group: Vec<GateId>| Candidate {
        evidence: vec![format!(
            "{} with no equal in the golden netlist; as the design is restructured, some may be the host's",
            counted(group.len(), "gate")
        )],
        gates: group.into_iter().map(|gate| (gate, None)).collect(),
        ..Candidate::default()
    };
    merged(groups.into_iter().map(|(_, group)| group).collect()).into_iter().map(candidate).collect()
}

/// The sets in which one gate drives another, the largest first.
fn groups(design: &Design, gates: impl Iterator<Item = GateId>) -> Vec<Vec<GateId>> {
    let mut left: HashSet<_> = gates.collect();
    let mut groups = Vec::new();
    for start in left.iter().copied().sorted() {
        let mut group = Vec::new();
        let mut pending = vec![start];
        while let Some(gate) = pending.pop() {
            if left.remove(&gate) {
                group.push(gate);
                let drivers = design.read_by(gate).flat_map(|net| design.wiring.drivers(net));
                pending.extend(
                    drivers
                        .chain(design.driven_by(gate).flat_map(|net| design.wiring.readers(net)))
                        .map(|pin| pin.gate),
                );
            }
        }
        group.sort_unstable();
        if !group.is_empty() {
            groups.push(group);
        }
    }
    groups.sort_by_key(|group| Reverse(group.len()));
    groups
}

fn merged(mut groups: Vec<Vec<GateId>>) -> Vec<Vec<GateId>> {
    if groups.len() > MOST_GROUPS {
        let rest = groups.split_off(MOST_GROUPS - 1).concat();
        groups.push(rest);
    }
    groups
}
