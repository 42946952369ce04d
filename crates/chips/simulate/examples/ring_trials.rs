//! Screens many lots drawn from the real ring sets, and prints a JSON line of rates for each experiment.
//!
//! Usage: `ring_trials DATA_FOLDER [SEED] [FILTER]`. `checks/test_rings_real.py` holds the targets.

use std::path::Path;

use itertools::Itertools;
use laocoon_screen::FalseAlarmRate;
use laocoon_screen::Verdict;
use laocoon_screen::rings::{Inputs, Settings, screen};
use laocoon_simulate::rings::real::{
    CLEAN_GRID as GRID, CLEAN_ROWS, clean_chips, one_reading_each, shuffled, trojan_dies,
};
use laocoon_tables::{Chip, Floorplan, Lot};
use ndarray::{Array1, s};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Generator;
use rayon::prelude::*;

/// One lot, and for each chip the ring that its Trojan sits on, if it has one.
type Draw = (Inputs, Vec<Option<usize>>);

struct Trials {
    seed: u64,
    filter: String,
}

impl Trials {
    fn run(&self, name: &str, trials: u64, rates: &[f64], draw: impl Fn(&mut Generator) -> Draw + Sync) {
        if !name.contains(&self.filter) {
            return;
        }
        let trial = |trial: u64| {
            let (inputs, truth) = draw(&mut Generator::seed_from_u64(self.seed << 32 | trial));
            let at_rate = |&rate: &f64| {
                let settings = Settings { false_alarm: FalseAlarmRate::new(rate).unwrap(), ..Settings::default() };
                screen(inputs.clone(), &settings).unwrap().screening
            };
            (rates.iter().map(at_rate).collect_vec(), truth)
        };
        let results: Vec<_> = (0..trials).into_par_iter().map(trial).collect();
        for (place, rate) in rates.iter().enumerate() {
            let chips = results.iter().flat_map(|(lots, truth)| lots[place].chips.iter().zip(truth)).collect_vec();
            let (infected, clean): (Vec<_>, Vec<_>) = chips.iter().partition(|(_, truth)| truth.is_some());
            let found = infected.iter().filter(|(chip, _)| chip.verdict == Verdict::Suspect).collect_vec();
            let near = found.iter().filter(|(chip, truth)| distance(chip.locations[0].index, truth.unwrap()) <= 2.0);
            let false_alarms = clean.iter().filter(|(chip, _)| chip.verdict == Verdict::Suspect).collect_vec();
            let lots = |verdict| {
                results.iter().filter(|(lots, _)| lots[place].lot.verdict == verdict).count() as f64 / trials as f64
            };
            let line = serde_json::json!({
                "name": name, "rate": rate, "trials": trials,
                "tpr": found.len() as f64 / infected.len() as f64,
                "fpr": false_alarms.len() as f64 / clean.len() as f64,
                "located": near.count() as f64 / found.len() as f64,
                "inconclusive": chips.iter().filter(|(chip, _)| chip.verdict == Verdict::Inconclusive).count() as f64 / chips.len() as f64,
                "lots_clear": lots(Verdict::Clear), "lots_suspect": lots(Verdict::Suspect),
            });
            println!("{line}");
        }
    }
}

fn distance(a: usize, b: usize) -> f64 {
    ((a / GRID.columns).abs_diff(b / GRID.columns) as f64).hypot((a % GRID.columns).abs_diff(b % GRID.columns) as f64)
}

fn one_row_each(dies: &[&Chip], infected: usize, clean_rows: &[usize], rng: &mut Generator) -> Draw {
    let truth = (0..dies.len()).map(|die| if die < infected { Some(0) } else { None }).collect();
    (Inputs::new(one_reading_each(dies, infected, clean_rows, rng)), truth)
}

fn trojan_trials(trials: &Trials, dies: &[Chip]) {
    for count in [24, 12, 6] {
        trials.run(&format!("trojan golden={count}"), 500, &[0.05], |rng| {
            let dies = shuffled(dies, rng);
            let (inputs, truth) = one_row_each(&dies[24..], 4, &CLEAN_ROWS, rng);
            (Inputs { golden: Some(one_row_each(&dies[..count], 0, &CLEAN_ROWS, rng).0.lot), ..inputs }, truth)
        });
    }
    for (size, infected) in [(32, 16), (32, 0), (32, 32), (1, 0), (1, 1)] {
        trials.run(&format!("trojan baseline lot={size} infected={infected}"), 500, &[0.05, 0.01], |rng| {
            let dies = &shuffled(dies, rng)[..size];
            let (inputs, truth) = one_row_each(dies, infected, &[24], rng);
            (Inputs { baseline: Some(one_row_each(dies, 0, &[0], rng).0.lot), ..inputs }, truth)
        });
    }
    for infected in [0, 4, 8, 12, 16, 24] {
        trials.run(&format!("trojan peers infected={infected}"), 500, &[0.05, 0.01], |rng| {
            one_row_each(&shuffled(dies, rng), infected, &CLEAN_ROWS, rng)
        });
    }
}

/// The first `infected` chips get a Gaussian dip, 1.5% deep with a sigma of 1.5 rings, `margin` rings or more from the edge.
fn placed(chips: &[&Chip], infected: usize, margin: usize, rng: &mut Generator) -> Draw {
    let mut infect = |(place, chip): (usize, &&Chip)| {
        if place >= infected {
            return ((*chip).clone(), None);
        }
        let centre = rng.random_range(margin..GRID.rows - margin) * GRID.columns
            + rng.random_range(margin..GRID.columns - margin);
        let speeds: Array1<f64> = (0..GRID.ring_count())
            .map(|ring| 1.0 - 0.015 * (-0.5 * (distance(ring, centre) / 1.5).powi(2)).exp())
            .collect();
        (Chip::new(&chip.id, &chip.readings * &speeds), Some(centre))
    };
    let (chips, truth) = chips.iter().enumerate().map(&mut infect).unzip();
    (Inputs { floorplan: Some(Floorplan::grid(GRID)), ..Inputs::new(Lot::new(chips)) }, truth)
}

fn clean_trials(trials: &Trials, chips: &[Chip]) {
    for (size, golden, count) in [
        (12, 0, 100),
        (24, 0, 50),
        (48, 0, 25),
        (96, 0, 1),
        (12, 6, 50),
        (12, 12, 50),
        (24, 24, 25),
        (48, 48, 20),
        (84, 12, 15),
    ] {
        trials.run(&format!("clean lot={size} golden={golden}"), count, &[0.05, 0.01], |rng| {
            let chips = shuffled(chips, rng);
            let (inputs, truth) = placed(&chips[..size], 0, 0, rng);
            (
                Inputs { golden: (golden > 0).then(|| placed(&chips[size..size + golden], 0, 0, rng).0.lot), ..inputs },
                truth,
            )
        });
    }
    for (size, count) in [(96, 1), (4, 50)] {
        trials.run(&format!("clean baseline lot={size}"), count, &[0.05, 0.01], |rng| {
            let chips = &shuffled(chips, rng)[..size];
            let half = |range: std::ops::Range<usize>| {
                Lot::new(
                    chips
                        .iter()
                        .map(|chip| Chip::new(&chip.id, chip.readings.slice(s![range.clone(), ..]).to_owned()))
                        .collect(),
                )
            };
            (Inputs { lot: half(50..100), baseline: Some(half(0..50)), ..placed(chips, 0, 0, rng).0 }, vec![None; size])
        });
    }
    for (size, margin, count) in [(96, 0, 100), (96, 3, 100), (24, 0, 25)] {
        trials.run(&format!("dips lot={size} margin={margin}"), count, &[0.01], |rng| {
            placed(&shuffled(chips, rng)[..size], 8, margin, rng)
        });
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let data = arguments.next().ok_or("usage: ring_trials DATA_FOLDER [SEED] [FILTER]")?;
    let trials = Trials {
        seed: arguments.next().map_or(Ok(0), |seed| seed.parse())?,
        filter: arguments.next().unwrap_or_default(),
    };
    trojan_trials(&trials, &trojan_dies(Path::new(&data))?);
    clean_trials(&trials, &clean_chips(Path::new(&data))?);
    Ok(())
}
