//! What every judgement, of a chip or of a design, ends in.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Ordered from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Suspect,
    Inconclusive,
    Clear,
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Suspect => "suspect",
            Self::Inconclusive => "inconclusive",
            Self::Clear => "clear",
        })
    }
}

/// The chance that one clean chip or design is called suspect.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct FalseAlarmRate(f64);

impl FalseAlarmRate {
    pub fn new(rate: f64) -> Option<Self> {
        (1e-12..=0.5).contains(&rate).then_some(Self(rate))
    }

    pub fn get(self) -> f64 {
        self.0
    }
}

impl Default for FalseAlarmRate {
    fn default() -> Self {
        Self(0.01)
    }
}

impl FromStr for FalseAlarmRate {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().ok().and_then(Self::new).ok_or("expected a chance from 1e-12 to 0.5, such as 0.01")
    }
}
