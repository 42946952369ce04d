//! The gate-level check, which needs no golden copy.
//!
//! It cuts out every subcircuit that the rest of the design could do without in normal operation, measures features of
//! its function and structure, and lets a learned [`Model`] rank them.

mod calibration;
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

use super::contract::{Assessment, Check, Context, Ranking};
use crate::design::Design;
use crate::diagnostics::ScanReason;

/// A design is not called clear if opaque cells have this share of its pins.
const OPAQUE_SHARE: f64 = 0.1;

pub(super) struct GateLevelModel<'a> {
    /// The built-in one by default.
    pub model: Option<&'a Model>,
}

impl Check for GateLevelModel<'_> {
    fn run<'a>(&'a self, context: Context<'a>) -> Option<Assessment<'a>> {
        let design = context.design;
        if design.netlist.gates().len() == 0 {
            return Some(Assessment::Ranked(Ranking { doubt: Some(ScanReason::NoGates), ..Ranking::default() }));
        }
        let model = self.model.unwrap_or_else(|| Model::built_in());
        let candidates = ranking::rank(design, model, context.seed);
        let mut scores = candidates.iter().filter_map(|candidate| candidate.score);
        let share_of_pins = opaque_share(design);
        let doubt = if share_of_pins >= OPAQUE_SHARE {
            Some(ScanReason::MostlyOpaque { share_of_pins })
        } else if scores.any(|score| model.p_value(score, 1) <= context.false_alarm) {
            Some(ScanReason::SuspectIfSmaller)
        } else {
            None
        };
        let provenance = Some(model.provenance().to_owned());
        Some(Assessment::Ranked(Ranking { candidates, doubt, provenance, warnings: Vec::new() }))
    }
}

fn opaque_share(design: &Design) -> f64 {
    let pins = |gate| design.netlist.pins(gate).len() as f64;
    design.opaque_gates().map(pins).sum::<f64>() / design.netlist.gates().map(pins).sum::<f64>()
}
