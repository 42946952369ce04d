//! Verdicts from parametric tests: supply currents, path delays, or a tester's whole log.
//!
//! What the other tests and the neighbouring dies predict is taken out of each test. A chip is suspect where one test,
//! or a group of related ones, is further out than that group's own tail allows.

mod baseline;
mod covariance;
mod dies;
mod groups;
mod judge;
mod lot_wide;
mod model;
mod neighbours;
mod result;
mod scale;
mod scoring;
mod tails;
mod wild_chips;

use itertools::Itertools;
use laocoon_tables::{Lot, match_columns};

pub use self::result::{ParameterScreening, TestLocation, TestSignature, VisibleChange};
use crate::rings::Inputs;
use crate::verdict::rate_share;
use crate::{Account, FalseAlarmRate, Role, ScreenError, Warning};

/// The floorplan of the inputs is not used.
pub fn screen(inputs: Inputs, false_alarm: FalseAlarmRate) -> Result<ParameterScreening, ScreenError> {
    let Inputs { mut lot, mut golden, mut baseline, .. } = inputs.harmonised()?;
    let account = Account::of(&lot);
    let all = [Some(&lot), golden.as_ref(), baseline.as_ref()];
    let mut warnings = all.into_iter().flatten().flat_map(|lot| Warning::of_reader(&lot.notes)).collect_vec();
    for (role, reference) in [(Role::Golden, &golden), (Role::Baseline, &baseline)] {
        if let Some(reference) = reference {
            warnings.extend(keep_shared_tests(&mut lot, reference, role)?);
        }
    }
    golden.iter_mut().chain(&mut baseline).for_each(|reference| reference.arrange(&lot.rings));
    let mut result = match (&golden, &baseline) {
        (_, None) => judge::screen(&lot, golden.as_ref(), false_alarm)?,
        (None, Some(earlier)) => baseline::screen(&lot, earlier, false_alarm)?,
        (Some(golden), Some(earlier)) => {
            let half = rate_share(false_alarm, 0.5);
            let mut result = judge::screen(&lot, Some(golden), half)?;
            let changes = baseline::screen(&lot, earlier, half)?;
            result.screening = result.screening.joined(changes.screening, false_alarm, Some);
            result.compared_with.extend(changes.compared_with);
            result
        }
    };
    let screening = &mut result.screening;
    screening.warnings.splice(..0, warnings);
    screening.account = Account { corrected_for: std::mem::take(&mut screening.account.corrected_for), ..account };
    Ok(result)
}

fn keep_shared_tests(lot: &mut Lot, reference: &Lot, role: Role) -> Result<Option<Warning>, ScreenError> {
    let found = lot.rings.iter().cloned().zip(match_columns(&lot.rings, &reference.rings));
    let (shared, lacking): (Vec<_>, Vec<_>) = found.partition(|(_, place)| place.is_some());
    let [shared, lacking] = [shared, lacking].map(|tests| tests.into_iter().map(|(name, _)| name).collect_vec());
    if shared.is_empty() {
        return Err(ScreenError::NoUsableTest);
    }
    lot.arrange(&shared);
    Ok(if lacking.is_empty() { None } else { Some(Warning::TestsNotInReference { role, tests: lacking }) })
}
