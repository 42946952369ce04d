//! The ways of looking for a Trojan: one a file or folder, each behind [`Check`].

mod conclusion;
mod contract;
pub(crate) mod coverage;
mod gate_level;
mod golden;
pub(crate) mod known;
mod learned;
pub(crate) mod secret;
mod settings;
pub(crate) mod signoff;
mod words;

pub(crate) use conclusion::run;
use contract::Check;
pub(crate) use contract::Context;
pub use gate_level::{Model, ModelError, training};
pub use golden::{GoldenReason, Signals};
pub use settings::{ScanError, Settings};
pub use words::training as word_training;

/// Every check, in the order in which they run.
pub(crate) fn all<'a>(settings: &Settings<'a>) -> Vec<Box<dyn Check + 'a>> {
    vec![
        Box::new(golden::GoldenComparison { golden: settings.golden }),
        Box::new(known::KnownTrojans { patterns: settings.known }),
        Box::new(gate_level::GateLevelModel { model: settings.model }),
        Box::new(words::WordLevelModel { is_replaced: settings.model.is_some() }),
    ]
}
