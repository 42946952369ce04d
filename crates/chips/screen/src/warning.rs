//! What a screening has to say beside its verdicts.

use itertools::Itertools;
use laocoon_tables::{Note, Notes};
use serde::Serialize;

use crate::fault::{ChipName, DataFault, Role};
use crate::parameters::TestSignature;

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum Warning {
    /// `left_out` if one of them is a reference chip that was not used.
    DataFault {
        fault: DataFault,
        chips: Vec<ChipName>,
        left_out: bool,
    },
    MoreDataFaults {
        count: usize,
    },
    CounterWrapped {
        bits: u32,
        chips: usize,
    },
    RingsLeftOut {
        rings: Vec<String>,
    },
    /// `fast_reading` is one, from 1, that is slow on none of the unsteady chips.
    UnsteadyRepeats {
        fast_reading: Option<usize>,
    },
    GoldenChipsLeftOut {
        chips: Vec<String>,
    },
    NoReference,
    FewGoldenChips {
        chips: usize,
    },
    LotFasterThanGolden,
    LotSlowerThanGolden,
    AllSlowerThanBaseline {
        drift_percent: f64,
    },
    TooFewReadingsForTiming {
        chips: Vec<String>,
    },
    RingsNotPlaced,
    TestsLeftOut {
        tests: Vec<String>,
    },
    TestsNotInReference {
        role: Role,
        tests: Vec<String>,
    },
    LotDiffersFromGolden {
        signature: TestSignature,
    },
    UncalibratedMethod {
        method: &'static str,
    },

    InfectedTracesLeftOut {
        traces: usize,
    },
    ReferenceCaptureLeftOut {
        chip: String,
    },
    GoldenCaptureLeftOut {
        chip: String,
    },
    NoTraceReference,
    VariationAssumed,

    #[serde(untagged)]
    Traces(crate::traces::TraceWarning),
    #[serde(untagged)]
    Reader(Note),
    /// From matching the data to a trained model.
    #[serde(untagged)]
    Model(laocoon_train::Warning),
}

impl Warning {
    pub(crate) fn of_reader(notes: &Notes) -> Vec<Self> {
        notes.details().iter().cloned().map(Self::Reader).collect()
    }

    pub(crate) fn distinct(warnings: Vec<Self>) -> Vec<Self> {
        warnings.into_iter().unique_by(Self::to_string).collect()
    }
}
