//! Which chip of the baseline is the earlier self of each chip of the lot.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use laocoon_tables::stats::median;

use super::inspection::{CheckedChip, Inspection};
use crate::population::robust_estimate;
use crate::{DataFault, Role, ScreenError};

/// Separate dies depart from each other by about 0.6% ring by ring, and one die from itself by about 0.1%.
const SAME_DIE: f64 = 0.0035;
/// With fewer rings than this, another die is too often far the nearest by chance.
const FINGERPRINT_RINGS: usize = 6;
const FAR_NEARER: f64 = 3.0;

/// Pairs chips by id. Those left over are paired by their rings, whose small differences mark a die for life.
pub(super) fn find(inspection: &mut Inspection) -> Result<(), ScreenError> {
    let step = inspection.step;
    let chips = &mut inspection.chips;
    let first_baseline = chips.partition_point(|chip| chip.role != Role::Baseline);
    let (lot, baseline) = chips.split_at_mut(first_baseline);
    let by_id: HashMap<&str, usize> = baseline.iter().map(|chip| (chip.id.as_str(), chip.place)).collect();
    let mut lot = lot.iter_mut().filter(|chip| chip.role == Role::Lot).collect_vec();
    for chip in &mut lot {
        // `die7:3` is a reading of `die7`.
        let whole = || by_id.get(chip.id.rsplit_once(':')?.0);
        chip.baseline = by_id.get(chip.id.as_str()).or_else(whole).copied();
    }
    let taken: HashSet<usize> = lot.iter().filter_map(|chip| chip.baseline).collect();
    let free = baseline.iter().filter(|chip| chip.usable() && !taken.contains(&chip.place)).collect_vec();
    let is_only_pair = lot.len() == 1 && baseline.len() == 1;
    for chip in lot.into_iter().filter(|chip| chip.baseline.is_none() && chip.usable()) {
        let distances = free.iter().map(|earlier| (distance(chip, earlier), *earlier));
        let nearest = distances.k_smallest_by(2, |a, b| a.0.total_cmp(&b.0)).collect_vec();
        let Some(&(gap, earlier)) = nearest.first() else { return Ok(()) };
        let is_alike = gap <= SAME_DIE.max(3.0 * step).max(noise(chip).hypot(noise(earlier)));
        let stands_out = chip.means.len() >= FINGERPRINT_RINGS
            && nearest.get(1).is_some_and(|(next, _)| FAR_NEARER * gap < *next && gap < SAME_DIE);
        if is_alike && is_only_pair || stands_out {
            chip.baseline = Some(earlier.place);
            chip.quality.notes.push(DataFault::PairedByRings { with: earlier.name() });
        }
    }
    Ok(())
}

/// How far two chips' rings differ, apart from their levels and from the few rings that a Trojan slows.
fn distance(a: &CheckedChip, b: &CheckedChip) -> f64 {
    robust_estimate((&a.means / &b.means).ln().view()).1
}

/// A generous bound on the error of a ring's mean.
fn noise(chip: &CheckedChip) -> f64 {
    let ranges = (&chip.highs / &chip.lows).ln();
    let levels = chip.readings.rows().into_iter().map(|row| median((&row / &chip.means).ln()));
    let common = levels.minmax().into_option().map_or(0.0, |(low, high)| high - low);
    (median(ranges) - common).max(0.0) / (chip.readings.nrows() as f64).sqrt()
}
