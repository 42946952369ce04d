//! Reports on ring oscillators, parametric tests and saved references.

mod parameters;
mod reference;
mod screening;
mod sensors;
mod simulation;

pub use sensors::SensorNetwork;
pub use simulation::{Demo, SimulationSummary};
