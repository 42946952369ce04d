//! The paper's methods on the two public sets of real chips.

use std::path::Path;

use itertools::Itertools;
use laocoon_learn::derive_seed;
use laocoon_screen::ScreenError;
use laocoon_screen::rings::paper::Sample;
use laocoon_tables::{Floorplan, Lot};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::experiment::{BOTH_SAMPLES, Case, Experiment, experiment};
use laocoon_simulate::rings::real::{CLEAN_GRID, CLEAN_ROWS, clean_chips, one_reading_each, shuffled, trojan_dies};

const LOT_SIZE: usize = 18;
const MOST_CLEAN_LOTS: usize = 20;

/// `folder` holds `rings-trojan` and `rings-clean`, as published.
pub fn on_real_chips(folder: &Path, lots: usize, seed: u64) -> Result<Vec<Experiment>, ScreenError> {
    let dies = trojan_dies(folder)?;
    let clean = clean_chips(folder)?;
    let rng = |number| Xoshiro256PlusPlus::seed_from_u64(derive_seed(seed, number));
    let with_trojans = |infected: usize| {
        experiment(
            &format!("rings-trojan, one reading of each die, {infected} of {} infected", dies.len()),
            false,
            lots,
            |number| {
                let rng = &mut rng(number);
                let lot = one_reading_each(&shuffled(&dies, rng), infected, &CLEAN_ROWS, rng);
                let truth = (0..dies.len()).map(|die| die < infected).collect();
                Case { lot, floorplan: None, truth }
                    .rows(&[("chips", Sample::Chip, true), ("chips, not normalised", Sample::Chip, false)], seed)
            },
        )
    };
    let without = experiment("rings-clean, lots of 18", false, lots.min(MOST_CLEAN_LOTS), |number| {
        let lot = Lot::new(clean.choose_multiple(&mut rng(number), LOT_SIZE).cloned().collect_vec());
        Case { truth: vec![false; lot.chips.len()], lot, floorplan: Some(Floorplan::grid(CLEAN_GRID)) }
            .rows(&BOTH_SAMPLES[1..], seed)
    });
    [with_trojans(dies.len() / 8), with_trojans(dies.len() / 2), without].into_iter().collect()
}
