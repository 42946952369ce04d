//! Reasons that only the comparison with a golden design gives. A variant's name, in kebab case, is its stable code.

use serde::{Deserialize, Serialize};

use crate::diagnostics::ScanReason;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum GoldenReason {
    /// Proved the same, but for what synthesis and test insertion are expected to change.
    EquivalentWithAllowances {
        /// The added scan enables, which the proof holds off.
        scan_enables: Vec<String>,
        /// The registers with an initial value and no reset, which the design's cells cannot start at.
        lost_initial_values: Vec<String>,
    },
    DifferenceUnconfirmed(Signals),
    EquivalenceTooHard(Signals),
    InitialValuesDiffer {
        registers: Vec<String>,
    },
    /// Where the golden design has `x`, the design has a signal that the golden one does not read there.
    FillsUnknowns(Signals),
    SupplyDiffers {
        gate: String,
        pin: String,
        net: String,
    },
    /// Gates that switch and serve no reader, beyond those that the golden design has.
    AddedLoad {
        gates: usize,
    },
    /// The function is the same, and a scan with no golden design finds these in logic that the golden one lacks.
    SuspectAddedLogic {
        findings: usize,
    },
}

impl From<GoldenReason> for ScanReason {
    fn from(reason: GoldenReason) -> Self {
        Self::Golden(reason)
    }
}

/// Registers and output ports of the golden design, by their names there.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Signals {
    pub registers: Vec<String>,
    pub outputs: Vec<String>,
}
