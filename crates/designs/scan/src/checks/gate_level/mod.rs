//! The gate-level check, which needs no golden copy.
//!
//! It cuts out every subcircuit that the rest of the design could do without in normal operation, measures features of
//! its function and structure, and lets a learned [`Model`] rank them.

mod explain;
mod features;
mod gates;
mod graph;
mod labelled_design;
mod locality;
mod model;
mod node_stats;
mod ranking;
mod subcircuit;
mod support;
pub mod training;

pub use model::{Model, ModelError};

use super::contract::{Assessment, Check, Context, Ranking, SEED, Share};
use crate::diagnostics::ScanReason;

const SHARE: Share = Share { to_accuse: 0.016, to_review: 0.04 };

pub(super) struct GateLevelModel<'a> {
    /// The built-in one by default.
    pub model: Option<&'a Model>,
}

impl Check for GateLevelModel<'_> {
    fn run<'a>(&'a self, context: Context<'a>) -> Option<Assessment<'a>> {
        // The built-in model knows netlists; one of the user's own may have learned from RTL.
        if context.subject.rtl().is_some() && self.model.is_none() {
            return None;
        }
        let model = self.model.unwrap_or_else(|| Model::built_in());
        let mut candidates = ranking::rank(context.subject.gates(), model, SEED);
        for candidate in &mut candidates {
            let if_smaller = candidate.score.map_or(1.0, |score| model.p_value(score, 1));
            let is_cleared = candidate.p_value.is_some_and(|p_value| p_value > context.false_alarm);
            candidate.marks.needs_review = is_cleared && if_smaller <= context.false_alarm;
        }
        let is_suspect_if_smaller = candidates.iter().any(|candidate| candidate.marks.needs_review);
        let doubt = if is_suspect_if_smaller { Some(ScanReason::SuspectIfSmaller) } else { None };
        Some(Assessment::Ranked(Ranking {
            candidates,
            doubt,
            provenance: model.provenance().to_owned(),
            share: Some(SHARE),
        }))
    }
}
