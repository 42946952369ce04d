//! `golden-free-rings`: clustering without golden chips, an attack on it, and a defence.
//!
//! The paper's chips are not public. The lots here are simulated in their shape, with the variation
//! of real FPGAs; only the Trojan's strength is set, so that plain k-means scores as published.

mod attack;
mod confusion;
mod experiment;
mod real;
mod report;

use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use laocoon_learn::cluster::Clusterer;
use laocoon_learn::derive_seed;
use laocoon_screen::rings::paper::Sample;
use laocoon_screen::{ScreenError, Verdict};
use laocoon_tables::stats::mean;
use laocoon_tables::{Grid, Progress};
use rayon::prelude::*;
use serde::Serialize;

pub use self::attack::{AttackFigures, AttackRow, PUBLISHED_K_MEANS};
pub use self::confusion::Confusion;
use self::experiment::{BOTH_SAMPLES, Case, experiment};
pub use self::experiment::{Experiment, MethodRow};
pub use self::real::on_real_chips;
use laocoon_simulate::rings::{Plan, Simulated, TrojanPlan, simulate};

const CALIBRATION_LOTS: usize = 30;
/// Trojans of 8, 16 and 32 bits. A larger one also covers more area, so its peak grows with the root.
const SIZE_RATIOS: [f64; 3] = [1.0, std::f64::consts::SQRT_2, 2.0];

#[derive(Clone, Debug, Serialize)]
pub struct Reproduction {
    /// The peak slowing of the smallest Trojan while it is active.
    pub strength_percent: f64,
    pub experiments: Vec<Experiment>,
    /// The share of the default method's finds whose top ring is within two spacings of the Trojan.
    pub located: f64,
    pub attack: AttackFigures,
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
            Ok(Confusion::of(case.samples(Sample::Ring, true)?.cluster(Clusterer::KMeans, seed)?, case.ring_truth())
                .accuracy())
        };
        (0..CALIBRATION_LOTS).into_par_iter().map(on_lot).collect::<Result<Vec<_>, ScreenError>>().map(mean)
    };
    let mut curve = Vec::<(f64, f64)>::new();
    for strength in std::iter::successors(Some(0.01), |strength| Some(strength * 1.4)).take(16) {
        let reached = accuracy(strength)?;
        if reached >= PUBLISHED_K_MEANS
            && let Some(&(weaker, below)) = curve.last()
        {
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
