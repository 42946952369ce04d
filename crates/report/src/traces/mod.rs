//! Results on power and EM traces, and of selecting their samples.

mod curves;
mod screening;
mod selection;
mod simulation;
mod statistics;
mod summary;

pub use selection::convergence_chart;
pub use simulation::{SimulatedTraces, file_name, manifest};
pub use statistics::SampleStatistics;
pub use summary::TraceSummary;
