//! Reasons and warnings that only traces give.

use serde::Serialize;

use crate::{ChipReason, TraceSignature, Warning};

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum TraceReason {
    /// The lot falls into two large groups. `group` counts the chips of this chip's, and `others` the rest.
    LotDivided {
        group: usize,
        others: usize,
    },
    /// A few `chips` lack something that this one shares with the rest of the lot.
    OthersDrawLess {
        chips: usize,
    },
    /// `size` is a ratio of gains, or a difference of levels.
    GainOrLevelOutlier {
        cue: TraceSignature,
        size: f64,
    },
    /// `recorded` if the files say so; else the traces' spread does.
    OtherStimuli {
        recorded: bool,
    },
    LittleOverlap {
        percent: f64,
    },
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum TraceWarning {
    ConstantTracesLeftOut {
        traces: usize,
    },
    OtherStimuli {
        chips: Vec<String>,
    },
    /// The reference's plaintexts explain some of its variation, but not every capture has its own.
    StimuliMissing,
}

impl TraceReason {
    pub(super) fn divided(fewer: usize, more: usize, is_fewer: bool) -> Self {
        if is_fewer {
            Self::LotDivided { group: fewer, others: more }
        } else {
            Self::LotDivided { group: more, others: fewer }
        }
    }
}

impl From<TraceReason> for ChipReason {
    fn from(reason: TraceReason) -> Self {
        Self::Traces(reason)
    }
}

impl From<TraceWarning> for Warning {
    fn from(warning: TraceWarning) -> Self {
        Self::Traces(warning)
    }
}
