//! The features by which the model judges a candidate. None reads a name, a comment or a place in a file.

mod loss;
mod payload;
mod state;
mod surroundings;
mod table;
mod trigger;

pub use state::ONE_WAY_BITS;
pub use table::Features;

use super::analysis::Analysis;
use super::candidates::{Anchor, Candidate};
use super::parts::Parts;

pub fn measure(analysis: &Analysis, candidate: &Candidate) -> Features {
    let parts = Parts::new(analysis, candidate);
    let mut features = Features::default();
    match candidate.anchor {
        Anchor::Condition(_) => {}
        Anchor::Register(_) => features.is_register = 1.0,
        Anchor::Port(_) => features.is_port = 1.0,
        Anchor::Unobserved(_) => features.is_unobserved = 1.0,
    }
    features.is_recovered = f64::from(analysis.graph.is_recovered);
    trigger::measure(&parts, &mut features);
    state::measure(&parts, &mut features);
    payload::measure(&parts, &mut features);
    loss::measure(&parts, &mut features);
    surroundings::measure(&parts, &mut features);
    features
}
