//! What a candidate does at each of its sites while its trigger is on.

use laocoon_logic::Lit;

use super::analysis::Analysis;
use super::candidates::{Candidate, Site};
use super::graph::Kind;

/// The candidate's own nodes that are searched for what a value is made from.
const SEARCHED_NODES: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Flip,
    /// The site's node is made 0.
    Force,
    /// A register keeps its value.
    Stall,
    /// The value is made from the ordinary one.
    Alter,
    /// The value is this other one of the host's.
    Swap(Lit),
    /// The value is the candidate's own.
    Replace,
    /// The candidate supplies a value, and the host chooses when to use it.
    Supply,
}

pub fn is_holding(analysis: &Analysis, site: &Site, value: Lit) -> bool {
    analysis.loops.through(site.node).any(|register| register == value.node())
}

fn is_made_from(analysis: &Analysis, candidate: &Candidate, value: Lit, source: Lit) -> bool {
    let mut pending = vec![value.node()];
    for _ in 0..SEARCHED_NODES {
        let Some(node) = pending.pop() else { break };
        if node == source.node() {
            return true;
        }
        if candidate.own.contains(&node) && analysis.graph.is_combinational(node) {
            let operands = analysis.graph.operands(node).iter().map(|lit| lit.node());
            if operands.clone().any(|operand| operand == source.node()) {
                return true;
            }
            pending.extend(operands);
        }
    }
    false
}

pub fn action(analysis: &Analysis, candidate: &Candidate, site: &Site) -> Action {
    let graph = &analysis.graph;
    if let Some((arm, ordinary)) = site.dropped_arm(graph, candidate).zip(site.ordinary) {
        return if is_holding(analysis, site, arm) {
            Action::Stall
        } else if is_made_from(analysis, candidate, arm, ordinary) {
            Action::Alter
        } else if candidate.own.contains(&arm.node()) {
            Action::Replace
        } else {
            Action::Swap(arm)
        };
    }
    match graph.kind(site.node) {
        Kind::Xor => Action::Flip,
        Kind::And => Action::Force,
        _ => Action::Supply,
    }
}
