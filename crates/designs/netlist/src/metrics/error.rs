//! Why a netlist has no area or power.

use laocoon_core::{Coded, Setting};

use crate::cell::{Cell, Origin};

#[derive(Debug, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum MetricsError {
    #[error("cell `{cell}` has no area or power data; give the Liberty file that describes it with {}", Setting("lib"))]
    Uncharacterised { cell: String },
    #[error("`{cell}` is a generic gate, with no area or power; map the design to a cell library first")]
    Unmapped { cell: String },
    #[error("the clock period must be positive, and the input toggle rate between 0 and 1")]
    ConditionsOutOfRange,
}

impl MetricsError {
    /// For a cell that has no area, or no power data.
    pub fn lacking(cell: &Cell) -> Self {
        match cell.origin {
            Origin::Primitive(_) | Origin::Design => Self::Unmapped { cell: cell.name.clone() },
            _ => Self::Uncharacterised { cell: cell.name.clone() },
        }
    }
}

impl Coded for MetricsError {
    fn code(&self) -> &'static str {
        self.into()
    }
}
