//! What the data checks find in a chip's ring readings.

use serde::Serialize;

/// Which input a chip came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Lot,
    Golden,
    Baseline,
}

#[derive(Clone, Debug, Serialize)]
pub struct ChipName {
    pub role: Role,
    pub id: String,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum DataFault {
    CounterRangeFilled {
        bits: u32,
    },
    /// `ratio` is the chip's speed over the usual one.
    ScaleMismatch {
        ratio: f64,
        against_reference: bool,
    },
    UnitsConverted {
        power_of_ten: i32,
        against_reference: bool,
    },
    WildReadingsLeftOut,
    ManyWildReadings,
    SomeValuesMissing,
    RingsMissing {
        rings: Vec<String>,
    },
    RingsDead {
        rings: Vec<String>,
    },
    RingsStuck {
        rings: Vec<String>,
    },
    RingsOutOfRange {
        rings: Vec<String>,
    },
    MostRingsFaulty {
        faulty: usize,
        rings: usize,
    },
    RepeatsDisagree {
        drift_percent: f64,
    },
    /// `readings` count from 1.
    SlowReadings {
        readings: Vec<usize>,
        least_percent: f64,
        most_percent: f64,
    },
    PairedByRings {
        with: ChipName,
    },
    DuplicateOfBaseline,
    DuplicateOfLotChip,
    DuplicateOf {
        original: ChipName,
    },
    HasDuplicate {
        copy: String,
    },
    SomeSettingsUncovered,
    AtRareSetting,
    PatternMismatch,
    GoldenChipsTooAlike,
    IdsMixedUp {
        baseline: String,
    },
}
