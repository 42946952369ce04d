//! Two-valued, zero-delay simulation of many stimuli at once, in the cycles that [`crate::cycle`] defines.

mod activity;
mod circuit;
mod events;
mod lanes;
mod program;
mod simulator;
mod stimulus;

pub use activity::{Activity, Switching};
pub use circuit::Circuit;
pub use lanes::{LANES, Lanes};
pub use simulator::{Forced, Simulator};
pub use stimulus::{Load, RandomInputs, RandomRun, Stimulus};
