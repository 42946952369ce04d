//! Simulated power and EM traces: a design's switching, through a chip's process variation and a lab's bench.
//!
//! ```
//! use laocoon_simulate::traces::{Aes, AesTrojan, Bench, Simulation, TrojanState};
//!
//! let design = Aes::with(&[(AesTrojan::T1000, TrojanState::Triggered)], 1.0);
//! let simulation = Simulation::new(Bench { samples: 400, ..Bench::default() }, 7)?;
//! // Chip 3, captured in batch 0.
//! let traces = simulation.record(&design, 3, 0, 50).to_matrix();
//! assert_eq!(traces.dim(), (50, 400));
//! # Ok::<(), laocoon_simulate::PlanError>(())
//! ```

mod aes;
mod bench;
mod design;
mod lot;
mod probe;
mod recording;

pub use aes::{Aes, AesTrojan, TrojanState};
pub use bench::{Bench, Inputs};
pub use design::{Circuit, Design, SLOTS, Stimulus};
pub use lot::{LotPlan, SimulatedLot};
pub use probe::{DiePlace, Probe};
pub use recording::{Expectation, Recording, Simulation};
