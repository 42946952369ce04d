//! A labelled lot of simulated chips.

use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use laocoon_tables::{Chip, Floorplan, Grid, Lot, Progress};
use ndarray::Array2;
use rand::SeedableRng;
use rand::seq::index;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::{Trojan, TrojanPlan, physics};
use crate::error::PlanError;
use crate::random::normal;

/// The most readings of all rings and chips together: 8 GiB of them.
const MAX_VALUES: usize = 1 << 30;

#[derive(Clone, Copy, Debug)]
pub struct Counter {
    /// How long a ring's edges are counted.
    pub gate_microseconds: f64,
    /// With a width, readings are raw counts and wrap around; without, they are MHz.
    pub bits: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub chips: usize,
    pub infected: usize,
    pub grid: Grid,
    pub readings: usize,
    pub trojan: TrojanPlan,
    pub counter: Counter,
    /// The usual standard deviation of a chip's speed over one run.
    pub drift_percent: f64,
    /// Chooses the chips. Every seed gives chips of the same design.
    pub seed: u64,
    /// Another run measures the same chips again.
    pub run: u64,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            chips: 24,
            infected: 3,
            grid: Grid { rows: 4, columns: 8 },
            readings: 100,
            trojan: TrojanPlan::default(),
            counter: Counter { gate_microseconds: 1000.0, bits: None },
            drift_percent: 100.0 * physics::DRIFT,
            seed: 0,
            run: 0,
        }
    }
}

pub struct Simulated {
    /// Labelled `clean` or `trojan`.
    pub lot: Lot,
    pub floorplan: Floorplan,
    /// For each chip.
    pub trojans: Vec<Option<Trojan>>,
}

/// Independent draws, so that changing one part of a plan leaves the others as they were.
#[derive(Clone, Copy)]
enum Stream {
    Design,
    Choice,
    Die,
    Run,
    Activity,
}

impl Plan {
    fn rng(&self, stream: Stream, chip: usize) -> Xoshiro256PlusPlus {
        let parts = match stream {
            Stream::Design => [0; 4],
            Stream::Choice | Stream::Die => [stream as u64, self.seed, chip as u64, 0],
            Stream::Run | Stream::Activity => [stream as u64, self.seed, chip as u64, self.run],
        };
        let mix =
            |state: u64, part: u64| rand::RngCore::next_u64(&mut rand_xoshiro::SplitMix64::seed_from_u64(state)) ^ part;
        Xoshiro256PlusPlus::seed_from_u64(parts.into_iter().fold(0, mix))
    }

    fn check(&self) -> Result<(), PlanError> {
        let TrojanPlan { sizes_percent, position, spread, activity, burst } = &self.trojan;
        let values = self.chips.saturating_mul(self.readings).saturating_mul(self.grid.ring_count());
        let on_die = |[column, row]: [f64; 2]| {
            (1.0..=self.grid.columns as f64).contains(&column) && (1.0..=self.grid.rows as f64).contains(&row)
        };
        let rules = [
            (values > 0, "there must be at least one chip, ring and reading"),
            (values <= MAX_VALUES, "chips x rings x readings is over the limit of 2^30 values"),
            (self.infected <= self.chips, "there are more infected chips than chips"),
            (
                !sizes_percent.is_empty() && sizes_percent.iter().all(|size| (0.0..=90.0).contains(size)),
                "a Trojan's size must be 0 to 90 percent",
            ),
            (position.is_none_or(on_die), "the Trojan's place must be on the grid; rows and columns count from 1"),
            (*spread >= 0.0, "the Trojan's spread must not be negative"),
            ((0.0..=1.0).contains(activity), "the Trojan's activity must be 0 to 1"),
            (*burst >= 1.0 && burst.is_finite(), "a burst must last at least one reading"),
            ((0.01..=1e9).contains(&self.counter.gate_microseconds), "the gate time must be 0.01 to 1e9 microseconds"),
            (self.counter.bits.is_none_or(|bits| (1..=52).contains(&bits)), "a counter has 1 to 52 bits"),
            ((0.0..=10.0).contains(&self.drift_percent), "the drift must be 0 to 10 percent"),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, rule)| Err(PlanError::BadRingPlan(rule)))
    }

    /// `loads` scales each ring's frequency on every chip.
    fn measure(&self, chip: usize, loads: &[f64], trojan: Option<(&Trojan, Vec<f64>)>) -> Array2<f64> {
        let mut die = self.rng(Stream::Die, chip);
        let corner = physics::CHIP_SPREAD * normal(&mut die);
        let thresholds = physics::within_die(self.grid.rows, self.grid.columns, &mut die)
            .into_iter()
            .map(|share| physics::volts_for_small(corner + share));
        let noise = physics::NOISE * (physics::NOISE_BY_CHIP * normal(&mut die)).exp();
        let drop = |ring: usize| {
            trojan
                .as_ref()
                .map_or(0.0, |(trojan, reach)| reach[ring] * physics::volts_to_slow(trojan.size_percent / 100.0))
        };
        // For each ring: its count at rest, its count under the Trojan, and its noise.
        let ring = |(ring, lost): (usize, f64)| {
            let count =
                |lost| physics::NOMINAL_MHZ * self.counter.gate_microseconds * loads[ring] * physics::speed(lost);
            (count(lost), count(lost + drop(ring)), noise * (physics::NOISE_BY_RING * normal(&mut die)).exp())
        };
        let rings = thresholds.enumerate().map(ring).collect_vec();

        let mut run = self.rng(Stream::Run, chip);
        let common = physics::common_movement(self.readings, self.drift_percent / 100.0, &mut run);
        let active = trojan.as_ref().map_or(vec![false; self.readings], |(trojan, _)| {
            trojan.activity_pattern(self.readings, &mut self.rng(Stream::Activity, chip))
        });
        let mut wander = rings.iter().map(|_| normal(&mut run)).collect_vec();
        let fresh = (1.0 - physics::NOISE_MEMORY.powi(2)).sqrt();
        Array2::from_shape_fn((self.readings, rings.len()), |(reading, ring)| {
            let (at_rest, loaded, noise) = rings[ring];
            wander[ring] = physics::NOISE_MEMORY * wander[ring] + fresh * normal(&mut run);
            let exact = if active[reading] { loaded } else { at_rest } * (1.0 - common[reading] + noise * wander[ring]);
            let count = exact.max(0.0) as u64;
            self.counter.bits.map_or(count as f64 / self.counter.gate_microseconds, |bits| (count % (1 << bits)) as f64)
        })
    }
}

pub fn simulate(plan: &Plan, progress: Progress) -> Result<Simulated, PlanError> {
    plan.check()?;
    let floorplan = Floorplan::grid(plan.grid);
    let mut design = plan.rng(Stream::Design, 0);
    let loads = (0..plan.grid.ring_count()).map(|_| (physics::DESIGN_SPREAD * normal(&mut design)).exp()).collect_vec();
    let mut choice = plan.rng(Stream::Choice, 0);
    let mut trojans = vec![None; plan.chips];
    for (number, chip) in index::sample(&mut choice, plan.chips, plan.infected).into_iter().enumerate() {
        trojans[chip] = Some(plan.trojan.draw(number, plan.grid, &mut choice));
    }
    let done = AtomicUsize::new(0);
    let chip = |(chip, trojan): (usize, &Option<Trojan>)| {
        let readings = plan.measure(chip, &loads, trojan.as_ref().map(|trojan| (trojan, trojan.reach(&floorplan))));
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, plan.chips);
        let label = if trojan.is_some() { "trojan" } else { "clean" };
        Chip { label: Some(label.to_owned()), ..Chip::new(format!("sim{}-{}", plan.seed, chip + 1), readings) }
    };
    Ok(Simulated { lot: Lot::new(trojans.par_iter().enumerate().map(chip).collect()), floorplan, trojans })
}
