//! The first step: what clean chips look like.

use itertools::Itertools;
use laocoon_tables::stats::median;
use rayon::prelude::*;

use super::compare::{ChipResults, Comparer, joint_p_value};
use super::patches::CleanRows;
use crate::rings::checks::{Checked, CheckedChip};
use crate::rings::signals::{ChipSignals, MIN_TIMELINE};

/// A golden chip is distrusted when a clean set would hold one so odd with less than this chance.
const OUTLIER_CHANCE: f64 = 0.001;

/// Golden chips, characterised. It is plain data, and holds no readings.
#[derive(Clone, Debug)]
pub struct Reference {
    pub(super) rings: Vec<String>,
    /// The readings in a window of the timing signals. A lot must be cut alike.
    pub(super) window: usize,
    /// Those that are trusted.
    pub(super) chips: Vec<ChipSignals>,
    /// The ids of those that look infected beside the others, and would widen what counts as clean.
    pub(super) outliers: Vec<String>,
}

impl Reference {
    pub(in crate::rings) fn fit(checked: &Checked, comparer: &Comparer) -> Self {
        let usual_length = |chips: &[CheckedChip]| median(chips.iter().map(|chip| chip.readings.nrows() as f64));
        let lot_length = usual_length(&checked.lot);
        let lengths = [lot_length, usual_length(&checked.golden), usual_length(&checked.baseline)];
        let window = (lengths.into_iter().fold(f64::INFINITY, f64::min) as usize).max(MIN_TIMELINE);
        // A reference averaged over more windows than the lot would look steadier than clean chips are.
        let lot_windows = (lot_length as usize / window).max(1);
        let golden = signals_of(&checked.golden, checked, window, lot_windows);
        let count = golden.len();
        let compared = comparer.run(&golden.iter().collect_vec(), count, CleanRows::Peers);
        let is_outlier = |chip: &ChipResults| {
            !chip.in_slow_half && joint_p_value(&chip.tests).is_some_and(|(p, _)| p * (count as f64) < OUTLIER_CHANCE)
        };
        let mut reference = Self { rings: checked.rings.clone(), window, chips: Vec::new(), outliers: Vec::new() };
        for ((signals, results), chip) in golden.into_iter().zip(&compared.chips).zip(&checked.golden) {
            if is_outlier(results) {
                reference.outliers.push(chip.id.clone());
            } else {
                reference.chips.push(signals);
            }
        }
        reference
    }
}

pub(super) fn signals_of(
    chips: &[CheckedChip],
    checked: &Checked,
    window: usize,
    max_windows: usize,
) -> Vec<ChipSignals> {
    let signals = |chip: &CheckedChip| {
        ChipSignals::new(chip.readings.view(), &chip.means, &checked.die, window, max_windows, checked.step)
    };
    chips.par_iter().map(signals).collect()
}
