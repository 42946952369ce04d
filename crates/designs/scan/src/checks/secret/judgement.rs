//! How much each way to an outlet weighs.

use foldhash::HashSet;
use itertools::Itertools;

use super::mixing::Mixing;
use super::paths::Reached;
use super::result::{OutletKind, Route, Standing, Way};
use crate::checks::words::{Kind, Role, WordView};

/// A narrower port is a pin or a status, and no bus.
const LEAST_BUS_BITS: usize = 8;
/// A port with this many mixed bits may be a second result, such as a tag.
const LEAST_RESULT_BITS: usize = 32;

/// A load that stores each bit this many times, or compares this many bits, was built to do so.
const LEAST_COPIES: usize = 4;
const LEAST_COMPARED_BITS: usize = 8;

pub struct Judge<'a> {
    pub view: &'a WordView<'a>,
    pub mixing: &'a Mixing<'a>,
    /// Whether only its name says that it is a secret.
    pub is_assumed: bool,
}

impl Judge<'_> {
    /// The outlet's standing if two runs confirm it.
    pub fn if_confirmed(&self, outlet: &Reached, route: Route) -> Standing {
        let standing = match (outlet.kind, outlet.way) {
            (_, Way::FromResult) | (OutletKind::ResultPort, Way::Mixed) => Standing::Intended,
            (OutletKind::ResultPort, Way::WorkingState) => Standing::Noted,
            (OutletKind::Load, _) if self.is_mere_copy(outlet) || self.is_left_over(outlet) => Standing::Noted,
            (OutletKind::OpaqueCell, _) | (OutletKind::Load, Way::Mixed) => Standing::NeedsReview,
            (OutletKind::Port, Way::Mixed) if outlet.ends.len() >= LEAST_RESULT_BITS => Standing::NeedsReview,
            _ => Standing::Suspect,
        };
        if !self.is_assumed {
            return standing;
        }
        let allowance =
            if outlet.way != Way::ShortCut || outlet.kind == OutletKind::OpaqueCell || self.is_read_back(outlet) {
                Standing::Noted
            } else if route == Route::Latency || self.hands_on_round_key(outlet) {
                Standing::NeedsReview
            } else {
                Standing::Suspect
            };
        standing.max(allowance)
    }

    /// The wiring may show a path that no run can take, but runs on random inputs may also miss one.
    pub fn if_unconfirmed(&self, if_confirmed: Standing) -> Standing {
        if_confirmed.max(if self.is_assumed { Standing::Noted } else { Standing::NeedsReview })
    }

    /// Whether a load only stores values of the host once each. The local variables of functions and blocks do that.
    fn is_mere_copy(&self, outlet: &Reached) -> bool {
        let graph = self.view.graph();
        let operands = |node: usize| graph.operands(node).iter().map(|lit| lit.node()).filter(|&node| node != 0);
        let mut sources = HashSet::default();
        for &end in &outlet.ends {
            let mut seen = HashSet::from_iter([end]);
            let mut pending = operands(end).collect_vec();
            while let Some(node) = pending.pop() {
                if self.view.is_live(node) || graph.kind(node) == Kind::Input {
                    sources.insert(node);
                } else if seen.insert(node) {
                    let is_comparison = operands(node).filter(|&bit| graph.is_wide(bit)).count() >= LEAST_COMPARED_BITS;
                    if is_comparison || !matches!(graph.kind(node), Kind::Mux | Kind::And) {
                        return false;
                    }
                    pending.extend(operands(node));
                }
            }
        }
        let is_loop = outlet.ends.iter().any(|&end| graph.signal(end).role == Role::Loop);
        let copied = sources.into_iter().filter(|&node| self.mixing.is_tainted(node)).count();
        !is_loop && outlet.ends.len() < LEAST_COPIES * copied
    }

    /// Whether a load is logic that a parameter has cut off, or the unused output of a module that is in use.
    fn is_left_over(&self, outlet: &Reached) -> bool {
        let graph = self.view.graph();
        if graph.is_recovered {
            return false;
        }
        let live_cells =
            (1..graph.len()).filter(|&node| self.view.is_live(node)).filter_map(|node| self.view.cell(node));
        let mut live_scopes = HashSet::default();
        let mut live_text = HashSet::default();
        for cell in live_cells {
            live_scopes.insert(cell.scope);
            live_text.insert((&cell.spans, cell.output.len()));
        }
        outlet.ends.iter().all(|&node| {
            let is_spare_copy = self.view.cell(node).is_some_and(|cell| {
                cell.scope != 0
                    && live_scopes.contains(&cell.scope)
                    && live_text.contains(&(&cell.spans, cell.output.len()))
            });
            is_spare_copy || graph.signal(node).is_wired_to_output
        })
    }

    /// Whether the port is a bus that chooses between the key and several other words.
    fn is_read_back(&self, outlet: &Reached) -> bool {
        let graph = self.view.graph();
        if outlet.kind == OutletKind::Load || outlet.ends.len() < LEAST_BUS_BITS {
            return false;
        }
        let mut others = HashSet::default();
        let mut seen = HashSet::default();
        let mut pending = vec![outlet.ends[outlet.ends.len() - 1]];
        while let Some(node) = pending.pop() {
            let choices = match graph.kind(node) {
                Kind::Mux => &graph.operands(node)[1..],
                Kind::And | Kind::Output => graph.operands(node),
                Kind::Register if outlet.branch.contains(&node) => &graph.operands(node)[..1],
                _ => {
                    if graph.is_wide(node) && (self.mixing.is_mixed(node) || !self.mixing.is_tainted(node)) {
                        others.insert(node);
                    }
                    continue;
                }
            };
            let is_data = |&node: &usize| graph.is_wide(node) || self.mixing.is_tainted(node);
            for choice in choices.iter().map(|lit| lit.node()).filter(is_data).filter(|&choice| seen.insert(choice)) {
                if self.mixing.is_working_state(choice) {
                    others.insert(choice);
                } else {
                    pending.push(choice);
                }
            }
        }
        others.len() >= 2
    }

    /// Whether the port shows a whole key that the key schedule has worked on, as the next round's module needs it.
    fn hands_on_round_key(&self, outlet: &Reached) -> bool {
        let is_scheduled = |&node: &usize| self.mixing.secret_bits(node) > 1;
        outlet.kind != OutletKind::Load
            && outlet.ends.len() >= self.mixing.secret.len()
            && outlet.ends.iter().any(is_scheduled)
    }
}
