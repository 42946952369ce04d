//! A black-box attack on the default method: the largest Trojan that it still calls clear.
//!
//! Half of a clean lot is the golden set. Simulated Trojans go into the other half, and the attacker
//! sees only verdicts. Each shape's size is found by bisection; a random search then tries new shapes.

use itertools::Itertools;
use laocoon_screen::rings::{Inputs, Settings, screen};
use laocoon_screen::{ScreenError, Verdict};
use laocoon_tables::stats::mean;
use laocoon_tables::{Chip, Floorplan, Grid, Lot, Progress};
use ndarray::Array1;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use serde::Serialize;

use super::physics::volts_to_slow;
use super::trojan::Trojan;
use crate::random::normal;

const MIN_CHIPS: usize = 12;
/// Infected chips for each size tried.
const HOSTS: usize = 12;
const SIZES_PERCENT: [f64; 2] = [0.003, 60.0];
const BISECTIONS: usize = 8;
const GENERATIONS: usize = 3;
const OFFSPRING: usize = 6;

/// A Trojan without its size.
#[derive(Clone, Debug, Serialize)]
pub struct Shape {
    pub name: String,
    /// The centre of each part.
    pub sites: Vec<[f64; 2]>,
    /// In ring spacings; `null` in JSON for the whole die.
    pub spread: f64,
    pub activity: f64,
    pub burst: f64,
}

/// The size at which half of the infected chips are still called clear.
#[derive(Clone, Debug, Serialize)]
pub struct Hidden {
    #[serde(flatten)]
    pub shape: Shape,
    /// The slowing of the nearest ring while the Trojan is active.
    pub peak_percent: f64,
    /// The same as a supply drop, by the simulator's alpha-power law.
    pub peak_millivolts: f64,
    /// The slowing averaged over rings and time, which goes with the power that the Trojan draws.
    pub mean_percent: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct ScreenAttack {
    /// Whether the chips are simulated. The Trojans always are.
    pub simulated_chips: bool,
    pub golden_chips: usize,
    pub false_alarm: f64,
    pub hidden: Vec<Hidden>,
}

struct Bench<'a> {
    golden: Lot,
    hosts: &'a [Chip],
    /// As given to the screen.
    floorplan: Option<Floorplan>,
    /// Where the Trojans act: the floorplan, or else a line.
    places: Floorplan,
    pitch: f64,
    settings: &'a Settings,
}

impl Bench<'_> {
    fn trojan(&self, shape: &Shape, position: [f64; 2]) -> Trojan {
        Trojan {
            size_percent: 0.0,
            position,
            spread: shape.spread * self.pitch,
            activity: shape.activity,
            burst: shape.burst,
        }
    }

    /// Each ring's share of the peak slowing.
    fn reach(&self, shape: &Shape) -> Array1<f64> {
        let parts = shape.sites.iter().map(|&site| Array1::from(self.trojan(shape, site).reach(&self.places)));
        let total = parts.reduce(|total, part| total + part).expect("a shape has a site");
        &total / total.fold(f64::MIN_POSITIVE, |most, &share| most.max(share))
    }

    fn infect(&self, host: usize, shape: &Shape, reach: &Array1<f64>, size_percent: f64) -> Chip {
        let mut readings = self.hosts[host % self.hosts.len()].readings.to_owned();
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.settings.seed ^ host as u64);
        let mut activity_pattern = self.trojan(shape, [0.0; 2]).activity_pattern(readings.nrows(), &mut rng);
        // A Trojan that never stirs during the test hides at any size, which says nothing of the method.
        activity_pattern[rng.random_range(0..readings.nrows())] |= !activity_pattern.contains(&true);
        let speeds = 1.0 - reach * (size_percent / 100.0);
        readings
            .rows_mut()
            .into_iter()
            .zip(activity_pattern)
            .filter(|(_, active)| *active)
            .for_each(|(mut reading, _)| reading *= &speeds);
        Chip::new(host.to_string(), readings)
    }

    fn largest_hidden(&self, shape: Shape) -> Result<Hidden, ScreenError> {
        let reach = self.reach(&shape);
        let [mut passes, mut caught] = SIZES_PERCENT;
        for _ in 0..BISECTIONS {
            laocoon_core::stop::check();
            let size = (passes * caught).sqrt();
            let lot = Lot::new(
                (0..HOSTS.min(self.hosts.len())).map(|host| self.infect(host, &shape, &reach, size)).collect(),
            );
            let inputs =
                Inputs { golden: Some(self.golden.clone()), floorplan: self.floorplan.clone(), ..Inputs::new(lot) };
            let chips = screen(inputs, self.settings)?.screening.chips;
            let cleared = chips.iter().filter(|chip| chip.verdict == Verdict::Clear).count();
            if 2 * cleared >= chips.len() {
                passes = size;
            } else {
                caught = size;
            }
        }
        let mean_percent = passes * mean(reach) * shape.activity;
        Ok(Hidden {
            shape,
            peak_percent: passes,
            peak_millivolts: 1000.0 * volts_to_slow(passes / 100.0),
            mean_percent,
        })
    }

    fn shapes(&self, rng: &mut impl Rng) -> Vec<Shape> {
        let positions = self.places.positions();
        let centre = [0, 1].map(|axis| mean(positions.iter().map(|position| position[axis])));
        let off_centre = |position: &&[f64; 2]| (position[0] - centre[0]).hypot(position[1] - centre[1]);
        let (&middle, &corner) = positions.iter().minmax_by_key(off_centre).into_option().expect("a lot has rings");
        let width = 2.0 * off_centre(&&corner) / self.pitch;
        let scattered =
            (0..positions.len().div_ceil(8)).map(|_| positions[rng.random_range(0..positions.len())]).collect_vec();
        let shape = |name: &str, sites: &[[f64; 2]], spread, activity, burst| Shape {
            name: name.to_owned(),
            sites: sites.to_vec(),
            spread,
            activity,
            burst,
        };
        let mut shapes = vec![
            shape("one ring", &[middle], 0.0, 1.0, 1.0),
            shape("patch", &[middle], 1.5, 1.0, 1.0),
            shape("patch in a corner", &[corner], 1.5, 1.0, 1.0),
            shape("wide patch", &[middle], width / 6.0, 1.0, 1.0),
            shape("slope from a corner", &[corner], width / 2.0, 1.0, 1.0),
            shape("one ring in eight", &scattered, 0.0, 1.0, 1.0),
            shape("whole die", &[middle], f64::INFINITY, 1.0, 1.0),
        ];
        if self.hosts[0].readings.nrows() > 1 {
            shapes.extend([
                shape("patch, active 30%", &[middle], 1.5, 0.3, 10.0),
                shape("patch, active 1%", &[middle], 1.5, 0.01, 1.0),
                shape("whole die, active 30%", &[middle], f64::INFINITY, 0.3, 10.0),
                shape("whole die, active 1%", &[middle], f64::INFINITY, 0.01, 1.0),
            ]);
        }
        shapes
    }

    /// Moves one site, and changes the activity of an intermittent Trojan. The spread is held, as a wider one always hides more.
    fn mutated(&self, parent: &Shape, rng: &mut impl Rng) -> Shape {
        let mut child = parent.clone();
        let positions = self.places.positions();
        child.sites[rng.random_range(0..parent.sites.len())] = positions[rng.random_range(0..positions.len())];
        if parent.activity < 1.0 {
            let longest = (self.hosts[0].readings.nrows() as f64 / 4.0).max(1.0);
            child.activity = (parent.activity * normal(rng).exp()).clamp(0.01, 0.5);
            child.burst = (parent.burst * normal(rng).exp()).clamp(1.0, longest);
        }
        child
    }
}

/// `lot` must be clean.
pub fn attack_screen(
    lot: &Lot,
    floorplan: Option<Floorplan>,
    simulated_chips: bool,
    settings: &Settings,
    progress: Progress,
) -> Result<ScreenAttack, ScreenError> {
    if lot.chips.len() < MIN_CHIPS {
        return Err(ScreenError::Unusable(format!(
            "the attack needs {MIN_CHIPS} clean chips, and there are {}",
            lot.chips.len()
        )));
    }
    let (golden, hosts) = lot.chips.split_at(lot.chips.len() / 2);
    let places = floorplan.clone().unwrap_or_else(|| Floorplan::grid(Grid { rows: 1, columns: lot.rings.len() }));
    let pitch = places.spacing();
    let bench = Bench { golden: Lot::new(golden.to_vec()), hosts, floorplan, places, pitch, settings };
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(settings.seed);
    let measure = |shapes: Vec<Shape>| {
        shapes.into_par_iter().map(|shape| bench.largest_hidden(shape)).collect::<Result<Vec<_>, _>>()
    };
    let mut hidden = measure(bench.shapes(&mut rng))?;
    let starts = [("patch", "best steady patch found"), ("patch, active 30%", "best intermittent patch found")];
    for (search, (start, name)) in starts.into_iter().enumerate() {
        let Some(mut best) = hidden.iter().find(|found| found.shape.name == start).cloned() else { continue };
        for generation in 0..GENERATIONS {
            progress(1 + search * GENERATIONS + generation, 1 + starts.len() * GENERATIONS);
            let offspring = measure((0..OFFSPRING).map(|_| bench.mutated(&best.shape, &mut rng)).collect())?;
            best = offspring
                .into_iter()
                .fold(best, |best, child| if child.peak_percent > best.peak_percent { child } else { best });
        }
        best.shape.name = name.to_owned();
        hidden.push(best);
    }
    Ok(ScreenAttack { simulated_chips, golden_chips: golden.len(), false_alarm: settings.false_alarm.get(), hidden })
}
