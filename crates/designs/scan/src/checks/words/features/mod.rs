//! The features by which the model judges a candidate. None reads a name, a comment or a place in a file.

mod company;
mod contrast;
mod loss;
mod payload;
mod state;
mod surroundings;
mod table;
mod trigger;

pub use company::{Measured, measure_company};
pub use state::ONE_WAY_BITS;
pub use table::Features;

use super::analysis::Analysis;
use super::candidates::{Anchor, Candidate};
use super::parts::Parts;

/// The first features of the table, which are cheap: those of its kind, its trigger and its state.
pub fn quick_names() -> &'static [&'static str] {
    Features::NAMES.split(|&name| name == "sites").next().unwrap_or_default()
}

fn measure_quick(parts: &Parts) -> Features {
    let mut features = Features::default();
    match parts.candidate.anchor {
        Anchor::Condition(_) => {}
        Anchor::Register(_) => features.is_register = 1.0,
        Anchor::Port(_) => features.is_port = 1.0,
        Anchor::Unobserved(_) => features.is_unobserved = 1.0,
    }
    features.is_recovered = f64::from(parts.analysis.graph.is_recovered);
    trigger::measure(parts, &mut features);
    state::measure(parts, &mut features);
    features
}

/// The values of the [`quick_names`].
pub fn quick_values(analysis: &Analysis, candidate: &Candidate) -> Vec<f64> {
    let mut values = measure_quick(&Parts::new(analysis, candidate)).values();
    values.truncate(quick_names().len());
    values
}

pub fn measure(analysis: &Analysis, candidate: &Candidate) -> Features {
    let parts = Parts::new(analysis, candidate);
    let mut features = measure_quick(&parts);
    payload::measure(&parts, &mut features);
    loss::measure(&parts, &mut features);
    surroundings::measure(&parts, &mut features);
    contrast::measure(&parts, &mut features);
    features
}
