//! Why a netlist has no area or power.

use laocoon_core::{Coded, Setting};

use crate::cell::Cell;

#[derive(Debug, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum MetricsError {
    #[error("cell `{cell}` has no area or power data; give the Liberty file that describes it with {}", Setting("lib"))]
    Uncharacterised { cell: String },
    #[error(
        "`{cell}` is a generic gate, with no area or power; give a Liberty file to synthesise it to with {}",
        Setting("lib")
    )]
    Unmapped { cell: String },
    #[error("the clock period must be positive, and the input toggle rate between 0 and 1")]
    ConditionsOutOfRange,
}

impl MetricsError {
    /// For a cell that has no area, or no power data.
    pub fn lacking(cell: &Cell) -> Self {
        let name = cell.name.clone();
        if cell.is_generic() { Self::Unmapped { cell: name } } else { Self::Uncharacterised { cell: name } }
    }
}

impl Coded for MetricsError {
    fn code(&self) -> &'static str {
        self.into()
    }
}
