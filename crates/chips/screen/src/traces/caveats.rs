//! Captures that the tests pass, and that still cannot be cleared.

use std::ops::Range;

use super::finding::Judgement;
use super::reason::TraceReason;
use super::summary::Summary;
use crate::ChipReason;

/// The least share of a trace that `clear` may rest on.
const LEAST_COMPARED: f64 = 0.65;
/// The most constant traces that a clear capture may have had, for each of its others.
const MOST_CONSTANT: f64 = 0.1;

/// `compared` are the cells that all captures have.
pub(super) fn raise(lot: &[Summary], baseline: &[Summary], compared: &Range<usize>, judgements: &mut [Judgement]) {
    for (capture, judgement) in lot.iter().zip(judgements) {
        if baseline.iter().any(|earlier| earlier.is_copy_of(capture)) {
            judgement.withhold_clear(ChipReason::TracesDuplicateBaseline);
        }
        if let Some(twin) = lot.iter().find(|other| other.facts.chip != capture.facts.chip && other.is_copy_of(capture))
        {
            // Either may be the one that was never measured.
            judgement.withhold_clear(ChipReason::TracesDuplicate { of: twin.facts.chip.clone() });
        }
        let traces = capture.facts.constant_traces;
        if traces > 1 && traces as f64 > MOST_CONSTANT * capture.facts.traces as f64 {
            judgement.withhold_clear(ChipReason::OutlierTraces { traces });
        }
        let share = compared.len() as f64 / capture.mean.len() as f64;
        if share < LEAST_COMPARED {
            judgement.withhold_clear(TraceReason::LittleOverlap { percent: 100.0 * share }.into());
        }
    }
}
