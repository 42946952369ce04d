//! All patterns against one design.

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_logic::{Circuit, Connectivity};
use rayon::prelude::*;

use crate::cut::Cuts;
use crate::design::Design;
use crate::evidence::Evidence;
use crate::extent::Extent;
use crate::found::Match;
use crate::gates::GateMap;
use crate::pattern::Pattern;
use crate::search::{Assignment, Search, State};

/// A match with less weight is chance.
const LEAST_WEIGHT: f64 = 3.0;
/// No other seed is grown inside a match that explains this share of its pattern, or all its outputs.
const FINISHED_SHARE: f64 = 0.99;
const MOST_MATCHES_OF_A_FORM: usize = 16;

/// The matches of the patterns, the weightiest first. No two have most of their gates in common.
pub fn find(wiring: &Connectivity, circuit: &Circuit, patterns: &[Pattern]) -> Vec<Match> {
    let forms =
        patterns.iter().enumerate().flat_map(|(index, pattern)| pattern.forms().iter().map(move |form| (index, form)));
    let searches: Vec<_> =
        forms.collect_vec().into_par_iter().map(|(index, form)| (index, Search::new(form))).collect();
    let wanted: HashSet<_> = searches.iter().flat_map(|(_, search)| search.functions()).collect();
    let in_view = |design: Design| -> Vec<Match> {
        let cuts = Cuts::enumerate(&design.network, |function| wanted.contains(&function));
        let map = GateMap::new(&design);
        searches.par_iter().flat_map_iter(|(index, search)| matches(*index, search, &design, &cuts, &map)).collect()
    };
    let (mut found, in_reset) = rayon::join(
        || in_view(Design::in_operation(wiring, circuit)),
        || Design::in_reset(wiring, circuit).map(in_view),
    );
    found.extend(in_reset.into_iter().flatten());
    best_apart(found, |found| found.evidence.weight(), |found| found.gates.iter().map(|gate| gate.index()).collect())
}

fn matches(pattern: usize, search: &Search, design: &Design, cuts: &Cuts, map: &GateMap) -> Vec<Match> {
    let mut grown: Vec<(f64, Vec<usize>, Assignment)> = Vec::new();
    search.run(design, cuts, |state| {
        let extent = Extent::new(state);
        let evidence = Evidence::new(state, &extent);
        if evidence.weight() < LEAST_WEIGHT {
            return Vec::new();
        }
        let nodes = [&extent.operators[..], &extent.stored].concat();
        grown.push((evidence.weight(), nodes.clone(), state.assignment.clone()));
        let is_whole = evidence.share >= FINISHED_SHARE || evidence.outputs == evidence.all_outputs;
        if is_whole && evidence.unexplained + evidence.read_outside == 0 { nodes } else { Vec::new() }
    });
    let mut state = State::new(search.target(), design);
    let best = best_apart(grown, |(weight, ..)| *weight, |(_, nodes, _)| nodes.clone());
    let describe = |(_, _, assignment)| {
        state.load(assignment);
        let extent = Extent::new(&state);
        Match::new(pattern, &state, &extent, Evidence::new(&state, &extent), map)
    };
    best.into_iter().take(MOST_MATCHES_OF_A_FORM).map(describe).collect()
}

/// By falling weight, without those of which a better one has a third of the parts.
fn best_apart<T>(mut items: Vec<T>, weight: impl Fn(&T) -> f64, parts: impl Fn(&T) -> Vec<usize>) -> Vec<T> {
    items.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    let mut taken = HashSet::default();
    items.retain(|item| {
        let parts = parts(item);
        let is_apart = 3 * parts.iter().filter(|part| taken.contains(*part)).count() < parts.len();
        if is_apart {
            taken.extend(parts);
        }
        is_apart
    });
    items
}
