//! Reports on ring oscillators.

mod golden_free;
mod screening;
mod simulation;

pub use simulation::{Demo, SimulationSummary};
