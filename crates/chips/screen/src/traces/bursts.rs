//! A Trojan that is at work in few traces hardly moves their mean, but those traces stand out from the rest.

use std::ops::Range;

use itertools::Itertools;
use laocoon_core::vectorised;
use laocoon_tables::stats::median;
use statrs::function::beta::beta_reg;

use super::features::{Features, Meter};
use super::vectors::total;

/// The fewest traces that show a capture's own noise.
pub(super) const MIN_TRACES: usize = 32;
const KEPT: usize = 256;
/// A burst is at least this many standard deviations, and this much larger than the reference's own.
const MIN_SCORE: f64 = 6.0;
const MARGIN: f64 = 1.1;
/// The reference's largest deviation may be a glitch, so its 4th and 16th largest are tried too.
const RANKS: [(usize, f64); 3] = [(1, 0.6), (4, 0.2), (16, 0.2)];
/// A trace that is far out in this share of its cells is a missed trigger or another operation.
const OUTLIER_SHARE: f64 = 0.4;
const OUTLIER_SCORE: f64 = 3.0;
/// Traces that vary by less than this share of their height have no noise but that of the arithmetic.
const LEAST_SPREAD: f32 = 1e-7;

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct Burst {
    pub trace: usize,
    pub score: f64,
    pub size: f64,
    pub cells: Range<usize>,
}

/// Each trace's largest deviation, for the traces where that is largest.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Bursts {
    traces: usize,
    largest: Vec<Burst>,
    outliers: usize,
}

pub(super) struct BurstFinder<'a> {
    features: &'a Features,
    /// One over each window's standard deviation. Empty if there are too few traces.
    weights: Vec<f32>,
    found: Bursts,
}

impl<'a> BurstFinder<'a> {
    pub fn new(features: &'a Features, meter: &mut Meter, head: &[&[f32]], centre: &[f32]) -> Self {
        let mut finder = Self { features, weights: Vec::new(), found: Bursts::default() };
        if head.len() < MIN_TRACES {
            return finder;
        }
        let mut usual = vec![0.0; features.windows];
        let mut values = usual.clone();
        let mut spreads = usual.clone();
        meter.windows(centre, &mut usual);
        // From absolute deviations, which the bursts themselves raise less than they would a variance.
        let share = std::f32::consts::FRAC_PI_2.sqrt() / head.len() as f32;
        for trace in head {
            meter.windows(trace, &mut values);
            vectorised!(for (spread, (value, usual)) in spreads.iter_mut().zip(values.iter().zip(&usual)) {
                *spread += share * (value - usual).abs();
            });
        }
        for family in features.window_families() {
            let spreads = &mut spreads[family.features.clone()];
            let typical = median(spreads.iter().copied().map(f64::from)) as f32;
            spreads.iter_mut().for_each(|spread| *spread = spread.max(typical));
        }
        if spreads.iter().all(|&spread| spread > LEAST_SPREAD) {
            finder.weights = spreads.iter().map(|spread| spread.recip()).collect();
        }
        finder
    }

    /// `values` is scratch memory for the windows.
    pub fn push(&mut self, trace: usize, deviation: &[f32], meter: &mut Meter, values: &mut [f32]) {
        if self.weights.is_empty() {
            return;
        }
        self.found.traces += 1;
        let values = &mut values[..self.weights.len()];
        meter.windows(deviation, values);
        let count_beyond = |windows: Range<usize>, limit: f64| {
            let is_beyond = |value: f32, weight: f32| f32::from((value * weight).abs() > limit as f32);
            f64::from(vectorised!(total(&values[windows.clone()], &self.weights[windows], is_beyond)))
        };
        if self.features.is_overview
            && count_beyond(self.features.single_cells(), OUTLIER_SCORE) > OUTLIER_SHARE * deviation.len() as f64
        {
            self.found.outliers += 1;
        } else if count_beyond(0..values.len(), MIN_SCORE / MARGIN) > 0.0 {
            let score = |window: usize| f64::from(values[window] * self.weights[window]).abs();
            let window = (0..values.len()).max_by(|&a, &b| score(a).total_cmp(&score(b))).expect("there are windows");
            let cells = self.features.spans[window].clone();
            self.found.largest.push(Burst { trace, score: score(window), size: values[window].into(), cells });
            if self.found.largest.len() > 2 * KEPT {
                self.found.prune();
            }
        }
    }

    /// `gain` is that of the traces over the template's.
    pub fn finish(mut self, gain: f64) -> Bursts {
        self.found.prune();
        self.found.largest.iter_mut().for_each(|burst| burst.size /= gain);
        self.found
    }
}

impl Bursts {
    fn prune(&mut self) {
        self.largest.sort_by(|a, b| b.score.total_cmp(&a.score));
        self.largest.truncate(KEPT);
    }

    /// The chance of this many of a capture's traces before the reference's `rank`th, if all were alike.
    fn chance(&self, count: usize, rank: usize, reference: &[&Self]) -> f64 {
        let all = self.traces + reference.iter().map(|other| other.traces).sum::<usize>();
        if count == 0 { 1.0 } else { beta_reg(count as f64, rank as f64, self.traces as f64 / all as f64) }
    }

    /// The p-value, and the bursts behind it. NaN where either side has too few traces.
    pub fn test(&self, reference: &[&Self], cells: usize) -> (f64, Vec<Burst>) {
        if self.traces == 0 || reference.iter().all(|other| other.traces == 0) {
            return (f64::NAN, Vec::new());
        }
        let above_rank = |(rank, share, limit): (usize, f64, f64)| {
            let bursts = &self.largest[..self.largest.partition_point(|burst| burst.score > limit)];
            // One alone may be a glitch, however many traces the reference has.
            let many = if bursts.len() < 2 { 1.0 } else { self.chance(bursts.len(), rank, reference) };
            // Glitches fall anywhere; a Trojan comes back to its place.
            let together = if many <= 0.25 { many * chance_of_meeting(bursts, cells) } else { 1.0 };
            ((2.0 * many.min(together) / share).min(1.0), bursts)
        };
        let (p, bursts) =
            limits(reference).into_iter().map(above_rank).min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are ranks");
        (p, bursts.to_vec())
    }

    /// The fewest bursts that reach this p-value wherever they fall, and the score that they must pass.
    pub fn fewest_visible(&self, reference: &[&Self], p_value: f64) -> Option<(usize, f64)> {
        if reference.iter().all(|other| other.traces == 0) {
            return None;
        }
        let (rank, share, limit) = limits(reference)[0];
        let count = (2..=self.traces).find(|&count| 2.0 * self.chance(count, rank, reference) / share <= p_value)?;
        Some((count, limit))
    }

    /// By how much so many bursts raise the spread that they are measured by, as a share of their size.
    pub fn pull(&self, count: usize) -> f64 {
        std::f64::consts::FRAC_PI_2.sqrt() * count as f64 / self.traces as f64
    }

    /// The traces that are unlike the capture's others throughout, if the reference has clearly fewer.
    pub fn excess_outliers(&self, reference: &[&Self]) -> Option<usize> {
        let theirs: usize = reference.iter().map(|other| other.outliers).sum();
        let is_excess = self.outliers > 1 && self.chance(self.outliers, theirs + 1, reference) < 0.05;
        if is_excess { Some(self.outliers) } else { None }
    }
}

/// Each of the ranks, with its share and the score that a burst must pass.
fn limits(reference: &[&Bursts]) -> [(usize, f64, f64); 3] {
    let scores = reference.iter().flat_map(|other| &other.largest).map(|burst| burst.score);
    let theirs = scores.k_largest_by(RANKS[2].0, f64::total_cmp).collect_vec();
    let limit = |rank: usize| theirs.get(rank - 1).map_or(MIN_SCORE, |score| MIN_SCORE.max(MARGIN * score));
    RANKS.map(|(rank, share)| (rank, share, limit(rank)))
}

/// The chance that as many bursts would fall near the largest, if they fell anywhere.
fn chance_of_meeting(bursts: &[Burst], cells: usize) -> f64 {
    let middle = |burst: &Burst| burst.cells.start.midpoint(burst.cells.end);
    let reach = bursts[0].cells.len().max(cells.div_ceil(32));
    let near = bursts[1..].iter().filter(|burst| middle(burst).abs_diff(middle(&bursts[0])) <= reach).count();
    let chance = ((2 * reach + 1) as f64 / cells as f64).min(1.0);
    if near == 0 { 1.0 } else { beta_reg(near as f64, (bursts.len() - near) as f64, chance) }
}
