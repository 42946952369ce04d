//! The same readings under two names.

use std::collections::HashMap;

use laocoon_tables::stats::median;
use ndarray::Axis;

use super::inspection::{Inspection, log_means};
use crate::rings::pattern::{Pattern, root_mean_square};
use crate::{DataFault, Role, ScreenError};

/// Equal readings count as a copy only if two real chips would share them less often than this.
const COINCIDENCE: f64 = 0.01;

pub(super) fn find(inspection: &mut Inspection) -> Result<(), ScreenError> {
    let step = inspection.step;
    let chips = &mut inspection.chips;
    let maps = log_means(&*chips, chips[0].means.len());
    let spread = median(Pattern::median(maps.view()).residuals(maps.view()).map_axis(Axis(1), root_mean_square));
    // Where most chips are copies the spread is zero; real rings differ by at least a count.
    let ring_match = if step == 0.0 { 0.0 } else { (step / (3.5 * spread.max(step))).powi(maps.ncols() as i32) };
    let single_readings_identify = ring_match * (chips.len() as f64).powi(2) / 2.0 < COINCIDENCE;
    let mut seen = HashMap::<Vec<u64>, usize>::new();
    for place in 0..chips.len() {
        let chip = &chips[place];
        let varies = chip.highs.iter().zip(&chip.lows).any(|(high, low)| high > low);
        let key = [&chip.means, &chip.lows, &chip.highs].into_iter().flatten().map(|value| value.to_bits()).collect();
        let first = *seen.entry(key).or_insert(place);
        if first == place || !chip.usable() || !(varies || single_readings_identify) {
            continue;
        }
        let [original, copy] = chips.get_disjoint_mut([first, place]).expect("two different chips");
        match (original.role, copy.role) {
            // A steady chip under a coarse counter can read the same twice.
            (Role::Lot, Role::Baseline) if original.baseline == Some(copy.place) && !varies && step > 1e-5 => {}
            (Role::Lot, Role::Baseline) if original.baseline == Some(copy.place) => {
                original.quality.caveats.push(DataFault::DuplicateOfBaseline)
            }
            (Role::Golden, Role::Baseline) | (Role::Lot, Role::Baseline) => {}
            (Role::Lot, Role::Lot) => {
                // Either may be the one that was never measured.
                copy.quality.caveats.push(DataFault::DuplicateOf { original: original.name() });
                if !original.quality.caveats.iter().any(|fault| matches!(fault, DataFault::HasDuplicate { .. })) {
                    original.quality.caveats.push(DataFault::HasDuplicate { copy: copy.id.clone() });
                }
                copy.copy_of = Some(original.place);
            }
            (_, Role::Baseline) => copy.quality.notes.push(DataFault::DuplicateOf { original: original.name() }),
            (Role::Lot, _) => copy.refuse(DataFault::DuplicateOfLotChip),
            _ => copy.refuse(DataFault::DuplicateOf { original: original.name() }),
        }
    }
    Ok(())
}
