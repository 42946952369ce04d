//! A netlist made ready to simulate.

use super::program::Program;
use crate::connectivity::Connectivity;
use crate::logic::Logic;
use crate::structure::Controls;

/// Its logic, its clocks and resets, and the order in which the simulator evaluates it.
pub struct Circuit {
    pub(super) logic: Logic,
    pub(super) controls: Controls,
    pub(super) program: Program,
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
