//! A candidate in the designer's words: its trigger, its payload, and its cells with their lines.

mod cells;
mod evidence;
mod expression;
mod names;
mod payload;
mod trigger;

use itertools::Itertools;
use laocoon_logic::Lit;
use laocoon_netlist::words::Design;

use super::analysis::Analysis;
use super::candidates::Candidate;
use super::parts::Parts;
use super::source::Source;
use crate::result::Finding;
pub use evidence::sentences;
use expression::Writer;
use names::Names;

/// The finding, without a score or evidence; and the literal that is true while each of its triggers is on.
pub fn describe(analysis: &Analysis, design: &Design, source: &Source, candidate: &Candidate) -> (Finding, Vec<Lit>) {
    let parts = Parts::new(analysis, candidate);
    let cells = candidate.signals(analysis).into_iter().filter_map(|signal| source.cell(signal));
    let by_scope = cells.counts_by(|cell| cell.scope);
    let scope = by_scope.into_iter().max_by_key(|&(scope, cells)| (cells, std::cmp::Reverse(scope)));
    let names = Names { source, scope: scope.map_or(0, |(scope, _)| scope) };
    let writer = Writer { analysis, candidate, names: &names };
    let conditions = trigger::conditions(&parts);
    let finding = Finding {
        triggers: conditions.iter().map(|&on| trigger::describe(&parts, &writer, on)).collect(),
        payloads: payload::describe(&parts, &names),
        outputs: payload::outputs(&parts, source),
        gates: cells::describe(&parts, design, &names),
        ..Finding::default()
    };
    (finding, conditions)
}
