use std::fmt::{self, Display, Formatter};

use laocoon_core::{Setting, counted, first_few};

use super::reason::{TraceReason, TraceWarning};
use crate::TraceSignature;

const GOLDEN: Setting = Setting("golden");

impl Display for TraceReason {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self {
            Self::LotDivided { group, others } => write!(
                f,
                "it is one of {group} chips that differ from the other {others}, and either group may be the infected one; add {GOLDEN}"
            ),
            Self::OthersDrawLess { chips } => write!(
                f,
                "it shares with most of the lot something that is missing in {}, so most may be infected; add {GOLDEN}",
                counted(chips, "chip")
            ),
            Self::GainOrLevelOutlier { cue, size } => {
                match cue {
                    TraceSignature::Gain if !(0.01..100.0).contains(&size) => {
                        write!(f, "its traces are {size:.1e} times as large as the reference's")?
                    }
                    TraceSignature::Gain => write!(f, "its traces are {size:.2} times as large as the reference's")?,
                    _ if size > 0.0 => f.write_str("its traces are far higher than the reference's throughout")?,
                    _ => f.write_str("its traces are far lower than the reference's throughout")?,
                }
                f.write_str(": another die, a Trojan that is always on, or another probe setting does that; capture it again in one batch with clean chips")
            }
            Self::OtherStimuli { recorded: true } => f.write_str(
                "it differs from the reference, but ran other plaintexts or another key; capture both on the same ones",
            ),
            Self::OtherStimuli { recorded: false } => f.write_str(
                "it differs from the reference as other data would, and the spread between traces shows that one ran fixed inputs and the other varied ones; capture both on the same inputs",
            ),
            Self::LittleOverlap { percent } => write!(
                f,
                "the captures start so far apart that only {percent:.0}% of a trace could be compared; trigger them alike"
            ),
        }
    }
}

impl Display for TraceWarning {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::OtherStimuli { chips } => {
                write!(f, "{} ran other plaintexts or another key than the reference", first_few(chips, 5))
            }
            Self::ConstantTracesLeftOut { traces } => {
                write!(f, "left out as a capture that failed, being constant: {}", counted(*traces, "trace"))
            }
            Self::StimuliMissing => f.write_str(
                "some captures have no plaintexts or key, so the variation that the data causes was left in all of them",
            ),
        }
    }
}
