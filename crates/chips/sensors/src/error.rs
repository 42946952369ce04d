use std::path::PathBuf;

use laocoon_core::{Coded, Setting};

/// Why a network cannot be made as planned.
#[derive(Debug, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum SensorError {
    #[error("{0} must be {1}")]
    OutOfRange(Setting, &'static str),
    #[error("{option} must lie on the die, which runs from {},{} to {},{}", .die[0], .die[1], .die[2], .die[3])]
    OffTheDie { option: Setting, die: [u32; 4] },
    #[error("a clock of {clock_mhz} MHz cannot make {baud} baud within 2%; choose another {}", Setting("baud"))]
    BaudOutOfReach { clock_mhz: f64, baud: u32 },
    #[error("there is room for only {placed} of {wanted} rings of {stages} stages")]
    NoRoomForRings { placed: usize, wanted: usize, stages: usize },
    #[error("there is no room for a test load of {0} flip-flops beside the rings")]
    NoRoomForLoad(usize),
    #[error("{}: {detail}", .file.display())]
    UnreadablePlacement { file: PathBuf, detail: String },
    #[error(
        "the design's cell `{0}` has no known function, so it cannot be wrapped; \
         instantiate laocoon_sensors in your own top module instead"
    )]
    OpaqueCell(String),
    #[error("the design has no output, so synthesis would leave nothing of it")]
    NoOutputs,
    #[error("the layout cannot be tried on simulated chips: {0}")]
    TrialFailed(String),
}

impl Coded for SensorError {
    fn code(&self) -> &'static str {
        self.into()
    }
}

pub(crate) fn in_range(option: &'static str, holds: bool, range: &'static str) -> Result<(), SensorError> {
    if holds { Ok(()) } else { Err(SensorError::OutOfRange(Setting(option), range)) }
}
