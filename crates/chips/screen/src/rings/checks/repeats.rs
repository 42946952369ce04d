//! Repeats that cannot be of one steady chip.

use std::f64::consts::FRAC_PI_2;

use itertools::Itertools;
use laocoon_tables::stats::{mean, median};
use ndarray::{Array1, ArrayView2};
use rayon::prelude::*;

use super::inspection::{CheckedChip, Inspection};
use crate::rings::inputs::Drift;
use crate::rings::pattern::Pattern;
use crate::signature::percent_slower;
use crate::{DataFault, Role, ScreenError, Warning};

/// With no reference, at least this share of the lot must be steady for the rest to be measured against.
const STEADY_SHARE: f64 = 0.4;

/// The die-wide speed of each reading, in log frequency, and how far noise alone may move it.
pub(in crate::rings) fn levels(readings: ArrayView2<f64>) -> (Array1<f64>, f64) {
    let logs = readings.ln();
    let pattern = Pattern::mean(logs.view());
    // From sizes, not squares, so that a few wild rings do not pass for noise.
    let residuals = pattern.residuals(logs.view());
    let noise = FRAC_PI_2.sqrt() * mean(residuals.abs()) / (logs.ncols() as f64).sqrt();
    (pattern.levels(logs.view()), 12.0 * noise)
}

/// Readings that differ by more than drift allows are of different chips, or of a Trojan switching on.
pub(super) fn check(inspection: &mut Inspection) -> Result<(), ScreenError> {
    let Inspection { chips, drift, step, .. } = inspection;
    chips.par_iter_mut().for_each(|chip| check_chip(chip, *drift, *step));
    Ok(())
}

fn check_chip(chip: &mut CheckedChip, drift: Drift, step: f64) {
    let allowed = drift.in_log_frequency().max(4.0 * step);
    if !chip.usable() || median((&chip.highs / &chip.lows).ln()) <= allowed {
        return;
    }
    let (levels, noise) = levels(chip.readings.view());
    let allowed = allowed.max(noise);
    let fastest = levels.fold(f64::NAN, |high, &level| high.max(level));
    let slow = levels.iter().positions(|level| fastest - level > allowed).collect_vec();
    let Some((least, most)) = slow.iter().map(|&row| percent_slower(fastest - levels[row])).minmax().into_option()
    else {
        return;
    };
    let fault = DataFault::RepeatsDisagree { drift_percent: drift.percent() };
    let readings = slow.iter().map(|row| row + 1).collect();
    chip.quality.detail = Some(DataFault::SlowReadings { readings, least_percent: least, most_percent: most });
    chip.slow_readings = slow;
    match chip.role {
        Role::Lot => chip.quality.caveats.push(fault),
        Role::Golden | Role::Baseline => chip.refuse(fault),
    }
}

/// Sets aside unsteady chips that have nothing steady to be compared with, and says what to do about any.
pub(super) fn advise(inspection: &mut Inspection) -> Result<(), ScreenError> {
    let chips = &mut inspection.chips;
    let has_reference = chips.iter().any(|chip| chip.role != Role::Lot && chip.usable());
    let lot = chips.iter_mut().filter(|chip| chip.role == Role::Lot && chip.usable());
    let (steady, unsteady): (Vec<_>, Vec<_>) = lot.partition(|chip| chip.slow_readings.is_empty());
    let Some(count) = unsteady.iter().map(|chip| chip.readings.nrows()).min() else { return Ok(()) };
    let is_fast = |row: &usize| unsteady.iter().all(|chip| chip.slow_readings.binary_search(row).is_err());
    let fast_reading = (0..count).find(is_fast).map(|row| row + 1);
    if !has_reference && (steady.len() as f64) < STEADY_SHARE * (steady.len() + unsteady.len()) as f64 {
        // Their jitter would only measure the mix of states, and name a place where there is none.
        for chip in unsteady {
            let faults = std::mem::take(&mut chip.quality.caveats);
            chip.refuse(faults[0].clone());
            chip.quality.notes.extend(faults.into_iter().skip(1));
        }
    }
    inspection.advice.push(Warning::UnsteadyRepeats { fast_reading });
    Ok(())
}
