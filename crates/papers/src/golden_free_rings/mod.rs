//! `golden-free-rings`: clustering without golden chips, an attack on it, and a defence.
//!
//! The paper's chips are not public. The lots here are simulated in their shape, with the variation
//! of real FPGAs; the Trojan's strength is a free choice, and every figure moves with it.

mod attack;
mod confusion;
mod experiment;
mod figures;
mod localisation;
mod real;
mod report;

use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use laocoon_learn::derive_seed;
use laocoon_screen::ScreenError;
use laocoon_screen::rings::paper::Sample;
use laocoon_tables::{Grid, Progress};
use rayon::prelude::*;
use serde::Serialize;

pub use self::attack::{AttackFigures, AttackRow, PUBLISHED_K_MEANS, Validation};
pub use self::confusion::Confusion;
use self::experiment::{BOTH_SAMPLES, Case, experiment};
pub use self::experiment::{Experiment, MethodRow};
pub use self::figures::Figures;
pub use self::localisation::Localisation;
pub use self::real::on_real_chips;
use laocoon_simulate::rings::{Plan, Simulated, TrojanPlan, simulate};

/// The peak slowing of the smallest Trojan, in percent. Both k-means and AGNES then score near the published figures.
pub const STRENGTH_PERCENT: f64 = 0.166;
/// Trojans of 8, 16 and 32 bits. A larger one also covers more area, so its peak grows with the root.
const SIZE_RATIOS: [f64; 3] = [1.0, std::f64::consts::SQRT_2, 2.0];
/// The paper does not say where its Trojan lies. This is a ring next to the middle of the die.
const ONE_PLACE: [f64; 2] = [4.0, 2.0];

#[derive(Clone, Debug, Serialize)]
pub struct Reproduction {
    /// The peak slowing of the smallest Trojan while it is active.
    pub strength_percent: f64,
    pub experiments: Vec<Experiment>,
    /// The share of the default method's finds whose top ring is within two spacings of the Trojan.
    pub located: f64,
    pub localisation: Vec<Localisation>,
    pub attack: AttackFigures,
    #[serde(skip)]
    pub figures: Figures,
}

/// 18 chips of 32 rings and 1,001 readings. The Trojan's trigger switches on and off, as the paper describes.
fn paper_lot(strength_percent: f64, infected: usize, position: Option<[f64; 2]>, seed: u64) -> Simulated {
    let sizes_percent = SIZE_RATIOS.map(|ratio| ratio * strength_percent).to_vec();
    let trojan = TrojanPlan { sizes_percent, position, activity: 0.5, ..TrojanPlan::default() };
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

/// The simulated experiments, on this many lots each.
pub fn reproduce(
    lots: usize,
    strength_percent: f64,
    seed: u64,
    progress: Progress,
) -> Result<Reproduction, ScreenError> {
    let done = AtomicUsize::new(0);
    let lot = |infected: usize, position, number: usize| {
        paper_lot(strength_percent, infected, position, derive_seed(seed, 2 * number + usize::from(infected == 0)))
    };
    let count = || progress(done.fetch_add(1, Ordering::Relaxed), 4 * lots);
    let on = |title, infected, position| {
        experiment(title, true, lots, |number| {
            count();
            Case::from(lot(infected, position, number)).rows(&BOTH_SAMPLES, derive_seed(seed, number))
        })
    };
    let experiments = vec![
        on("Lots of the paper's shape, half infected at random places", 9, None)?,
        on("Clean lots of the same shape", 0, None)?,
        on("Half infected in one place, as in the paper", 9, Some(ONE_PLACE))?,
    ];
    let examine = |number: usize| {
        count();
        let simulated = lot(9, None, number);
        let trojans = simulated.trojans.clone();
        let case = Case::from(simulated);
        let rings = case.samples(Sample::Ring, true)?;
        let seed = derive_seed(seed, number);
        Ok((localisation::misses(&case, &rings, &trojans, seed)?, attack::on_lot(&case, &rings, seed)?))
    };
    let (misses, attacks): (Vec<_>, Vec<_>) =
        (0..lots).into_par_iter().map(examine).collect::<Result<Vec<_>, ScreenError>>()?.into_iter().unzip();
    let [by_paper, by_default] = std::array::from_fn(|method| {
        let all = misses.iter().flat_map(|lot| &lot[method]).copied().collect_vec();
        Localisation::of(localisation::METHODS[method], &all)
    });
    Ok(Reproduction {
        strength_percent,
        experiments,
        located: by_default.within_two_spacings,
        localisation: vec![by_paper, by_default],
        attack: attack::pooled(attacks),
        figures: Figures::of(&Case::from(lot(9, None, 0)), seed)?,
    })
}
