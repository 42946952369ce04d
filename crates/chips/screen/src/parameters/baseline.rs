//! Each chip's changes since its own baseline, judged against the changes of the others.

use std::collections::HashMap;

use itertools::Itertools;
use laocoon_tables::stats::{mean, median, robust_spread};
use laocoon_tables::{Chip, Lot};
use ndarray::{Array1, Axis};

use super::judge::{self, unjudged, withhold_clear};
use super::result::{ParameterScreening, TestSignature};
use crate::conditions::{Coverage, Gap, runs_of};
use crate::rings::Basis;
use crate::{ChipReason, FalseAlarmRate, ScreenError, Screening, SharedDifference, Warning};

/// A change that all chips share withholds `clear` past this many times the spread of the changes, and this share of
/// the spread of the chips. Less is the tester's drift.
const SHARED_SCORE: f64 = 3.0;
const SHARED_SIZE: f64 = 0.5;

/// `baseline` has the lot's tests and conditions.
pub(super) fn screen(
    lot: &Lot,
    baseline: &Lot,
    false_alarm: FalseAlarmRate,
) -> Result<ParameterScreening, ScreenError> {
    let name = |chip: &'_ Chip| chip.origin.clone().unwrap_or_else(|| chip.id.clone());
    let earlier: HashMap<String, &Chip> = baseline.chips.iter().map(|chip| (name(chip), chip)).collect();
    let mut verdicts = lot.chips.iter().map(|chip| unjudged(&chip.id, ChipReason::NotInBaseline)).collect_vec();
    let mut paired = Vec::new();
    let mut changes = Vec::new();
    for (place, chip) in lot.chips.iter().enumerate() {
        match earlier.get(&name(chip)).map(|earlier| change(lot, chip, earlier)) {
            Some(Ok(change)) => {
                paired.push(place);
                changes
                    .push(Chip { identity: chip.identity.clone(), ..Chip::new(&chip.id, change.insert_axis(Axis(0))) });
            }
            Some(Err(Gap { uncovered, .. })) => {
                verdicts[place] =
                    unjudged(&chip.id, ChipReason::ConditionNotCovered { uncovered, against_baseline: true });
            }
            None => {}
        }
    }
    let changes =
        Lot { rings: lot.rings.clone(), identities: lot.identities.clone(), chips: changes, ..Lot::default() };
    let result = judge::screen(&changes, None, false_alarm)?;
    let shared = if result.compared_with.is_empty() { None } else { shared_change(&changes, baseline) };
    for (place, mut verdict) in paired.into_iter().zip(result.screening.chips) {
        for reason in &mut verdict.reason.details.0 {
            if let ChipReason::TestSignature(signature) | ChipReason::InOutlyingGroup { signature } = reason {
                // A share of a change would mislead.
                *signature = TestSignature { relative_change: None, since_baseline: true, ..signature.clone() };
            }
        }
        if shared.is_some() {
            withhold_clear(&mut verdict, ChipReason::SharesLotDifference);
        }
        verdicts[place] = verdict;
    }
    let warnings = result.screening.warnings.iter().filter(|warning| !matches!(warning, Warning::NoReference));
    let mut screening = Screening::new(verdicts, false_alarm, warnings.cloned().collect());
    if let Some(signature) = shared {
        let evidence = ChipReason::TestSignature(signature);
        screening.share(SharedDifference { evidence, p_value: 1.0, is_suspect: false, locations: Vec::new() });
    }
    Ok(ParameterScreening { screening, compared_with: vec![Basis::Baseline], ..result })
}

/// In each test's unit, at equal conditions.
fn change(lot: &Lot, chip: &Chip, earlier: &Chip) -> Result<Array1<f64>, Gap> {
    let [runs, earlier_runs] =
        [chip, earlier].map(|chip| runs_of(&lot.conditions, chip.conditions.view(), chip.readings.nrows()));
    let coverage = Coverage::of_baseline(&lot.conditions, &earlier_runs, &runs);
    let (used, gap) = coverage.usable_runs(&runs);
    if let Some(gap) = gap {
        return Err(gap);
    }
    let mut sum = Array1::zeros(lot.rings.len());
    for run in &used {
        sum += &run.means(chip.readings.view());
        for (&(_, member), weight) in coverage.members.iter().zip(coverage.interpolation(run)) {
            sum.scaled_add(-weight, &earlier_runs[member].means(earlier.readings.view()));
        }
    }
    Ok(sum / used.len() as f64)
}

/// The test that has changed most on all chips together, if that is no drift.
fn shared_change(changes: &Lot, baseline: &Lot) -> Option<TestSignature> {
    let of_test = |(test, name): (usize, &String)| {
        let values =
            |lot: &Lot| lot.chips.iter().map(|chip| mean(chip.readings.column(test).iter().copied())).collect_vec();
        let change = median(values(changes));
        let deviations = change.abs() / robust_spread(values(changes));
        if deviations > SHARED_SCORE && change.abs() > SHARED_SIZE * robust_spread(values(baseline)) {
            Some(TestSignature {
                test: name.clone(),
                related_tests: 0,
                change,
                relative_change: None,
                deviations,
                since_baseline: true,
            })
        } else {
            None
        }
    };
    changes.rings.iter().enumerate().filter_map(of_test).max_by(|a, b| a.deviations.total_cmp(&b.deviations))
}
