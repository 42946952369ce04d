//! Dead, stuck and missing rings.

use itertools::Itertools;
use laocoon_tables::stats::median;
use ndarray::Axis;

use super::{CheckedChip, list_of, log_means};
use crate::ScreenError;
use crate::population::MIN_REFERENCE;
use crate::rings::portrait::MIN_TIMELINE;

/// A ring this many times faster or slower than it should be is broken, not loaded.
const BROKEN_RATIO: f64 = 2.0;
/// A chip that lacks a larger share of its rings cannot be cleared.
const MAX_BLIND_SHARE: f64 = 0.25;

/// Zeros, negative values and wild single readings become missing values.
pub(super) fn drop_impossible_readings(chip: &mut CheckedChip) {
    let is_wild = |ring: usize| chip.lows[ring] <= 0.0 || chip.highs[ring] >= BROKEN_RATIO * chip.lows[ring];
    let centre = |ring: usize| is_wild(ring).then(|| median(chip.readings.column(ring).iter().copied()));
    let centres = (0..chip.means.len()).map(centre).collect_vec();
    if centres.iter().all(Option::is_none) {
        return;
    }
    let before = chip.missing;
    // A dead ring keeps one mark of its own, the smallest positive number, for `drop_faulty` to name.
    chip.change(|ring, value| match centres[ring] {
        Some(centre) if !(centre > 0.0 && centre.is_finite()) => f64::MIN_POSITIVE,
        Some(centre) if !(centre / BROKEN_RATIO..=centre * BROKEN_RATIO).contains(&value) => f64::NAN,
        _ => value,
    });
    if chip.missing > before {
        chip.remarks.doubts.extend(
            (20 * (chip.missing - before) > chip.readings.len())
                .then(|| "many readings are zero or far out of range".to_owned()),
        );
        chip.remarks.notes.push(
            "readings that are zero or far out of range (a lost count, or counter wrap-around) were left out"
                .to_owned(),
        );
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    Missing,
    Dead,
    Stuck,
    OutOfRange,
}

/// Blanks each chip's faulty rings, and removes those that work on no chip. Returns the rings kept.
pub(super) fn drop_faulty(
    chips: &mut [CheckedChip],
    names: &[String],
    step: f64,
    warnings: &mut Vec<String>,
) -> Result<Vec<usize>, ScreenError> {
    let mut faults = chips.iter().map(|chip| own_faults(chip, step)).collect_vec();
    mark_constant_rings(chips, &mut faults, step);
    let mut maps = log_means(&*chips, names.len());
    maps.indexed_iter_mut()
        .filter(|((chip, ring), _)| faults[*chip][*ring].is_some())
        .for_each(|(_, value)| *value = f64::NAN);
    // Medians throughout, as one broken ring would drag a mean.
    let levels = maps.map_axis(Axis(1), |chip| median(chip.iter().copied()));
    let centred = maps - levels.insert_axis(Axis(1));
    let residuals = &centred - &centred.map_axis(Axis(0), |ring| median(ring.iter().copied()));
    residuals
        .indexed_iter()
        .filter(|(_, residual)| residual.abs() > BROKEN_RATIO.ln())
        .for_each(|((chip, ring), _)| faults[chip][ring] = Some(Fault::OutOfRange));

    let (useless, kept): (Vec<usize>, Vec<usize>) =
        (0..names.len()).partition(|&ring| faults.iter().all(|chip| chip[ring].is_some()));
    if kept.is_empty() {
        return Err(ScreenError("no ring has a usable reading: all are empty, zero or stuck".to_owned()));
    }
    if !useless.is_empty() {
        warnings.push(format!(
            "Dead, stuck or empty on every chip, and left out: {}.",
            list_of(useless.iter().map(|&ring| &names[ring]))
        ));
    }
    for (chip, faults) in chips.iter_mut().zip(faults) {
        if !useless.is_empty() {
            chip.readings = chip.readings.select(Axis(1), &kept).into_shared();
            chip.measure();
        }
        blank(chip, &kept.iter().map(|&ring| (&names[ring], faults[ring])).collect_vec());
    }
    Ok(kept)
}

fn own_faults(chip: &CheckedChip, step: f64) -> Vec<Option<Fault>> {
    let ranges = (&chip.highs - &chip.lows) / &chip.means;
    // Under a coarse counter a healthy ring may never change, so the others must move by several counts.
    let others_move = chip.readings.nrows() >= MIN_TIMELINE && median(ranges.iter().copied()) > 2.5 * step;
    let fault = |(&mean, &range): (&f64, &f64)| match mean {
        _ if mean.is_nan() => Some(Fault::Missing),
        _ if mean < 2.0 * f64::MIN_POSITIVE => Some(Fault::Dead),
        _ => (others_move && range == 0.0).then_some(Fault::Stuck),
    };
    chip.means.iter().zip(&ranges).map(fault).collect()
}

/// A ring that reads the same on chips whose other rings differ is stuck, even with one reading each.
fn mark_constant_rings(chips: &[CheckedChip], faults: &mut [Vec<Option<Fault>>], step: f64) {
    let range = |ring: usize| {
        let (low, high) = chips.iter().fold((f64::INFINITY, 0.0), |(low, high): (f64, f64), chip| {
            (low.min(chip.lows[ring]), high.max(chip.highs[ring]))
        });
        high / low - 1.0
    };
    let ranges = (0..chips[0].means.len()).map(range).collect_vec();
    if chips.len() >= MIN_REFERENCE && median(ranges.iter().copied()) > 5.0 * step {
        for (faults, ring) in faults.iter_mut().flat_map(|chip| chip.iter_mut().zip(&ranges)) {
            *faults = faults.or((*ring == 0.0).then_some(Fault::Stuck));
        }
    }
}

fn blank(chip: &mut CheckedChip, rings: &[(&String, Option<Fault>)]) {
    let with = |wanted: Fault| rings.iter().filter(move |(_, fault)| *fault == Some(wanted)).map(|(name, _)| name);
    let blind = rings.iter().filter(|(_, fault)| fault.is_some()).count();
    if chip.missing > with(Fault::Missing).count() * chip.readings.nrows() {
        chip.remarks.notes.push("some values are missing, and the rest were used".to_owned());
    }
    if blind == 0 {
        return;
    }
    chip.change(|ring, value| if rings[ring].1.is_some() { f64::NAN } else { value });
    // A ring that fails on one chip is a blind spot just where a Trojan would want one.
    let wording = [
        (Fault::Dead, "dead (reading zero)"),
        (Fault::Stuck, "stuck at one value"),
        (Fault::OutOfRange, "far out of range (broken, or counter wrap-around)"),
    ];
    for (fault, words) in wording.into_iter().filter(|&(fault, _)| with(fault).next().is_some()) {
        chip.remarks.doubts.push(format!("{} {words}", list_of(with(fault))));
    }
    if with(Fault::Missing).next().is_some() {
        let remarks = if blind as f64 > MAX_BLIND_SHARE * rings.len() as f64 {
            &mut chip.remarks.doubts
        } else {
            &mut chip.remarks.notes
        };
        remarks.push(format!("values are missing for {}", list_of(with(Fault::Missing))));
    }
    if 2 * blind > rings.len() {
        chip.refuse(format!("{blind} of its {} rings are missing, dead or stuck", rings.len()));
    }
}
