//! What the frequency counter does to readings: it rounds them, and it wraps around.

use itertools::Itertools;
use laocoon_tables::stats::median;

use super::inspection::{CheckedChip, Inspection};
use crate::{DataFault, Role, ScreenError, Warning};

const BINS: usize = 32;

/// Mends counts that ran past the top of a binary counter and started again from zero.
pub(super) fn unwrap(inspection: &mut Inspection) -> Result<(), ScreenError> {
    let chips = &mut inspection.chips;
    let top = chips.iter().flat_map(|chip| &chip.highs).fold(0.0, |top: f64, &high| top.max(high));
    let modulus = (top + 1.0).log2().ceil().exp2();
    // A ring pinned at either end is dead or saturated, and says nothing about wrapping.
    let is_live = |chip: &CheckedChip, ring: usize| chip.highs[ring] > 0.0 && chip.lows[ring] < modulus - 1.0;
    let live_rings = |chip: &CheckedChip| (0..chip.means.len()).filter(|&ring| is_live(chip, ring)).collect_vec();
    let lowest = chips
        .iter()
        .flat_map(|chip| live_rings(chip).into_iter().map(|ring| chip.lows[ring]))
        .fold(f64::INFINITY, f64::min);
    if modulus < 64.0 || !(0.0..modulus / 4.0).contains(&lowest) {
        return Ok(());
    }
    let mut filled = [false; BINS];
    for chip in chips.iter() {
        let rings = live_rings(chip);
        for value in rings.into_iter().flat_map(|ring| chip.readings.column(ring)).filter(|value| !value.is_nan()) {
            if value.fract() != 0.0 {
                return Ok(());
            }
            // A lone zero is more often a lost reading than a count.
            filled[(value / modulus * BINS as f64) as usize] |= *value > 0.0;
        }
    }
    let bins = filled.iter().positions(|&filled| filled).collect_vec();
    let Some((&first, &last)) = bins.first().zip(bins.last()) else { return Ok(()) };
    if first + BINS - last > BINS / 4 {
        return Ok(());
    }
    let bits = modulus.log2() as u32;
    match bins.iter().tuple_windows().max_by_key(|&(below, above)| above - below) {
        Some((&below, &above)) if above - below > BINS / 4 => {
            let split = (below + 1) as f64 * modulus / BINS as f64;
            let mut mended = 0;
            for chip in chips.iter_mut().filter(|chip| live_rings(chip).into_iter().any(|ring| chip.lows[ring] < split))
            {
                let live = (0..chip.means.len()).map(|ring| is_live(chip, ring)).collect_vec();
                chip.change(|ring, value| if value < split && live[ring] { value + modulus } else { value });
                mended += 1;
            }
            inspection.warnings.push(Warning::CounterWrapped { bits, chips: mended });
        }
        _ => chips.iter_mut().for_each(|chip| chip.refuse(DataFault::CounterRangeFilled { bits })),
    }
    Ok(())
}

/// The smallest step between readings, as a share of a reading: the coarsest of the lot's and its references'.
pub(super) fn measure_resolution(inspection: &mut Inspection) -> Result<(), ScreenError> {
    let chips = &inspection.chips;
    let of_role = |role: Role| {
        let chips = chips.iter().filter(|chip| chip.role == role && chip.usable()).take(64).collect_vec();
        let values = chips
            .iter()
            .flat_map(|chip| chip.readings.rows().into_iter().take(16).flat_map(|row| row.into_iter().take(16)));
        let values = values.copied().filter(|value| !value.is_nan()).sorted_by(f64::total_cmp).collect_vec();
        let usual = median(values.iter().copied());
        let steps = values
            .iter()
            .tuple_windows()
            .map(|(low, high)| (high - low) / usual)
            .filter(|&step| step > 1e-12)
            .collect_vec();
        // A handful of values lie far apart whatever the counter; a true step recurs or divides the rest.
        let smallest = steps.iter().copied().fold(f64::INFINITY, f64::min);
        let divides_most = |unit: &f64| {
            let on_grid = steps.iter().filter(|&&step| (step / unit - (step / unit).round()).abs() < 0.15).count();
            *unit < 0.05 && 4 * on_grid > 3 * steps.len()
        };
        (1..=8).map(|parts| smallest / f64::from(parts)).find(divides_most).unwrap_or(0.0)
    };
    inspection.step = [Role::Lot, Role::Golden, Role::Baseline].map(of_role).into_iter().fold(0.0, f64::max);
    Ok(())
}
