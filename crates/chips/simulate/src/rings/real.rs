//! Lots drawn from the two public sets of real chips, in the layout that their authors published.

use std::path::Path;

use itertools::Itertools;
use laocoon_screen::ScreenError;
use laocoon_tables::{Chip, Grid, Lot, ReadOptions};
use ndarray::s;
use rand::Rng;
use rand::seq::SliceRandom;

pub const CLEAN_GRID: Grid = Grid { rows: 32, columns: 16 };
/// The readings of a die of `rings-trojan` that have no Trojan on: the first and the last.
pub const CLEAN_ROWS: [usize; 2] = [0, 24];

fn read(folder: &Path, transpose: bool, fits: fn(&Chip) -> bool) -> Result<Vec<Chip>, ScreenError> {
    let options = ReadOptions { transpose, ..ReadOptions::default() };
    let chips = Lot::read(&[folder], &options, &|_, _| {})?.chips;
    match chips.iter().find(|chip| !fits(chip)) {
        Some(chip) => {
            Err(ScreenError::Unusable(format!("{}: `{}` does not have the published shape", folder.display(), chip.id)))
        }
        None => Ok(chips),
    }
}

/// The dies of `rings-trojan` under `folder`. A die that repeats another is left out.
pub fn trojan_dies(folder: &Path) -> Result<Vec<Chip>, ScreenError> {
    let dies = read(&folder.join("rings-trojan"), false, |die| die.readings.nrows() == CLEAN_ROWS[1] + 1)?;
    Ok(dies.into_iter().unique_by(|die| die.readings.iter().map(|value| value.to_bits()).collect_vec()).collect())
}

/// The chips of `rings-clean` under `folder`.
pub fn clean_chips(folder: &Path) -> Result<Vec<Chip>, ScreenError> {
    read(&folder.join("rings-clean"), true, |chip| chip.readings.ncols() == CLEAN_GRID.ring_count())
}

pub fn shuffled<'a>(chips: &'a [Chip], rng: &mut impl Rng) -> Vec<&'a Chip> {
    let mut chips = chips.iter().collect_vec();
    chips.shuffle(rng);
    chips
}

/// One reading of each die: with a Trojan on for the first `infected`, and from `clean_rows` for the rest.
pub fn one_reading_each(dies: &[&Chip], infected: usize, clean_rows: &[usize], rng: &mut impl Rng) -> Lot {
    let pick = |(place, die): (usize, &&Chip)| {
        let row = if place < infected {
            rng.random_range(CLEAN_ROWS[0] + 1..CLEAN_ROWS[1])
        } else {
            clean_rows[rng.random_range(0..clean_rows.len())]
        };
        Chip::new(&die.id, die.readings.slice(s![row..=row, ..]).to_owned())
    };
    Lot::new(dies.iter().enumerate().map(pick).collect())
}
