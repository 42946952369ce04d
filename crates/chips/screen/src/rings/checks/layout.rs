//! Tables that were read on their side.

use itertools::Itertools;
use laocoon_tables::stats::{median, robust_spread};

use super::inspection::{CheckedChip, Inspection};
use super::repeats::levels;
use crate::ScreenError;

/// In log frequency: rings of one die differ by more than this, and one ring's repeats by less.
const RINGS_DIFFER: f64 = 0.001;
const CONTRAST: f64 = 10.0;
const LEAST_OF_EACH: usize = 8;

/// Whether its columns agree as repeats do, while each row differs from the next as rings do.
fn is_on_its_side(chip: &CheckedChip) -> bool {
    let among_columns = robust_spread(chip.means.ln());
    if chip.readings.nrows().min(chip.readings.ncols()) < LEAST_OF_EACH || among_columns >= RINGS_DIFFER {
        return false;
    }
    let (rows, _) = levels(chip.readings.view());
    let between_rows = median(rows.iter().tuple_windows().map(|(row, next)| (row - next).abs()));
    between_rows > RINGS_DIFFER.max(CONTRAST * among_columns)
}

pub(super) fn require_rings_in_columns(inspection: &mut Inspection) -> Result<(), ScreenError> {
    let chips = &inspection.chips;
    if 2 * chips.iter().filter(|chip| is_on_its_side(chip)).count() > chips.len() {
        return Err(ScreenError::RingsInRows);
    }
    Ok(())
}
