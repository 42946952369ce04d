//! Reasons and warnings as typed values. A variant's name, in kebab case, is its stable code.

use laocoon_logic::ProblemKind;
use laocoon_netlist::{Choice, Lines, Note, Unexamined};
use serde::{Deserialize, Serialize};

use crate::checks::GoldenReason;

/// Why a design has its verdict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum ScanReason {
    SuspectLogic {
        findings: usize,
        gates: usize,
        /// Why the golden netlist did not decide, if one was given.
        golden: Option<Box<ScanReason>>,
    },
    /// The first closest calls.
    NeedsReview {
        items: usize,
    },
    NothingSuspect,
    NothingButWaived {
        items: usize,
    },
    SecretLeaks {
        outlets: Vec<String>,
    },
    /// The design does not give the outputs that one of its tests recorded.
    TestsDisagree {
        output: String,
        time: u64,
    },
    NoGates,
    MostlyOpaque {
        share_of_pins: f64,
    },
    /// Only the allowance for the design's size keeps a candidate from being suspect.
    SuspectIfSmaller,

    InOtherBuild {
        choices: Vec<Choice>,
        reason: Box<ScanReason>,
    },
    UnexaminedText {
        lines: Vec<Lines>,
    },

    MatchesGolden,
    EquivalentToGolden,
    DiffersFromGolden(EditCounts),
    /// Gates were only removed or rewired, and the function is the same.
    EditsChangeNoOutput(EditCounts),
    OutputDiffersFromGolden {
        cycle: usize,
        through_scan: bool,
    },
    GoldenUnrelated,
    OpaqueCellsUnpaired,
    ExtraLogic,
    TristateDriversDiffer,
    GoldenHasUnknowns,
    /// With its own code.
    #[serde(untagged)]
    Golden(GoldenReason),
}

/// How much of a design differs from its golden netlist. The first four count gates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EditCounts {
    pub added: usize,
    pub changed: usize,
    pub rewired: usize,
    pub removed: usize,
    pub rewired_outputs: usize,
    pub added_port_bits: usize,
    pub removed_port_bits: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum ScanWarning {
    Unexamined {
        text: Unexamined,
    },
    FoundInOtherBuild {
        finding: usize,
        choices: Vec<Choice>,
    },
    WiringProblems {
        problems: Vec<ProblemCount>,
    },
    OpaqueCells {
        cells: usize,
    },
    /// Findings count from 1.
    NoTriggerToFire {
        finding: usize,
    },
    TooManyToProve {
        tried: usize,
    },
    /// With the reader's own code.
    #[serde(untagged)]
    Reader(Note),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProblemCount {
    pub kind: ProblemKind,
    pub count: usize,
}

/// Why a proof has its outcome. As a flattened field it is stored twice: `summary` has the words, and
/// `summary_details` the code and the facts, from which it is read back.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Summary {
    #[serde(rename = "summary_details")]
    pub details: ProofReason,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum ProofReason {
    /// With no `fired_at_cycle` there is no trigger, and the output differs from the golden netlist's.
    OutputChanged {
        through_scan: bool,
        #[serde(default)]
        jumps: Vec<CounterJump>,
        fired_at_cycle: Option<usize>,
        output: String,
        cycle: usize,
        value: bool,
    },
    OutputUnchanged {
        through_scan: bool,
        #[serde(default)]
        jumps: Vec<CounterJump>,
        fired_at_cycle: Option<usize>,
        cause: Unchanged,
    },
    Contradictory,
    UnreachableFromReset {
        states: usize,
    },
    UnreachableFromZero {
        states: usize,
    },
    NoSequenceFound,
    NeedsOpaqueCells,
}

/// A counter that a proof sets to a later count as a cycle begins.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CounterJump {
    pub register: String,
    pub cycle: usize,
    /// What it had counted to and what it is set to, as Verilog numbers: `32'd301`.
    pub from: String,
    pub to: String,
}

/// Why a firing changed no output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unchanged {
    ProvedMasked,
    NoChangeFound,
    DrivesNoOutput,
}
