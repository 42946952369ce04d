//! What a user chooses of a scan.

use std::path::PathBuf;

use laocoon_core::{Coded, FalseAlarmRate, Setting};
use laocoon_known::Pattern;
use laocoon_netlist::Netlist;
use laocoon_prove::Bound;

use super::coverage::Waves;
use super::gate_level::Model;
use super::signoff::Waivers;

#[derive(Clone, Copy, Default)]
pub struct Settings<'a> {
    /// The built-in one by default.
    pub model: Option<&'a Model>,
    /// The chance that a clean design is called suspect; the model's own by default.
    pub false_alarm: Option<FalseAlarmRate>,
    /// A trusted netlist of the same design. The other checks then run only if the comparison cannot decide.
    pub golden: Option<&'a Netlist>,
    /// Searches this far for inputs that fire each finding.
    pub prove: Option<Bound>,
    /// Ports, registers, wires or memories that must not get out. With none, wide inputs that are named as keys.
    pub secrets: &'a [String],
    /// Outputs and inner signals that may show them.
    pub public: &'a [String],
    /// The owner's simulations of the design.
    pub tests: &'a [Waves],
    pub waivers: Option<&'a Waivers>,
    /// Trojans to search for by their function.
    pub known: &'a [Pattern],
    /// Gives each finding a pattern, by which other scans can search for it.
    pub make_patterns: bool,
    pub seed: u64,
}

#[derive(Debug, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum ScanError {
    #[error("the model was calibrated on too few clean designs to hold a false-alarm rate below {smallest:.2e}")]
    FalseAlarmTooLow { smallest: f64 },
    #[error("the search needs a depth and an effort above 0")]
    EmptyBound,
    #[error("{} names `{name}`, but the design has no such signal, or only a constant one", Setting("secret"))]
    UnknownSecret { name: String },
    #[error("{} names `{name}`, but the design has no such signal, or only a constant one", Setting("public"))]
    UnknownPublic { name: String },
    #[error("{}: cannot be read as VCD or FST: {cause}", .file.display())]
    UnreadableWaves { file: PathBuf, cause: String },
    #[error("{}: no scope has most of the design's inputs; record the ports of its top module", .file.display())]
    WavesOfOtherDesign { file: PathBuf },
}

impl Coded for ScanError {
    fn code(&self) -> &'static str {
        self.into()
    }
}

impl<'a> Settings<'a> {
    pub(crate) fn check(&self) -> Result<(), ScanError> {
        if self.prove.is_some_and(|bound| bound.depth == 0 || bound.effort.is_nan() || bound.effort <= 0.0) {
            return Err(ScanError::EmptyBound);
        }
        if let Some(rate) = self.false_alarm {
            let smallest = self.model().smallest_p_value();
            if rate.get() < smallest {
                return Err(ScanError::FalseAlarmTooLow { smallest });
            }
        }
        Ok(())
    }

    fn model(&self) -> &'a Model {
        self.model.unwrap_or_else(|| Model::built_in())
    }

    pub(crate) fn false_alarm_rate(&self) -> f64 {
        match (self.false_alarm, self.model) {
            (Some(rate), _) => rate.get(),
            (None, Some(model)) => model.default_false_alarm(),
            (None, None) => Model::BUILT_IN_FALSE_ALARM,
        }
    }
}
