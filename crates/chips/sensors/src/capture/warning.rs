use std::fmt::{self, Display};

use laocoon_core::{Setting, counted, first_few};
use serde::Serialize;

const NAMED: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum Warning {
    FramesDiscarded { frames: usize },
    CounterOverflowed { rings: Vec<String> },
    RingsStopped { rings: Vec<String> },
}

impl Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FramesDiscarded { frames } => {
                write!(f, "Asked again for {} that arrived damaged or not at all.", counted(*frames, "reading"))
            }
            Self::CounterOverflowed { rings } => write!(
                f,
                "The counter overflowed for {}; those values are left empty. A shorter {} avoids it.",
                first_few(rings, NAMED),
                Setting("gate")
            ),
            Self::RingsStopped { rings } => write!(f, "No oscillation was counted for {}.", first_few(rings, NAMED)),
        }
    }
}
