//! Many chips that are each too little slower to be flagged, and together too slow to be cleared.

use itertools::Itertools;
use laocoon_core::Moments;
use laocoon_tables::stats::{Welch, mean, median};
use rand::SeedableRng;
use rand_distr::{Distribution, Normal};
use rand_xoshiro::Xoshiro256PlusPlus;

/// The widest that one process is taken to spread chip speeds, in log frequency: 21% at three standard deviations.
const WIDEST_PROCESS: f64 = 0.07;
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
    // No limit is lower, which spares most lots the simulation.
    let is_too_long =
        stretch > 1.4 * WIDEST_PROCESS && stretch > limit(slowings.len().min(MOST_CHIPS), share * STRETCH_CHANCE);
    if is_too_long { Some(core_end) } else { None }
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
pub(super) fn against_golden(lot: &[f64], golden: &[f64]) -> Option<f64> {
    let [lot, golden] = [lot, golden].map(|values| values.iter().copied().collect::<Moments>());
    let gap = lot.mean() - golden.mean();
    let is_sure = lot.count() >= 3 && Welch::new(&lot, &golden)?.p_value() < 2.0 * SHIFT_CHANCE;
    if is_sure && gap.abs() > LEAST_SHIFT * golden.variance().sqrt() { Some(gap) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn share_withheld(spread: f64, infected: usize) -> f64 {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(5);
        let process = Normal::new(0.0, spread).unwrap();
        let mut lot = || {
            let graded =
                (0..32).map(|chip| if chip < infected { 0.26 * (chip + 1) as f64 / infected as f64 } else { 0.0 });
            graded.map(|slowing| slowing + process.sample(&mut rng)).collect_vec()
        };
        (0..100).filter(|_| slow_trail(&lot(), 1.0).is_some()).count() as f64 / 100.0
    }

    #[test]
    fn graded_trojans_in_half_a_lot_are_no_wide_process() {
        assert!(share_withheld(0.02, 16) > 0.9);
        assert!(share_withheld(0.067, 0) <= 0.06);
        assert_eq!(share_withheld(0.02, 0), 0.0);
    }
}
