//! Which chip of the baseline is the earlier self of each chip of the lot.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use laocoon_tables::stats::median;

use super::fingerprints::Fingerprints;
use super::inspection::{CheckedChip, Inspection, log_means};
use crate::{DataFault, Role, ScreenError};

/// A die departs from itself, ring by ring, by less than this share of what separate dies do.
const SAME_DIE: f64 = 0.58;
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
    let by_origin: HashMap<&String, usize> =
        baseline.iter().filter_map(|chip| Some((chip.origin.as_ref()?, chip.place))).collect();
    let mut lot = lot.iter_mut().filter(|chip| chip.role == Role::Lot).collect_vec();
    for chip in &mut lot {
        // `die7:3` is a reading of `die7`.
        let whole = || by_id.get(chip.id.rsplit_once(':')?.0);
        let is_from_elsewhere = |place: usize| chip.origin.is_some() && baseline[place].origin.is_some();
        let same_id = by_id.get(chip.id.as_str()).or_else(whole).filter(|&&place| !is_from_elsewhere(place));
        chip.baseline = chip.origin.as_ref().and_then(|origin| by_origin.get(origin)).or(same_id).copied();
    }
    let taken: HashSet<usize> = lot.iter().filter_map(|chip| chip.baseline).collect();
    let free = baseline.iter().filter(|chip| chip.usable() && !taken.contains(&chip.place)).collect_vec();
    let is_only_pair = lot.len() == 1 && baseline.len() == 1;
    lot.retain(|chip| chip.baseline.is_none() && chip.usable());
    if free.is_empty() || lot.is_empty() {
        return Ok(());
    }
    let fingerprints = Fingerprints::new(log_means(free.iter().copied(), free[0].means.len()));
    let same_die = SAME_DIE * fingerprints.usual_distance();
    for chip in lot {
        let map = chip.means.ln();
        let candidates = fingerprints.candidates(map.view()).into_iter();
        let distances = candidates.map(|row| (fingerprints.distance(map.view(), row), free[row]));
        let nearest = distances.k_smallest_by(2, |a, b| a.0.total_cmp(&b.0)).collect_vec();
        let Some(&(gap, earlier)) = nearest.first() else { continue };
        let is_alike = gap <= same_die.max(3.0 * step).max(noise(chip).hypot(noise(earlier)));
        let stands_out = chip.means.len() >= FINGERPRINT_RINGS
            && free.len() > 1
            && gap < same_die
            && FAR_NEARER * gap < nearest.get(1).map_or(same_die / SAME_DIE, |&(next, _)| next);
        if is_alike && is_only_pair || stands_out {
            chip.baseline = Some(earlier.place);
            chip.quality.notes.push(DataFault::PairedByRings { with: earlier.name() });
        }
    }
    Ok(())
}

/// A generous bound on the error of a ring's mean.
fn noise(chip: &CheckedChip) -> f64 {
    let ranges = (&chip.highs / &chip.lows).ln();
    let levels = chip.readings.rows().into_iter().map(|row| median((&row / &chip.means).ln()));
    let common = levels.minmax().into_option().map_or(0.0, |(low, high)| high - low);
    (median(ranges) - common).max(0.0) / (chip.readings.nrows() as f64).sqrt()
}
