//! Statements of another build that only serve its assertions and messages.
//!
//! A checker keeps registers of its own beside its assertions. They cannot change the design's signals if they write
//! only what they declare, and if the rest of the module names none of that.

use std::ops::Range;

use foldhash::HashSet;
use itertools::Itertools;

use super::Program;
use super::outline::{EffectKind, Unit};

/// A chain of dependent statements longer than this is left for the front end.
const ROUNDS: usize = 32;

/// Those of a module's statements that are wholly new and can be left out, all together.
pub(super) fn statements(program: &Program, unit: &Unit, is_new: &[bool]) -> Vec<Range<usize>> {
    let tokens = &program.tokens;
    let outline = &program.outline;

    let listed =
        unit.share(&outline.listed, |range| range.start).iter().filter(|range| (*range).clone().all(|at| is_new[at]));
    let mut candidates = Vec::<Range<usize>>::new();
    for range in listed.sorted_by_key(|range| range.start) {
        if candidates.last().is_none_or(|last| last.end <= range.start) {
            candidates.push(range.clone());
        }
    }
    let effects = unit.share(&outline.effects, |effect| effect.at);
    let declarations = unit.share(&outline.declarations, |declaration| declaration.at);
    for _ in 0..ROUNDS {
        let holder = |at: usize| {
            let index = candidates.partition_point(|range| range.end <= at);
            Some(index).filter(|&index| candidates.get(index).is_some_and(|range| range.contains(&at)))
        };
        let others: HashSet<_> = unit
            .range
            .clone()
            .filter(|&at| holder(at).is_none() && !program.only_observes(at))
            .map(|at| tokens[at].name())
            .collect();
        let reaching_out = effects.iter().filter(|effect| match effect.kind {
            // A subroutine does nothing until it is called.
            _ if effect
                .owner
                .is_some_and(|at| holder(at).is_some() && matches!(tokens[at].text, "function" | "task")) =>
            {
                false
            }
            EffectKind::Write(declaration) => holder(declaration).is_none(),
            EffectKind::Wait | EffectKind::Jump => effect.owner.and_then(holder).is_none(),
            EffectKind::Unknown => true,
        });
        let shared = declarations.iter().filter(|declaration| {
            holder(declaration.scope).is_none() && others.contains(tokens[declaration.at].name())
        });
        let places = reaching_out.map(|effect| effect.at).chain(shared.map(|declaration| declaration.at));
        let needed: HashSet<_> = places.filter_map(holder).collect();
        if needed.is_empty() {
            return candidates;
        }
        let rest = candidates.iter().enumerate().filter(|(index, _)| !needed.contains(index));
        candidates = rest.map(|(_, range)| range.clone()).collect();
    }
    Vec::new()
}
