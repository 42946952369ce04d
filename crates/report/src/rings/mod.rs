//! Reports on ring oscillators.

mod screening;
mod simulation;

pub use simulation::{Demo, SimulationSummary};
