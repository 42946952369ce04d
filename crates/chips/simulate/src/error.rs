use std::ops::RangeInclusive;

use laocoon_core::Coded;

/// Why something cannot be simulated as planned.
#[derive(Debug, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum PlanError {
    #[error("{what} is {value}, but must be from {} to {}", .range.start(), .range.end())]
    OutOfRange { what: &'static str, value: f64, range: RangeInclusive<f64> },
    #[error("{infected} infected chips are more than the {chips} of the lot")]
    TooManyInfected { infected: usize, chips: usize },
    #[error("there must be 1 to {most_chips} chips, at least one batch, and 1 to 2^31 traces of each")]
    LotSize { most_chips: usize },
    #[error("a trace must have 2 to {most} cycles")]
    Cycles { most: usize },
    #[error("a ring oscillator cannot be simulated without delays; choose another payload")]
    NeedsDelays,
    /// The rule that a plan for rings breaks.
    #[error("{0}")]
    BadRingPlan(&'static str),
}

impl Coded for PlanError {
    fn code(&self) -> &'static str {
        self.into()
    }
}
