//! Verdicts from ring-oscillator frequencies: data checks, a reference, a judgement against it, and the verdicts.

mod checks;
mod conclusion;
mod default;
mod die;
pub mod features;
mod finding;
mod inputs;
mod own_baseline;
pub mod paper;
mod pattern;
mod result;
mod side_tests;
mod signals;
mod trained;

use std::sync::Arc;

use laocoon_train::Detector;

use self::checks::Checked;
use self::conclusion::conclude;
use self::default::Comparer;
pub use self::default::Reference;
pub use self::inputs::{Drift, Inputs};
pub use self::result::{Basis, DieMap, Location, RingScreening, Sensitivity};
use crate::{FalseAlarmRate, ScreenError};

#[derive(Clone, Debug, Default)]
pub enum Method {
    #[default]
    Default,
    Paper(paper::PaperMethod),
    Trained(Arc<Detector>),
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub method: Method,
    /// Only the paper's methods draw on it.
    pub seed: u64,
    pub false_alarm: FalseAlarmRate,
    pub drift: Drift,
}

pub fn screen(inputs: Inputs, settings: &Settings) -> Result<RingScreening, ScreenError> {
    let &Settings { ref method, seed, false_alarm, drift } = settings;
    match (method, &inputs.golden, &inputs.baseline) {
        (Method::Paper(_), Some(_), _) => Err(ScreenError::GoldenNotTaken),
        (Method::Paper(_) | Method::Trained(_), _, Some(_)) => Err(ScreenError::BaselineNotTaken),
        (Method::Default, ..) if !inputs.lot.side_tests.is_empty() => side_tests::screen(inputs, settings),
        (Method::Default, ..) => {
            let prepared = Prepared::new(inputs, drift)?;
            prepared.judge(&prepared.fit_reference(), false_alarm)
        }
        (Method::Paper(method), ..) => {
            let checked = Checked::new(inputs, drift)?;
            Ok(conclude(&checked, method.judge(&checked, seed)?, false_alarm))
        }
        (Method::Trained(detector), ..) => {
            let checked = Checked::new(inputs, drift)?;
            Ok(conclude(&checked, trained::judge(detector, &checked, false_alarm)?, false_alarm))
        }
    }
}

/// Inputs that have been through the data checks, ready for the default method's two steps.
pub struct Prepared {
    checked: Checked,
    comparer: Comparer,
}

impl Prepared {
    pub fn new(inputs: Inputs, drift: Drift) -> Result<Self, ScreenError> {
        let checked = Checked::new(inputs, drift)?;
        Ok(Self { comparer: Comparer::new(checked.die.clone(), drift), checked })
    }

    /// From the golden chips. Without any it is empty, and a lot is compared with itself or its baseline.
    pub fn fit_reference(&self) -> Reference {
        Reference::fit(&self.checked, &self.comparer)
    }

    /// Judges the lot, and knows of golden chips only what `reference` holds.
    pub fn judge(&self, reference: &Reference, false_alarm: FalseAlarmRate) -> Result<RingScreening, ScreenError> {
        let findings = default::judge(&self.checked, reference, &self.comparer, false_alarm)?;
        Ok(conclude(&self.checked, findings, false_alarm))
    }
}
