//! A form in which each trigger is only an outline, for copies whose trigger is not the pattern's bit for bit.

use laocoon_logic::Lit;

use super::form::{Form, Role, Variable};
use crate::network::Network;
use crate::region::{Outline, Regions};

/// Logic with no state is a trigger if it reads this many nets.
const LEAST_INPUTS: usize = 4;

/// `None` if the form has no trigger that its exact match would not cover.
pub(super) fn with_outlined_triggers(form: &Form) -> Option<Form> {
    let outputs: Vec<_> = form.outputs().map(Lit::node).collect();
    let reaches_output = form.influence(form.outputs());
    if form.registers().any(|(variable, _)| !reaches_output[Form::leaf(variable).node()]) {
        return None;
    }
    let regions = Regions::new(form.nodes.len(), &outputs, |node, list| {
        list.extend(form.sources(node).map(|source| source.node() as u32));
    });
    let network = Network::new(form.nodes.clone());
    let is_trigger = |node: usize| {
        let outline = outline(form, &network, &regions, node);
        outline.registers > 1 || outline.compared > 0 || own_inputs(form, &regions, node) >= LEAST_INPUTS
    };

    let mut draft = form.clone().into_draft();
    let mut is_taken = vec![false; form.nodes.len()];
    let mut by_size: Vec<_> = (1..form.nodes.len()).collect();
    by_size.sort_by_key(|&node| std::cmp::Reverse(regions.of(node).len()));
    let mut has_comparison = false;
    for node in by_size {
        if is_taken[node]
            || regions.of(node).len() < LEAST_INPUTS
            || !is_trigger(node)
            || (outputs.contains(&node) && is_payload(form, &regions, node))
        {
            continue;
        }
        regions.of(node).iter().for_each(|&inner| is_taken[inner as usize] = true);
        let is_plain = |lit: &Lit| form.role_at(lit.node()) == Some(&Role::Input);
        if matches!(form.role_at(node), Some(Role::Comparison { members }) if members.iter().all(is_plain)) {
            continue;
        }
        let outline = outline(form, &network, &regions, node);
        has_comparison |= outline.compared > 0;
        let word = draft.add_word("trigger", 1);
        draft.variables.retain(|(leaf, _)| !regions.of(node).contains(&(*leaf as u32)));
        draft.variables.push((node, Variable { word, bit: 0, role: Role::Trigger { outline } }));
    }
    if draft.words.len() == form.words.len() {
        return None;
    }
    // With neither a constant nor a payload, an outline fits any design.
    let outlined = draft.finish();
    let has_payload = outlined.nodes.len() > outlined.variables.len() + 1;
    if has_comparison || has_payload { Some(outlined) } else { None }
}

fn outline(form: &Form, network: &Network, regions: &Regions, node: usize) -> Outline {
    let toggles =
        |inner| matches!(form.role_at(inner), Some(&Role::Register { next }) if network.is_binate(next, inner));
    let roles = || regions.of(node).iter().filter_map(|&inner| form.role_at(inner as usize));
    let comparisons = roles().filter(|role| matches!(role, Role::Comparison { .. }));
    let is_net = |input: &usize| !matches!(form.role_at(*input), Some(Role::Constant { .. }));
    Outline {
        registers: roles().filter(|role| matches!(role, Role::Register { .. })).count(),
        toggling: regions.of(node).iter().filter(|&&inner| toggles(inner as usize)).count(),
        inputs: regions.inputs(node).into_iter().filter(is_net).count(),
        compared: comparisons.map(|role| role.sources().len()).max().unwrap_or(0),
    }
}

fn own_inputs(form: &Form, regions: &Regions, node: usize) -> usize {
    regions.of(node).iter().filter(|&&inner| form.role_at(inner as usize) == Some(&Role::Input)).count()
}

/// Whether an output only lets an inner one act on a net or two of the host's.
fn is_payload(form: &Form, regions: &Regions, node: usize) -> bool {
    const MOST_NODES: usize = 8;
    let region = regions.of(node);
    let has_state = |other: &u32| form.role_at(*other as usize).is_some_and(|role| !role.sources().is_empty());
    let states = |node: usize| regions.of(node).iter().filter(|other| has_state(other)).count();
    region[1..].iter().take(MOST_NODES).any(|&inner| {
        let inner = inner as usize;
        let is_nearly_all =
            region.len() - regions.of(inner).len() <= MOST_NODES && regions.of(inner).len() > MOST_NODES;
        is_nearly_all
            && states(node) == states(inner)
            && (1..=2).contains(&(own_inputs(form, regions, node) - own_inputs(form, regions, inner)))
    })
}
