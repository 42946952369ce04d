//! Is a chip's figure too high for a clean chip? One-sided, and calibrated for the number of chips.
//!
//! Chip populations are skewed, so the spread is measured mainly on the suspect side of the median.
//! Among peers, a group that stands apart is set aside first, so that its members cannot hide each
//! other. The whole procedure is calibrated by running it on simulated clean lots of the same size.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

use itertools::Itertools;
use laocoon_tables::stats::{median, robust_spread};
use ndarray::ArrayView1;
use rand::SeedableRng;
use rand_distr::{Distribution, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::tail::{Tail, normal_score, solve_decreasing};

/// The fewest chips that can show how much clean chips differ.
pub const MIN_REFERENCE: usize = 5;
/// Among peers, at least this share of the lot is taken to be clean.
const MIN_CLEAN_SHARE: f64 = 0.4;
/// One chip is set aside when a clean one would be so far out with less than this chance.
/// A group of `m` needs a chance √m times smaller.
const SET_ASIDE_CHANCE: f64 = 0.02;
/// The weight of the far side in the spread, where that side is the wider.
const FAR_SIDE_SAY: f64 = 0.15;
/// Simulated chips for each calibration.
const SIMULATED: usize = 300_000;

/// What is known about a figure before seeing the chips.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    /// Clean chips differ by at least this, if only through the instrument's resolution.
    pub min_spread: f64,
    /// Few for a figure that a disturbed bench can throw far out; infinite for a well-behaved one.
    pub max_degrees_of_freedom: f64,
}

#[derive(Clone, Debug)]
pub struct Comparison {
    /// One for each value; NaN where the value is.
    pub p_values: Vec<f64>,
    /// The median of the clean chips.
    pub centre: f64,
    /// Their spread above the median.
    pub spread: f64,
    /// Values from here up stood apart from their peers; infinite if none did.
    pub set_aside_from: f64,
    /// Whether those were half of the lot or more.
    pub split: bool,
    tail: Tail,
}

impl Comparison {
    /// Against chips known to be clean. `None` with fewer than two of them.
    pub fn against(reference: &[f64], values: &[f64], allowance: Allowance) -> Option<Self> {
        let sorted = Sorted::new(reference);
        let count = sorted.values.len();
        if count < 2 {
            return None;
        }
        let (centre, spread) = sorted.estimate(count, None, allowance.min_spread);
        let tail = calibrate(count + 1, false, allowance);
        let p_values = values.iter().map(|value| tail.beyond((value - centre) / spread)).collect();
        Some(Self { p_values, centre, spread, set_aside_from: f64::INFINITY, split: false, tail })
    }

    /// Each value against the others. `None` unless each has [`MIN_REFERENCE`] others.
    pub fn among(values: &[f64], allowance: Allowance) -> Option<Self> {
        let sorted = Sorted::new(values);
        let count = sorted.values.len();
        if count <= MIN_REFERENCE {
            return None;
        }
        let kept = sorted.clean_count(&gap_limits(count), allowance.min_spread);
        let tail = calibrate(count, true, allowance);
        let p_value = |&value: &f64| {
            if value.is_nan() {
                return value;
            }
            let place = sorted.values.partition_point(|&other| other < value);
            tail.beyond(sorted.standing(place, kept, allowance.min_spread))
        };
        let (centre, spread) = sorted.estimate(kept, None, allowance.min_spread);
        let set_aside_from = sorted.values.get(kept).copied().unwrap_or(f64::INFINITY);
        Some(Self {
            p_values: values.iter().map(p_value).collect(),
            centre,
            spread,
            set_aside_from,
            split: 2 * kept <= count,
            tail,
        })
    }

    /// Does ahead of time the work that [`Self::among`] needs for this many values.
    pub fn prepare_among(count: usize) {
        if count > MIN_REFERENCE {
            calibrate(count, true, Allowance { min_spread: 0.0, max_degrees_of_freedom: f64::INFINITY });
        }
    }

    /// The rise that gives nine clean chips in ten a p-value below `p`.
    pub fn visible_rise(&self, p: f64) -> f64 {
        (self.tail.threshold(p) + normal_score(0.1)) * self.spread
    }
}

/// The median, and the standard deviation that the median distance from it implies.
pub(crate) fn robust_estimate(values: ArrayView1<f64>) -> (f64, f64) {
    (median(values.iter().copied()), robust_spread(values.iter().copied()))
}

/// Values in rising order, with running sums that give any prefix's spread at once.
struct Sorted {
    values: Vec<f64>,
    origin: f64,
    /// Sums of `value - origin` and of its square, before each place.
    sums: Vec<(f64, f64)>,
}

impl Sorted {
    fn new(values: &[f64]) -> Self {
        let mut values = values.iter().copied().filter(|value| !value.is_nan()).collect_vec();
        values.sort_unstable_by(f64::total_cmp);
        let origin = values.get(values.len() / 4).copied().unwrap_or_default();
        let mut sums = vec![(0.0, 0.0)];
        for (place, value) in values.iter().enumerate() {
            sums.push((sums[place].0 + (value - origin), sums[place].1 + (value - origin).powi(2)));
        }
        Self { values, origin, sums }
    }

    /// The median and upper semi-deviation of the lowest `count` values, less the one at `skip`.
    fn estimate(&self, count: usize, skip: Option<usize>, min_spread: f64) -> (f64, f64) {
        let size = count - usize::from(skip.is_some());
        let place = |rank: usize| rank + usize::from(skip.is_some_and(|skip| rank >= skip));
        let upper = place(size / 2);
        let median = self.values[place((size - 1) / 2)].midpoint(self.values[upper]);
        let offset = median - self.origin;
        let [below, above] = [0..upper, upper..count].map(|side| {
            let from = self.sums[side.start];
            let to = self.sums[side.end];
            let skipped =
                skip.filter(|skip| side.contains(skip)).map_or(0.0, |skip| (self.values[skip] - median).powi(2));
            let squares = to.1 - from.1 - 2.0 * offset * (to.0 - from.0) + side.len() as f64 * offset * offset;
            (2.0 * (squares - skipped).max(0.0) / (size - 1) as f64).sqrt()
        });
        (median, blend(below, above).max(min_spread).max(f64::MIN_POSITIVE))
    }

    /// How many spreads the value at `place` lies above the other kept values.
    fn ratio(&self, place: usize, kept: usize, min_spread: f64) -> f64 {
        let own = if place < kept { Some(place) } else { None };
        let (centre, spread) = self.estimate(kept, own, min_spread);
        (self.values[place] - centre) / spread
    }

    /// The ratio that would be as surprising had no chip been set aside. Fewer chips give a rougher spread.
    fn standing(&self, place: usize, kept: usize, min_spread: f64) -> f64 {
        let ratio = self.ratio(place, kept, min_spread);
        let count = self.values.len();
        if kept == count {
            return ratio;
        }
        ratio_at(squared_score(ratio, kept), count - 1).copysign(ratio)
    }

    /// Grows the clean group from the lowest values up, until the next is too far above it.
    fn clean_count(&self, limits: &[(usize, f64)], min_spread: f64) -> usize {
        limits
            .iter()
            .find(|&&(kept, limit)| self.ratio(kept, kept, min_spread) > limit)
            .map_or(self.values.len(), |&(kept, _)| kept)
    }
}

/// Half a sample can be narrow by luck, so a wider far side gets a small say.
fn blend(below: f64, above: f64) -> f64 {
    if below > above && above > 0.0 { above * (below / above).powf(FAR_SIDE_SAY) } else { above }
}

/// A ratio against this many chips as a squared normal score, by Wallace's approximation to Student's t.
/// The calibration absorbs its error.
fn squared_score(ratio: f64, chips: usize) -> f64 {
    let freedom = chips as f64 / 2.0;
    (freedom - 0.5) * (ratio * ratio / freedom).ln_1p()
}

/// The inverse of [`squared_score`].
fn ratio_at(squared_score: f64, chips: usize) -> f64 {
    let freedom = chips as f64 / 2.0;
    (freedom * (squared_score / (freedom - 0.5)).exp_m1()).sqrt()
}

/// For each size of the clean group, the ratio at which the next value stands apart from it.
fn gap_limits(count: usize) -> Vec<(usize, f64)> {
    let smallest = MIN_REFERENCE.max((MIN_CLEAN_SHARE * count as f64).ceil() as usize);
    let limit = |kept: usize| ratio_at(normal_score(SET_ASIDE_CHANCE / ((count - kept) as f64).sqrt()).powi(2), kept);
    (smallest..count).map(|kept| (kept, limit(kept))).collect()
}

fn calibrate(count: usize, set_aside: bool, allowance: Allowance) -> Tail {
    static KNOWN: LazyLock<Mutex<HashMap<(usize, bool), Tail>>> = LazyLock::new(Mutex::default);
    // Past this size the estimates are as good as exact.
    let key = (count.min(5000), set_aside);
    let tail =
        *KNOWN.lock().expect("the simulation does not panic").entry(key).or_insert_with(|| simulate(key.0, set_aside));
    Tail { degrees_of_freedom: tail.degrees_of_freedom.min(allowance.max_degrees_of_freedom), ..tail }
}

/// The t distribution that covers three upper quantiles of the ratios in normal lots.
fn simulate(count: usize, set_aside: bool) -> Tail {
    const CHANCES: [f64; 3] = [0.03, 0.007, 0.001];
    // Fixed, as this is a numerical integral and no part of the user's randomness.
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(count as u64);
    let limits = if set_aside { gap_limits(count) } else { Vec::new() };
    let lots = SIMULATED / count;
    let mut ratios = Vec::with_capacity(SIMULATED);
    for _ in 0..lots {
        let sorted = Sorted::new(&StandardNormal.sample_iter(&mut rng).take(count).collect_vec());
        let kept = sorted.clean_count(&limits, 0.0);
        ratios.extend((count / 3..count).map(|place| sorted.standing(place, kept, 0.0)));
    }
    let seen = CHANCES.map(|chance| {
        *ratios.select_nth_unstable_by((chance * (lots * count) as f64) as usize, |a, b| b.total_cmp(a)).1
    });
    let quantiles = |freedom| CHANCES.map(|chance| Tail::student(freedom).threshold(chance));
    let stretch = |[near, _, far]: [f64; 3]| far / near;
    let degrees_of_freedom = solve_decreasing(|freedom| stretch(quantiles(freedom)), stretch(seen), 0.8, count as f64);
    let scales = seen.into_iter().zip(quantiles(degrees_of_freedom)).map(|(seen, quantile)| seen / quantile);
    Tail { scale: scales.fold(0.0, f64::max), degrees_of_freedom }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const NONE: Allowance = Allowance { min_spread: 0.0, max_degrees_of_freedom: f64::INFINITY };

    fn normal(count: usize, rng: &mut Xoshiro256PlusPlus) -> Vec<f64> {
        StandardNormal.sample_iter(rng).take(count).collect()
    }

    #[test]
    fn clean_chips_are_flagged_at_the_stated_rate() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(987);
        for count in [6, 12, 40] {
            let mut p_values = [Vec::new(), Vec::new()];
            for _ in 0..60_000 / count {
                let lot = normal(count, &mut rng);
                p_values[0].extend(Comparison::among(&lot, NONE).unwrap().p_values);
                p_values[1].extend(Comparison::against(&normal(count, &mut rng), &lot, NONE).unwrap().p_values);
            }
            for (p_values, rate) in p_values.iter().cartesian_product([0.05, 0.01]) {
                let flagged = p_values.iter().filter(|&&p| p <= rate).count() as f64 / p_values.len() as f64;
                // Chips of one lot share a reference, which widens the sampling error to about 7%.
                assert!((0.6 * rate..1.2 * rate).contains(&flagged), "{count} chips: {flagged} at {rate}");
            }
        }
    }

    #[test]
    fn one_gross_outlier_can_condemn_a_small_lot() {
        let mut lot = normal(12, &mut Xoshiro256PlusPlus::seed_from_u64(1));
        lot[0] = 30.0;
        let p_value = Comparison::among(&lot, NONE).unwrap().p_values[0];
        assert!(12.0 * p_value < 0.005, "{p_value}");
    }

    #[test]
    fn half_a_lot_cannot_hide_itself() {
        let mut lot = normal(20, &mut Xoshiro256PlusPlus::seed_from_u64(1));
        lot[..10].iter_mut().for_each(|value| *value += 15.0);
        let comparison = Comparison::among(&lot, NONE).unwrap();
        assert!(comparison.split && comparison.p_values[..10].iter().all(|&p| p < 0.005), "{comparison:?}");
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn running_sums_match_the_definition(values in prop::collection::vec(-50.0..50.0_f64, 4..30), skip in 0..30_usize) {
            let sorted = Sorted::new(&values.iter().map(|value| value + 1e6).collect_vec());
            let mut rest = sorted.values.clone();
            let skip = if skip < rest.len() { Some(skip) } else { None };
            if let Some(skip) = skip {
                rest.remove(skip);
            }
            let centre = median(rest.iter().copied());
            let side = |sign: f64| (2.0 * rest.iter().map(|value| (sign * (value - centre)).max(0.0).powi(2)).sum::<f64>() / (rest.len() - 1) as f64).sqrt();
            let estimate = sorted.estimate(values.len(), skip, 0.0);
            prop_assert_eq!(estimate.0, centre);
            prop_assert!((estimate.1 - blend(side(-1.0), side(1.0))).abs() < 1e-5);
        }
    }
}
