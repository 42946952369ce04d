//! What synthesis does to any pattern, done beforehand.

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_logic::{Graph, Lit, Node};
use laocoon_prove::always_equal;

use super::form::{Form, Role};
use crate::network::Network;

/// For each comparison that may be redundant.
const PROPAGATIONS: f64 = 2e5;
/// A pattern with more comparisons than this keeps them all.
const MOST_COMPARISONS: usize = 32;

pub(super) fn simplified(form: Form) -> Form {
    let mut form = with_registers_merged(form);
    let mut kept = 0;
    while kept < MOST_COMPARISONS {
        let Some((variable, _)) = form.comparisons().nth(kept) else { break };
        if is_redundant(&form, variable) {
            let mut draft = form.into_draft();
            draft.replaced.insert(Form::leaf(variable).node(), Lit::FALSE);
            form = draft.finish();
        } else {
            kept += 1;
        }
    }
    while let Some((node, name, members)) = wider_comparison(&form) {
        let mut draft = form.into_draft();
        draft.add_comparison(name, node, members);
        form = draft.finish();
    }
    form
}

/// Registers that store the same value become one.
fn with_registers_merged(form: Form) -> Form {
    let mut firsts = HashMap::default();
    let mut replaced = HashMap::default();
    for (variable, next) in form.registers() {
        let leaf = Form::leaf(variable);
        let first = *firsts.entry(next).or_insert(leaf);
        if first != leaf {
            replaced.insert(leaf.node(), first);
        }
    }
    let mut draft = form.into_draft();
    draft.replaced = replaced;
    draft.finish()
}

/// Whether the pattern does the same if the comparison never holds, as when it only guards a later, exclusive case.
fn is_redundant(form: &Form, comparison: usize) -> bool {
    let mut graph = Graph::default();
    let mut leaves = vec![Lit::FALSE; form.nodes.len()];
    for (index, variable) in form.variables.iter().enumerate() {
        leaves[Form::leaf(index).node()] = match variable.role {
            Role::Constant { value } => Lit::constant(value),
            _ => graph.leaf(),
        };
    }
    let mut members = leaves.clone();
    graph.copy_all(&form.nodes, &mut members);
    for (variable, compared) in form.comparisons() {
        let holds = compared.iter().fold(Lit::TRUE, |all, member| graph.and(all, member.image(&members)));
        leaves[Form::leaf(variable).node()] = holds;
    }
    let mut with = leaves.clone();
    let mut without = leaves;
    without[Form::leaf(comparison).node()] = Lit::FALSE;
    graph.copy_all(&form.nodes, &mut with);
    graph.copy_all(&form.nodes, &mut without);
    let roots = form.sinks().chain(form.comparisons().flat_map(|(_, members)| members.iter().copied()));
    let pairs = roots.map(|lit| (lit.image(&with), lit.image(&without))).collect_vec();
    always_equal(&graph, &pairs, PROPAGATIONS) == Some(true)
}

/// An AND of a comparison with another, or with an input, neither of which anything else reads: in a netlist they are
/// one tree. Gives its node, a name and its members.
fn wider_comparison(form: &Form) -> Option<(usize, String, Vec<Lit>)> {
    let network = Network::new(form.nodes.clone());
    let members = form.comparisons().flat_map(|(_, members)| members.iter().copied());
    let kept = form.sinks().chain(members).map(Lit::node).collect_vec();
    let is_exclusive = |lit: Lit| network.readers.of(lit.node()).len() == 1 && !kept.contains(&lit.node());
    let members_of = |lit: Lit| match form.role_at(lit.node())? {
        Role::Comparison { members } if !lit.is_inverted() && is_exclusive(lit) => Some(members.clone()),
        Role::Input if is_exclusive(lit) => Some(vec![lit]),
        _ => None,
    };
    form.nodes.iter().enumerate().find_map(|(index, &node)| {
        let Node::And(a, b) = node else { return None };
        let members = [members_of(a)?, members_of(b)?].concat();
        let name = |lit: Lit| &form.words[form.variables[lit.node() - 1].word].name;
        if members.len() > 2 { Some((index, format!("{}, {}", name(a), name(b)), members)) } else { None }
    })
}
