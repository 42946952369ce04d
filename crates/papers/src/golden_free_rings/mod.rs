//! `golden-free-rings`: clustering without golden chips, an attack on it, and a defence.
//!
//! The paper's chips are not public. The lots here are simulated in their shape, with the variation
//! of real FPGAs; only the Trojan's strength is set, so that plain k-means scores as published.

mod attack;
mod real;
mod report;

use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use laocoon_learn::cluster::Clusterer;
use laocoon_learn::derive_seed;
use laocoon_screen::rings::paper::{Sample, Samples, Stage, shares_by_chip};
use laocoon_screen::rings::{Inputs, RingScreening, Settings, screen};
use laocoon_screen::{ScreenError, Verdict};
use laocoon_tables::stats::mean;
use laocoon_tables::{Floorplan, Grid, Lot, Progress};
use rayon::prelude::*;
use serde::Serialize;

pub use self::attack::{AttackFigures, AttackRow};
pub use self::real::on_real_chips;
use laocoon_simulate::rings::{Plan, Simulated, TrojanPlan, simulate};

/// The accuracy of k-means on single rings in the paper's Table 2.
pub const PUBLISHED_K_MEANS: f64 = 0.7239;
const CALIBRATION_LOTS: usize = 30;
/// Trojans of 8, 16 and 32 bits. A larger one also covers more area, so its peak grows with the root.
const SIZE_RATIOS: [f64; 3] = [1.0, std::f64::consts::SQRT_2, 2.0];

/// Verdicts against the truth, summed over lots.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Tally {
    pub found: usize,
    pub missed: usize,
    pub false_alarms: usize,
    pub cleared: usize,
}

impl Tally {
    fn of(flags: impl IntoIterator<Item = bool>, truth: impl IntoIterator<Item = bool>) -> Self {
        let counts = flags.into_iter().zip(truth).counts();
        let count = |flagged, infected| counts.get(&(flagged, infected)).copied().unwrap_or(0);
        Self {
            found: count(true, true),
            missed: count(false, true),
            false_alarms: count(true, false),
            cleared: count(false, false),
        }
    }

    pub fn accuracy(self) -> f64 {
        (self.found + self.cleared) as f64 / (self.found + self.missed + self.false_alarms + self.cleared) as f64
    }

    pub fn true_positive_rate(self) -> f64 {
        self.found as f64 / (self.found + self.missed) as f64
    }

    pub fn false_positive_rate(self) -> f64 {
        self.false_alarms as f64 / (self.false_alarms + self.cleared) as f64
    }
}

impl std::ops::Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            found: self.found + other.found,
            missed: self.missed + other.missed,
            false_alarms: self.false_alarms + other.false_alarms,
            cleared: self.cleared + other.cleared,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct MethodRow {
    pub method: String,
    pub chips: Tally,
    /// A ring's truth is its chip's. A method that judges chips gives each ring its chip's verdict.
    pub rings: Tally,
}

#[derive(Clone, Debug, Serialize)]
pub struct Experiment {
    pub title: String,
    pub simulated: bool,
    pub lots: usize,
    pub rows: Vec<MethodRow>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Reproduction {
    /// The peak slowing of the smallest Trojan while it is active.
    pub strength_percent: f64,
    pub experiments: Vec<Experiment>,
    /// The share of the default method's finds whose top ring is within two spacings of the Trojan.
    pub located: f64,
    pub attack: AttackFigures,
}

/// A lot and what is in it.
struct Case {
    lot: Lot,
    floorplan: Option<Floorplan>,
    truth: Vec<bool>,
}

impl From<Simulated> for Case {
    fn from(Simulated { lot, floorplan, trojans }: Simulated) -> Self {
        Self { lot, floorplan: Some(floorplan), truth: trojans.iter().map(Option::is_some).collect() }
    }
}

impl Case {
    fn samples(&self, sample: Sample, normalise: bool) -> Result<Samples, ScreenError> {
        Samples::new(&self.lot.chips.iter().map(|chip| chip.readings.view()).collect_vec(), sample, normalise)
    }

    fn ring_truth(&self) -> Vec<bool> {
        self.truth.iter().flat_map(|&infected| std::iter::repeat_n(infected, self.lot.rings.len())).collect()
    }

    /// `flags` has the same number for each chip.
    fn row(&self, method: String, flags: &[bool]) -> MethodRow {
        let per_chip = flags.len() / self.truth.len();
        let by_ring = flags.iter().flat_map(|&flag| std::iter::repeat_n(flag, self.lot.rings.len() / per_chip));
        let by_chip = shares_by_chip(flags, per_chip).into_iter().map(|share| share > 0.5);
        MethodRow {
            method,
            chips: Tally::of(by_chip, self.truth.iter().copied()),
            rings: Tally::of(by_ring, self.ring_truth()),
        }
    }

    fn screened(&self) -> Result<RingScreening, ScreenError> {
        screen(Inputs { floorplan: self.floorplan.clone(), ..Inputs::new(self.lot.clone()) }, &Settings::default())
    }

    /// Every stage of the paper on each kind of sample, then the default method.
    fn rows(&self, kinds: &[(&str, Sample, bool)], seed: u64) -> Result<Vec<MethodRow>, ScreenError> {
        let mut rows = Vec::new();
        for &(kind, sample, normalise) in kinds {
            let samples = self.samples(sample, normalise)?;
            for stage in Stage::all() {
                rows.push(self.row(format!("{}, {kind}", stage.name()), &stage.flags(&samples, seed)?));
            }
        }
        // An inconclusive chip counts as a wrong answer.
        let verdicts = self.screened()?.screening.chips.into_iter().zip(&self.truth);
        let flags = verdicts.map(|(chip, infected)| {
            if chip.verdict == Verdict::Inconclusive { !infected } else { chip.verdict == Verdict::Suspect }
        });
        rows.push(self.row("laocoon's default".to_owned(), &flags.collect_vec()));
        Ok(rows)
    }
}

const BOTH_SAMPLES: [(&str, Sample, bool); 2] = [("rings", Sample::Ring, true), ("chips", Sample::Chip, true)];

fn experiment(
    title: &str,
    simulated: bool,
    lots: usize,
    rows_of: impl Fn(usize) -> Result<Vec<MethodRow>, ScreenError> + Sync + Send,
) -> Result<Experiment, ScreenError> {
    let each: Vec<Vec<MethodRow>> = (0..lots).into_par_iter().map(rows_of).collect::<Result<_, _>>()?;
    let add = |total: Vec<MethodRow>, more: Vec<MethodRow>| {
        total
            .into_iter()
            .zip(more)
            .map(|(total, more)| MethodRow {
                chips: total.chips + more.chips,
                rings: total.rings + more.rings,
                ..total
            })
            .collect()
    };
    Ok(Experiment { title: title.to_owned(), simulated, lots, rows: each.into_iter().reduce(add).unwrap_or_default() })
}

/// 18 chips of 32 rings and 1,001 readings. The Trojan's trigger switches on and off, as the paper describes.
fn paper_lot(strength_percent: f64, infected: usize, seed: u64) -> Simulated {
    let sizes_percent = SIZE_RATIOS.map(|ratio| ratio * strength_percent).to_vec();
    let trojan = TrojanPlan { sizes_percent, activity: 0.5, ..TrojanPlan::default() };
    let plan = Plan {
        chips: 18,
        infected,
        grid: Grid { rows: 4, columns: 8 },
        readings: 1001,
        trojan,
        seed,
        ..Plan::default()
    };
    simulate(&plan, &|_, _| {}).expect("the plan is valid")
}

/// The weakest Trojan at which k-means reaches its published accuracy, or else the one at which it comes nearest.
fn calibrate(seed: u64) -> Result<f64, ScreenError> {
    let accuracy = |strength: f64| {
        let on_lot = |lot: usize| {
            let case = Case::from(paper_lot(strength, 9, derive_seed(!seed, lot)));
            Ok(Tally::of(case.samples(Sample::Ring, true)?.cluster(Clusterer::KMeans, seed)?, case.ring_truth())
                .accuracy())
        };
        (0..CALIBRATION_LOTS).into_par_iter().map(on_lot).collect::<Result<Vec<_>, ScreenError>>().map(mean)
    };
    let mut curve = Vec::<(f64, f64)>::new();
    for strength in std::iter::successors(Some(0.01), |strength| Some(strength * 1.4)).take(16) {
        let reached = accuracy(strength)?;
        if let Some(&(weaker, below)) = curve.last().filter(|_| reached >= PUBLISHED_K_MEANS) {
            return Ok(weaker + (strength - weaker) * (PUBLISHED_K_MEANS - below) / (reached - below));
        }
        curve.push((strength, reached));
    }

    Ok(curve.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).expect("strengths were tried").0)
}

/// The simulated experiments, on this many lots each.
pub fn reproduce(lots: usize, seed: u64, progress: Progress) -> Result<Reproduction, ScreenError> {
    let strength_percent = calibrate(seed)?;
    let done = AtomicUsize::new(0);
    let lot = |infected: usize, number: usize| {
        progress(done.fetch_add(1, Ordering::Relaxed), 3 * lots);
        paper_lot(strength_percent, infected, derive_seed(seed, 2 * number + usize::from(infected == 0)))
    };
    let on = |title, infected| {
        experiment(title, true, lots, |number| {
            Case::from(lot(infected, number)).rows(&BOTH_SAMPLES, derive_seed(seed, number))
        })
    };
    let experiments = vec![on("Lots of the paper's shape, half infected", 9)?, on("Clean lots of the same shape", 0)?];
    let examine = |number: usize| {
        let simulated = lot(9, number);
        let trojans = simulated.trojans.clone();
        let case = Case::from(simulated);
        let found = case
            .screened()?
            .screening
            .chips
            .into_iter()
            .zip(trojans)
            .filter(|(chip, _)| chip.verdict == Verdict::Suspect);
        let misses = found.filter_map(|(chip, trojan)| {
            chip.locations[0]
                .position
                .zip(trojan)
                .map(|([x, y], trojan)| (x - trojan.position[0]).hypot(y - trojan.position[1]))
        });
        Ok((misses.collect_vec(), attack::on_lot(&case, derive_seed(seed, number))?))
    };
    let (misses, attacks): (Vec<_>, Vec<_>) =
        (0..lots).into_par_iter().map(examine).collect::<Result<Vec<_>, ScreenError>>()?.into_iter().unzip();
    let located = mean(misses.concat().into_iter().map(|miss| f64::from(miss <= 2.0)));
    Ok(Reproduction { strength_percent, experiments, located, attack: attack::pooled(attacks) })
}
