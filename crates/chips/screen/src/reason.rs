//! Why a chip or a lot has its verdict.

use serde::Serialize;

use crate::conditions::Uncovered;
use crate::fault::DataFault;
use crate::parameters::TestSignature;
use crate::signature::{RingSignature, TraceSignature};

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum ChipReason {
    RingSignature(RingSignature),
    TooFewChips,
    NotInBaseline,
    InSlowHalf,
    InSlowTail,
    LotSlowerThanGolden {
        percent: f64,
    },
    LotFasterThanGolden {
        percent: f64,
    },
    SlowerThanBaseline {
        percent: f64,
        drift_percent: f64,
    },
    FasterThanBaseline {
        percent: f64,
    },

    ConditionNotCovered {
        #[serde(flatten)]
        uncovered: Uncovered,
        against_baseline: bool,
    },
    InSlowBatch {
        percent: f64,
    },
    SharesLotDifference,

    TestSignature(TestSignature),
    /// It stands out, but so do enough other chips to pass for a part of the process.
    InOutlyingGroup {
        signature: TestSignature,
    },
    /// It is far from the golden chips, and not from its own lot.
    DiffersWithItsLot {
        signature: TestSignature,
    },
    TestsMissing {
        missing: usize,
        tests: usize,
    },

    InInfectedCluster,
    RingsInInfectedCluster {
        share: f64,
    },
    TooFewToCluster {
        needed: usize,
    },

    ModelScore {
        score: f64,
        as_high: usize,
        clean_chips: usize,
    },
    /// The model calls it infected, but its rank among clean chips does not.
    WeakModelScore {
        score: f64,
        as_high: usize,
        clean_chips: usize,
    },
    OutsideTrainingRange,

    /// `None` where no one place stands out.
    TraceSignature {
        signature: Option<TraceSignature>,
    },
    WithinChipVariation,
    WideDifference,
    OutlierTraces {
        traces: usize,
    },
    TraceShapeMismatch,
    SingleTraces,
    GoldenTracesUnusable,
    IsGoldenCapture,
    TooFewPeers,
    NoBaselineCapture,
    TracesDuplicateBaseline,
    TracesDuplicate {
        of: String,
    },

    #[serde(untagged)]
    Data(DataFault),
    #[serde(untagged)]
    Traces(crate::traces::TraceReason),
}

/// The weightiest first. Empty for a clear chip with nothing to add.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ChipReasons(pub Vec<ChipReason>);

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum LotReason {
    Flagged {
        suspect: usize,
        chips: usize,
    },
    NoneFlagged {
        chips: usize,
    },
    FlaggedByChance {
        suspect: usize,
        chips: usize,
    },
    ManyWeakFlags {
        suspect: usize,
        chips: usize,
    },
    /// Any suspects are too weak to count.
    Unjudged {
        inconclusive: usize,
        suspect: usize,
        chips: usize,
    },
    FlaggedUncalibrated {
        suspect: usize,
        chips: usize,
    },
    SharedDifference {
        evidence: ChipReason,
    },
    FewCleanScores {
        suspect: usize,
        chips: usize,
    },
}
