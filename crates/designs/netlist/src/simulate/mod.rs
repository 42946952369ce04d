//! Two-valued, zero-delay simulation of many stimuli at once.
//!
//! A cycle sets the inputs with every clock low, lets the circuit settle, and is sampled; then the clocks rise and
//! fall. Stored bits start at 0.

mod activity;
mod lanes;
mod program;
mod simulator;
mod stimulus;

pub use activity::{Activity, Switching};
pub use lanes::{LANES, Lanes};
use program::Program;
pub use simulator::Simulator;
pub use stimulus::{RandomInputs, RandomRun, Stimulus};

use crate::logic::Logic;
use crate::structure::{Connectivity, Controls};

/// A netlist made ready to simulate.
pub struct Circuit {
    logic: Logic,
    controls: Controls,
    program: Program,
}

impl Circuit {
    /// Finds the clocks, resets and scan enables from structure.
    pub fn new(wiring: &Connectivity) -> Self {
        let logic = Logic::new(wiring);
        let controls = Controls::find(wiring.netlist(), &logic);
        Self::with_controls(logic, controls)
    }

    /// Takes the controls as given, as from another version of the same design.
    pub fn with_controls(logic: Logic, controls: Controls) -> Self {
        Self { program: Program::new(&logic, &controls), logic, controls }
    }

    pub fn logic(&self) -> &Logic {
        &self.logic
    }

    pub fn controls(&self) -> &Controls {
        &self.controls
    }
}
