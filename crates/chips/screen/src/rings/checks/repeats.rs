//! Repeats that cannot be of one steady chip.

use std::f64::consts::FRAC_PI_2;

use itertools::Itertools;
use laocoon_core::first_few;
use laocoon_tables::stats::{mean, median};
use laocoon_tables::syntax::spell_rows;
use ndarray::{Array1, ArrayView2};

use super::{CheckedChip, Role};
use crate::rings::Drift;
use crate::rings::default::percent_slower;
use crate::rings::pattern::Pattern;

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
pub(super) fn check(chip: &mut CheckedChip, drift: Drift, step: f64) {
    let allowed = drift.in_log_frequency().max(4.0 * step);
    if !chip.usable() || median((&chip.highs / &chip.lows).ln()) <= allowed {
        return;
    }
    let (levels, noise) = levels(chip.readings.view());
    let (allowed, fastest) = (allowed.max(noise), levels.fold(f64::NAN, |high, &level| high.max(level)));
    let slow = levels.iter().positions(|level| fastest - level > allowed).collect_vec();
    let Some((least, most)) = slow.iter().map(|&row| percent_slower(fastest - levels[row])).minmax().into_option()
    else {
        return;
    };
    let remark = format!("its repeats disagree far beyond noise, by more than {}%", drift.percent());
    let (noun, verb) = if slow.len() == 1 { ("reading", "is") } else { ("readings", "are") };
    let sizes = [least, most].map(|percent| format!("{percent:.1}")).into_iter().dedup().join(" to ");
    let rows = first_few(spell_rows(slow.iter().copied()), 4);
    chip.remarks.detail = Some(format!("{noun} {rows} {verb} {sizes}% slower than its fastest"));
    chip.slow_readings = slow;
    match chip.role {
        Role::Lot => chip.remarks.doubts.push(remark),
        Role::Golden | Role::Baseline => chip.refuse(remark),
    }
}

/// Sets aside unsteady chips that have nothing steady to be compared with, and says what to do about any.
pub(super) fn advise(chips: &mut [CheckedChip]) -> Option<String> {
    let has_reference = chips.iter().any(|chip| chip.role != Role::Lot && chip.usable());
    let lot = chips.iter_mut().filter(|chip| chip.role == Role::Lot && chip.usable());
    let (steady, unsteady): (Vec<_>, Vec<_>) = lot.partition(|chip| chip.slow_readings.is_empty());
    let count = unsteady.iter().map(|chip| chip.readings.nrows()).min()?;
    let is_fast = |row: &usize| unsteady.iter().all(|chip| chip.slow_readings.binary_search(row).is_err());
    let own_baseline = (0..count).find(is_fast).map_or(String::new(), |row| {
        let row = row + 1;
        format!(" If reading {row} of each chip was taken with no Trojan on, --baseline-rows {row} judges the others against it.")
    });
    if !has_reference && (steady.len() as f64) < STEADY_SHARE * (steady.len() + unsteady.len()) as f64 {
        // Their jitter would only measure the mix of states, and name a place where there is none.
        for chip in unsteady {
            let faults = std::mem::take(&mut chip.remarks.doubts);
            chip.refuse(&faults[0]);
            chip.remarks.notes.extend(faults.into_iter().skip(1));
        }
    }
    Some(format!(
        "Repeats disagree when a Trojan switches on, when the supply or the temperature changes, or when a file holds several chips (--chip-per row).{own_baseline}"
    ))
}
