//! Finds what the pattern's comparisons test in the design. A wide AND has no inner value that synthesis must keep,
//! and its constant may differ, so it is matched whole.

use std::cmp::Reverse;

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_logic::Lit;

use super::state::{Assignment, Cube, State};

const MOST_CANDIDATES: usize = 24;
/// Nodes that are looked at on the way from the compared bits to a comparison.
const MOST_VISITED: usize = 4_000;

/// A design's node as the comparison, with what it tests.
pub(super) fn cube_at(state: &State, variable: usize, root: Lit) -> Cube {
    let members = state.target.form.role(variable).sources();
    let anchors = anchors(state, variable);
    let opens = |node: usize| {
        if state.circuit.has(node) { Some(!state.circuit.is_given(node) && !anchors.contains(&node)) } else { None }
    };
    let tested = state.design.compared(root, members.len(), opens);
    let are_variables = members.iter().all(|member| state.target.form.variable_at(member.node()).is_some());
    let are_free =
        tested.iter().all(|member| !state.circuit.has(member.node()) || state.circuit.is_given(member.node()));
    Cube { variable, members: tested, is_steered: are_variables && are_free }
}

/// The assignment with a cube for each comparison that so far is only a node, if there is one.
pub(super) fn opened(state: &State) -> Option<Assignment> {
    let mut assignment = state.assignment.clone();
    for (variable, _) in state.target.form.comparisons() {
        if let Some(root) = state.images[variable]
            && !root.is_constant()
            && state.cube(variable).is_none()
        {
            assignment.cubes.push(cube_at(state, variable, root));
        }
    }
    if assignment.cubes.len() > state.assignment.cubes.len() { Some(assignment) } else { None }
}

/// The assignment with one more comparison, in each way that may be right.
pub(super) fn with_one_more(state: &mut State) -> Vec<Assignment> {
    let mut found = Vec::new();
    for (variable, members) in state.target.form.comparisons() {
        if state.images[variable].is_some() {
            continue;
        }
        let anchors = anchors(state, variable);
        let is_all_anchored = 4 * anchors.len() >= 3 * members.len();
        // With none of its bits known, it can still be found where it is ANDed with the pattern's state.
        let registers = state.target.form.registers().filter_map(|(register, _)| state.images[register]);
        let starts = if anchors.is_empty() { registers.map(Lit::node).collect() } else { anchors.clone() };
        let roots = wide_ands_above(state, &starts, members.len().min(2 * anchors.len().max(4)));
        state.work += 50 * roots.len() + starts.len();
        let mut seen: HashSet<_> = state.assignment.cubes.iter().map(|cube| cube.members.clone()).collect();
        for root in roots {
            let mut cube = cube_at(state, variable, root);
            let all = cube.members.len();
            cube.members
                .retain(|lit| anchors.contains(&lit.node()) || !(is_all_anchored || state.circuit.has(lit.node())));
            let anchored = cube.members.iter().filter(|lit| anchors.contains(&lit.node())).count();
            let is_whole = cube.is_steered || cube.members.len() == all;
            let is_wide =
                2 * cube.members.len() >= members.len() && 4 * anchored >= 3 * anchors.len().min(members.len());
            if is_whole && is_wide && seen.insert(cube.members.clone()) {
                let misfit = cube.members.len().abs_diff(members.len().max(anchors.len()));
                found.push((misfit, all - cube.members.len(), root, cube));
            }
        }
    }
    found.sort_by_key(|(misfit, others, root, _)| (*misfit, *others, Reverse(*root)));
    let with = |(_, _, root, cube): (_, _, Lit, Cube)| {
        let mut assignment = state.assignment.clone();
        assignment.bindings.push((cube.variable, root));
        assignment.cubes.push(cube);
        assignment
    };
    found.into_iter().take(MOST_CANDIDATES).map(with).collect()
}

/// The design's nodes that are known to be among the comparison's bits: by their own match, or since another
/// comparison of the same bits tests them.
fn anchors(state: &State, variable: usize) -> HashSet<usize> {
    let form = state.target.form;
    let members = form.role(variable).sources();
    let mut anchors: HashSet<_> =
        members.iter().filter_map(|&member| state.counterpart(member)).map(Lit::node).collect();
    let own: HashSet<_> = members.iter().map(|member| member.node()).collect();
    for cube in &state.assignment.cubes {
        if form.role(cube.variable).sources().iter().all(|member| own.contains(&member.node())) {
            anchors.extend(cube.members.iter().map(|member| member.node()));
        }
    }
    let word_of = |variable: usize| form.variables[variable].word;
    let words: HashSet<_> = own.iter().filter_map(|&node| form.variable_at(node)).map(word_of).collect();
    let further = state.assignment.further.iter().filter(|bit| words.contains(&word_of(bit.after)));
    anchors.extend(further.flat_map(|bit| bit.leaves.nodes()).map(|&node| node as usize));
    anchors.remove(&0);
    anchors
}

fn wide_ands_above(state: &State, starts: &HashSet<usize>, width: usize) -> Vec<Lit> {
    let network = &state.design.network;
    let readers = starts.iter().sorted().flat_map(|&node| network.readers.iter(node));
    let mut reached = readers.filter(|&reader| network.as_and(Lit::of(reader)).is_some()).unique().collect_vec();
    let mut seen: HashSet<_> = reached.iter().copied().collect();
    let mut next = 0;
    while next < reached.len().min(MOST_VISITED) {
        let node = reached[next];
        reached.extend(
            network.readers.iter(node).filter(|&reader| network.is_conjunct_of(node, reader) && seen.insert(reader)),
        );
        next += 1;
    }
    let is_free = |lit: &Lit| !state.circuit.is_given(lit.node()) && state.design.may_compare(*lit, width);
    reached.into_iter().map(Lit::of).filter(is_free).collect()
}
