//! Many chips that are each too little slower to be flagged, and together too slow to be cleared.

use std::f64::consts::TAU;

use itertools::Itertools;
use laocoon_core::Moments;
use laocoon_tables::stats::{Welch, mean, median};
use rand::SeedableRng;
use rand_distr::{Distribution, Normal};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::assumptions::WIDEST_PROCESS;
use crate::tail::normal_tail;

/// The lot that a clean one is weighed against: half of its chips are slowed by anything up to this many of their
/// standard deviations.
const GRADED_REACH: f64 = 10.0;
/// A clean lot of fewer chips than this often looks so by chance, and there that one must be so many times likelier.
const FEW_CHIPS: usize = 24;
const ODDS_AMONG_FEW: f64 = 12.0;
/// The share of a lot that is taken to be clean, as where chips are set aside.
const CORE_SHARE: f64 = 0.4;
/// The chance that a clean lot from the widest process is not cleared, if die-wide slowing is all that its rings can
/// show. Narrower ones hardly ever are.
const STRETCH_CHANCE: f64 = 0.025;
/// No process is normal enough for a larger lot to tighten the bound.
const MOST_CHIPS: usize = 100;
const SIMULATED_LOTS: usize = 4000;
/// A lot differs from the golden chips if chance gives as large a gap this seldom, on either side,
/// and the gap is this many of their standard deviations. Two wafers of one run differ by less.
const SHIFT_CHANCE: f64 = 0.005;
const LEAST_SHIFT: f64 = 0.75;

/// Where a lot's tightest group of chips ends, if the rest trail off on the slow side further than one process does.
/// `share` is die-wide slowing's share of the false alarms.
pub(super) fn slow_trail(slowings: &[f64], share: f64) -> Option<f64> {
    let (stretch, core_end) = stretch(slowings.to_vec())?;
    if slowings.iter().all_equal() {
        return None;
    }
    // No limit is lower, which spares most lots the simulation.
    let is_too_long =
        || stretch > 1.4 * WIDEST_PROCESS && stretch > limit(slowings.len().min(MOST_CHIPS), share * STRETCH_CHANCE);
    let odds = if slowings.len() < FEW_CHIPS { ODDS_AMONG_FEW } else { 1.0 };
    // Where rings are many, a Trojan would rather show in a place.
    if graded_log_odds(slowings) > (odds / share).ln() || is_too_long() { Some(core_end) } else { None }
}

/// The logarithm of how much likelier these slowings are with graded Trojans in half of the chips than with none.
/// It knows no scale, so it serves a process of any spread.
fn graded_log_odds(slowings: &[f64]) -> f64 {
    let moments: Moments = slowings.iter().copied().collect();
    let count = slowings.len() as f64;
    let deviation = (moments.variance() * (count - 1.0) / count).sqrt();
    let scores = slowings.iter().map(|slowing| (slowing - moments.mean()) / deviation).collect_vec();
    let normal = |score: f64| (-0.5 * score * score).exp() / TAU.sqrt();
    let graded =
        |score: f64| (normal(score) + (normal_tail(score - GRADED_REACH) - normal_tail(score)) / GRADED_REACH) / 2.0;
    let graded_mean = GRADED_REACH / 4.0;
    let graded_deviation = (1.0 + GRADED_REACH.powi(2) / 6.0 - graded_mean.powi(2)).sqrt();
    // The clean chips' centre and spread are unknown, so the likelihood is averaged over a grid of them.
    let log_odds = |(scale_step, centre_step): (i32, i32)| {
        let scale = graded_deviation * (0.15 * f64::from(scale_step)).exp();
        let centre = graded_mean + 0.4 * f64::from(centre_step);
        // A stray chip counts for neither side.
        let density = |score: f64| 0.99 * scale * graded(centre + scale * score) + 0.005 * normal(score / 2.0);
        scores.iter().map(|&score| (density(score) / normal(score)).ln()).sum::<f64>()
    };
    let grid = (-2..=2).cartesian_product(-3..=3).map(log_odds).collect_vec();
    let best = grid.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    best + mean(grid.iter().map(|odds| (odds - best).exp())).ln()
}

/// How far the slow side reaches from the core, weighted by how tight the core is beside that; and the core's end.
/// Either sign alone is common in clean lots: real processes are wide, or skewed.
fn stretch(mut values: Vec<f64>) -> Option<(f64, f64)> {
    values.sort_unstable_by(f64::total_cmp);
    let size = ((CORE_SHARE * values.len() as f64).ceil() as usize).max(4);
    let width = |core: &[f64]| core[size - 1] - core[0];
    let faster_half = values.windows(size).take((values.len() / 2 + 1).saturating_sub(size / 2));
    let core = faster_half.min_by(|a, b| width(a).total_cmp(&width(b)))?;
    let centre = median(core.iter().copied());
    let reach = mean(values.iter().filter(|&&value| value > centre).map(|value| (value - centre).powi(2))).sqrt();
    Some((reach * (reach / width(core).max(reach / 10.0)).sqrt(), core[size - 1]))
}

fn limit(count: usize, chance: f64) -> f64 {
    // Fixed, as this is a numerical integral and no part of the user's randomness.
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(count as u64);
    let process = Normal::new(0.0, WIDEST_PROCESS).expect("the spread is positive");
    let lots = (0..SIMULATED_LOTS).filter_map(|_| stretch(process.sample_iter(&mut rng).take(count).collect()));
    let highest =
        lots.map(|(stretch, _)| stretch).k_largest_by((chance * SIMULATED_LOTS as f64).ceil() as usize, f64::total_cmp);
    highest.last().unwrap_or(f64::INFINITY)
}

/// How much slower a lot is than the golden chips on the whole, if it clearly differs. Negative if it is faster.
/// `extra_leverage` is what the fit of conditions adds to the variance of the gap, in chips' variances.
pub(super) fn against_golden(lot: &[f64], golden: &[f64], extra_leverage: f64) -> Option<f64> {
    let [lot, golden] = [lot, golden].map(|values| values.iter().copied().collect::<Moments>());
    let gap = lot.mean() - golden.mean();
    let is_sure = lot.count() >= 3 && Welch::new(&lot, &golden)?.p_value() < 2.0 * SHIFT_CHANCE;
    if is_sure && gap.abs() > (LEAST_SHIFT + 2.0 * extra_leverage.sqrt()) * golden.variance().sqrt() {
        Some(gap)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn share_withheld(spread: f64, largest: f64, infected: usize) -> f64 {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(5);
        let process = Normal::new(0.0, spread).unwrap();
        let mut lot = || {
            let graded =
                (0..32).map(|chip| if chip < infected { largest * (chip + 1) as f64 / infected as f64 } else { 0.0 });
            graded.map(|slowing| slowing + process.sample(&mut rng)).collect_vec()
        };
        (0..100).filter(|_| slow_trail(&lot(), 1.0).is_some()).count() as f64 / 100.0
    }

    #[test]
    fn graded_trojans_in_half_a_lot_are_no_wide_process() {
        assert!(share_withheld(0.02, 0.26, 16) > 0.9);
        for spread in [0.005, 0.02, 0.067] {
            assert!(share_withheld(spread, 10.0 * spread, 16) >= 0.95, "{spread}");
            assert!(share_withheld(spread, 0.0, 0) <= 0.06, "{spread}");
        }
    }
}
