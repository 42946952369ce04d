//! Dead, stuck and missing rings.

use itertools::Itertools;
use laocoon_tables::stats::median;
use ndarray::Axis;
use rayon::prelude::*;

use super::inspection::{CheckedChip, Inspection, log_means};
use crate::assumptions::BROKEN_RATIO;
use crate::population::MIN_REFERENCE;
use crate::rings::signals::MIN_TIMELINE;
use crate::{DataFault, ScreenError, Warning};

/// A chip that lacks a larger share of its rings cannot be cleared.
const MAX_BLIND_SHARE: f64 = 0.25;

/// Zeros, negative values and wild single readings become missing values.
pub(super) fn drop_impossible_readings(inspection: &mut Inspection) -> Result<(), ScreenError> {
    inspection.chips.par_iter_mut().for_each(drop_wild_readings);
    Ok(())
}

fn drop_wild_readings(chip: &mut CheckedChip) {
    let is_wild = |ring: usize| chip.lows[ring] <= 0.0 || chip.highs[ring] >= BROKEN_RATIO * chip.lows[ring];
    let centre =
        |ring: usize| if is_wild(ring) { Some(median(chip.readings.column(ring).iter().copied())) } else { None };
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
    let dropped = chip.missing.saturating_sub(before);
    if 20 * dropped > chip.readings.len() {
        chip.quality.caveats.push(DataFault::ManyWildReadings);
    }
    if dropped > 0 {
        chip.quality.notes.push(DataFault::WildReadingsLeftOut);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    Missing,
    Dead,
    Stuck,
    OutOfRange,
}

/// Blanks each chip's faulty rings, and removes those that work on no chip.
pub(super) fn drop_faulty(inspection: &mut Inspection) -> Result<(), ScreenError> {
    let step = inspection.step;
    let chips = &mut inspection.chips;
    let names = inspection.ring_places.iter().map(|&place| &inspection.rings[place]).collect_vec();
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
        return Err(ScreenError::NoUsableRing);
    }
    if !useless.is_empty() {
        let rings = useless.iter().map(|&ring| names[ring].clone()).collect();
        inspection.warnings.push(Warning::RingsLeftOut { rings });
    }
    for (chip, faults) in chips.iter_mut().zip(faults) {
        if !useless.is_empty() {
            chip.readings = chip.readings.select(Axis(1), &kept).into_shared();
            chip.measure();
        }
        blank(chip, &kept.iter().map(|&ring| (names[ring], faults[ring])).collect_vec());
    }
    inspection.ring_places = kept.iter().map(|&ring| inspection.ring_places[ring]).collect();
    Ok(())
}

fn own_faults(chip: &CheckedChip, step: f64) -> Vec<Option<Fault>> {
    let ranges = (&chip.highs - &chip.lows) / &chip.means;
    // Under a coarse counter a healthy ring may never change, so the others must move by several counts.
    let others_move = chip.readings.nrows() >= MIN_TIMELINE && median(ranges.iter().copied()) > 2.5 * step;
    let fault = |(&mean, &range): (&f64, &f64)| match mean {
        _ if mean.is_nan() => Some(Fault::Missing),
        _ if mean < 2.0 * f64::MIN_POSITIVE => Some(Fault::Dead),
        _ if others_move && range == 0.0 => Some(Fault::Stuck),
        _ => None,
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
            if *ring == 0.0 {
                faults.get_or_insert(Fault::Stuck);
            }
        }
    }
}

fn blank(chip: &mut CheckedChip, rings: &[(&String, Option<Fault>)]) {
    let with = |wanted: Fault| -> Vec<String> {
        rings.iter().filter(|(_, fault)| *fault == Some(wanted)).map(|(name, _)| name.to_string()).collect()
    };
    let [missing, dead, stuck, out_of_range] = [Fault::Missing, Fault::Dead, Fault::Stuck, Fault::OutOfRange].map(with);
    let blind = rings.iter().filter(|(_, fault)| fault.is_some()).count();
    if chip.missing > missing.len() * chip.readings.nrows() {
        chip.quality.notes.push(DataFault::SomeValuesMissing);
    }
    if blind == 0 {
        return;
    }
    chip.change(|ring, value| if rings[ring].1.is_some() { f64::NAN } else { value });
    // A ring that fails on one chip is a blind spot just where a Trojan would want one.
    if !dead.is_empty() {
        chip.quality.caveats.push(DataFault::RingsDead { rings: dead });
    }
    if !stuck.is_empty() {
        chip.quality.caveats.push(DataFault::RingsStuck { rings: stuck });
    }
    if !out_of_range.is_empty() {
        chip.quality.caveats.push(DataFault::RingsOutOfRange { rings: out_of_range });
    }
    if !missing.is_empty() {
        let fault = DataFault::RingsMissing { rings: missing };
        if blind as f64 > MAX_BLIND_SHARE * rings.len() as f64 {
            chip.quality.caveats.push(fault);
        } else {
            chip.quality.notes.push(fault);
        }
    }
    if 2 * blind > rings.len() {
        chip.refuse(DataFault::MostRingsFaulty { faulty: blind, rings: rings.len() });
    }
}
