//! Reports on ring oscillators, parametric tests and saved references.

mod parameters;
mod reference;
mod screening;
mod simulation;

pub use simulation::{Demo, SimulationSummary};
