//! Lots that log other tests, such as a supply current, beside their rings.

use laocoon_tables::Lot;

use super::{Inputs, Prepared, RingScreening, Settings};
use crate::verdict::rate_share;
use crate::{ScreenError, Warning, parameters};

/// What the other tests get of the false alarms.
const SHARE: f64 = 0.2;

pub(super) fn screen(inputs: Inputs, settings: &Settings) -> Result<RingScreening, ScreenError> {
    let reference = |lot: &Option<Lot>| lot.as_ref().filter(|lot| !lot.side_tests.is_empty()).map(Lot::of_side_tests);
    let tests = Inputs {
        golden: reference(&inputs.golden),
        baseline: reference(&inputs.baseline),
        ..Inputs::new(inputs.lot.of_side_tests())
    };
    let names = inputs.lot.side_tests.clone();
    let prepared = Prepared::new(inputs, settings.drift)?;
    let reference = prepared.fit_reference();
    match parameters::screen(tests, rate_share(settings.false_alarm, SHARE)) {
        Ok(others) => {
            let mut result = prepared.judge(&reference, rate_share(settings.false_alarm, 1.0 - SHARE))?;
            result.screening = result.screening.joined(others.screening, settings.false_alarm, |_| None);
            Ok(result)
        }
        Err(ScreenError::NoUsableTest) => {
            let mut result = prepared.judge(&reference, settings.false_alarm)?;
            result.screening.warnings.push(Warning::TestsLeftOut { tests: names });
            Ok(result)
        }
        Err(error) => Err(error),
    }
}
