//! How small a Trojan a layout shows, found by screening simulated chips.

use itertools::Itertools;
use laocoon_core::Verdict;
use laocoon_screen::rings::{Inputs, Settings, screen};
use laocoon_simulate::rings::{Plan, Trojan, simulate};
use laocoon_tables::{Chip, Floorplan, Grid, Lot};
use ndarray::{Array1, Axis};
use rand::SeedableRng;
use rand::seq::IndexedRandom;

use crate::die::Point;
use crate::error::SensorError;
use crate::layout::{grid_over, nearest};

pub const GOLDEN_CHIPS: usize = 24;
pub const LARGEST_TRIED_PERCENT: f64 = 30.0;
const DOUBLINGS: i32 = 11;
const HALVINGS: usize = 4;
const INFECTED_CHIPS: usize = 100;
const INFECTED_IN_A_LOT: usize = 5;
const MOST_MISSED: usize = 10;
const READINGS: usize = 10;
/// The real chips that the simulator is fitted to had this grid over their whole die.
pub(crate) const SIMULATED_GRID: Grid = Grid { rows: 32, columns: 16 };

/// Clean chips with rings all over the die, read twice, and a place for a Trojan on each.
pub(crate) struct Trial {
    golden: Vec<Chip>,
    golden_later: Vec<Chip>,
    earlier: Vec<Chip>,
    later: Vec<Chip>,
    simulated_places: Vec<Point>,
    trojans: Vec<Trojan>,
}

#[derive(Clone, Copy)]
pub(crate) enum Reference {
    Golden,
    Baseline,
}

fn failed(cause: impl ToString) -> SensorError {
    SensorError::TrialFailed(cause.to_string())
}

/// Counts among the lot's first chips.
fn not_suspect(inputs: Inputs, infected: usize) -> Result<usize, SensorError> {
    let chips = screen(inputs, &Settings::default()).map_err(failed)?.screening.chips;
    Ok(chips[..infected].iter().filter(|chip| chip.verdict != Verdict::Suspect).count())
}

impl Trial {
    pub fn new(die: [Point; 2], cells: &[Point], spread: f64, seed: u64) -> Result<Self, SensorError> {
        let chips = GOLDEN_CHIPS + INFECTED_CHIPS;
        let plan = Plan { chips, infected: 0, grid: SIMULATED_GRID, readings: READINGS, seed, ..Plan::default() };
        let read = |run| simulate(&Plan { run, ..plan.clone() }, &|_, _| {}).map(|it| it.lot.chips).map_err(failed);
        let mut golden = read(0)?;
        let earlier = golden.split_off(GOLDEN_CHIPS);
        let mut golden_later = read(1)?;
        let later = golden_later.split_off(GOLDEN_CHIPS);
        let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(seed);
        let trojan = |_| {
            let position = *cells.choose(&mut rng).expect("there is a cell");
            Trojan { size_percent: 0.0, position, spread, activity: 1.0, burst: 1.0 }
        };
        let trojans = (0..INFECTED_CHIPS).map(trojan).collect();
        Ok(Self { golden, golden_later, earlier, later, simulated_places: grid_over(die, SIMULATED_GRID), trojans })
    }

    /// The smallest slowing at a Trojan's centre, in percent, at which nine chips in ten are suspect.
    pub fn smallest_visible(&self, rings: &[Point], reference: Reference) -> Result<Option<f64>, SensorError> {
        // From below, as a very large one can make a chip inconclusive: it no longer looks like its reference.
        let mut shown = LARGEST_TRIED_PERCENT / 2.0_f64.powi(DOUBLINGS);
        while !self.shows(shown, rings, reference)? {
            if shown >= LARGEST_TRIED_PERCENT {
                return Ok(None);
            }
            shown *= 2.0;
        }
        let mut hidden = shown / 2.0;
        for _ in 0..HALVINGS {
            let between = (hidden * shown).sqrt();
            if self.shows(between, rings, reference)? {
                shown = between;
            } else {
                hidden = between;
            }
        }
        Ok(Some(shown))
    }

    fn shows(&self, size_percent: f64, rings: &[Point], reference: Reference) -> Result<bool, SensorError> {
        laocoon_core::stop::check();
        let columns = self.simulated_rings(rings);
        let lot_of = |chips: &[Chip]| {
            Lot::new(chips.iter().map(|chip| Chip::new(&chip.id, chip.readings.select(Axis(1), &columns))).collect())
        };
        let floorplan = Floorplan::new(rings.to_vec());
        let mut lot = lot_of(&self.later);
        for (chip, trojan) in lot.chips.iter_mut().zip(&self.trojans) {
            chip.readings *= &(1.0 - Array1::from(trojan.reach(&floorplan)) * size_percent / 100.0);
        }
        let inputs_of = |lot| {
            let mut inputs = Inputs::new(lot);
            inputs.floorplan = Some(floorplan.clone());
            inputs
        };
        let mut missed = 0;
        match reference {
            Reference::Golden => {
                let mut inputs = inputs_of(lot);
                inputs.golden = Some(lot_of(&self.golden));
                missed = not_suspect(inputs, INFECTED_CHIPS)?;
            }
            // A few among clean chips, or their Trojans would pass for the usual change since the baseline.
            Reference::Baseline => {
                let groups = lot.chips.chunks(INFECTED_IN_A_LOT).zip(self.earlier.chunks(INFECTED_IN_A_LOT));
                for (infected, earlier) in groups {
                    let mut inputs = inputs_of(Lot::new([infected, &lot_of(&self.golden_later).chips].concat()));
                    inputs.baseline = Some(lot_of(&[earlier, &self.golden].concat()));
                    missed += not_suspect(inputs, infected.len())?;
                    if missed > MOST_MISSED {
                        break;
                    }
                }
            }
        }
        Ok(missed <= MOST_MISSED)
    }

    /// For each ring, the nearest simulated one that no other has taken.
    fn simulated_rings(&self, rings: &[Point]) -> Vec<usize> {
        let mut free = self.simulated_places.clone();
        let take = |&ring: &Point| {
            let index = nearest(&free, ring);
            free[index] = [f64::INFINITY; 2];
            index
        };
        rings.iter().map(take).collect_vec()
    }
}
