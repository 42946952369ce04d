//! A Trojan that is at work in few traces hardly moves their mean, but those traces stand out from the rest.

use std::ops::Range;

use itertools::{Itertools, izip};
use laocoon_tables::stats::median;
use statrs::function::beta::beta_reg;

use super::features::Features;
use super::template::{add_scaled, vectorised};

/// The fewest traces that show a capture's own noise.
const MIN_TRACES: usize = 32;
const KEPT: usize = 256;
/// A burst is at least this many standard deviations, and this much larger than the reference's own.
const MIN_SCORE: f64 = 6.0;
const MARGIN: f64 = 1.1;
/// The reference's largest deviation may be a glitch, so its 4th and 16th largest are tried too.
const RANKS: [(usize, f64); 3] = [(1, 0.6), (4, 0.2), (16, 0.2)];
/// A trace that is far out in this share of its cells is a missed trigger or another operation.
const OUTLIER_SHARE: f64 = 0.4;
const OUTLIER_SCORE: f64 = 3.0;
/// A little under the least score that is kept.
const QUIET_SCORE: f64 = 0.99 * MIN_SCORE / MARGIN;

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
    weights: Vec<f64>,
    /// The ends of each window of several cells, and a sum within which it surely holds no burst.
    quiet: Vec<([u32; 2], f64)>,
    /// Scratch memory for running sums.
    sums: Vec<f64>,
    found: Bursts,
}

impl<'a> BurstFinder<'a> {
    pub fn new(features: &'a Features, head: &[Vec<f64>], centre: &[f64]) -> Self {
        let usual = features.of_windows(centre);
        let mut spreads = vec![0.0; features.windows];
        for trace in head {
            // From absolute deviations, which the bursts themselves raise less than they would a variance.
            let deviations =
                features.of_windows(trace).iter().zip(&usual).map(|(value, usual)| (value - usual).abs()).collect_vec();
            add_scaled(&mut spreads, std::f64::consts::FRAC_PI_2.sqrt() / head.len() as f64, &deviations);
        }
        for family in features.window_families() {
            let typical = median(spreads[family.features.clone()].iter().copied());
            spreads[family.features.clone()].iter_mut().for_each(|spread| *spread = spread.max(typical));
        }
        let usable = head.len() >= MIN_TRACES && spreads.iter().all(|&spread| spread > 0.0);
        let quiet = |(span, spread): (&Range<usize>, &f64)| {
            ([span.start as u32, span.end as u32], QUIET_SCORE * spread * span.len() as f64)
        };
        Self {
            features,
            quiet: features.spans[..features.windows - features.cells].iter().zip(&spreads).map(quiet).collect(),
            sums: vec![0.0; features.cells + 1],
            weights: if usable { spreads.iter().map(|spread| spread.recip()).collect() } else { Vec::new() },
            found: Bursts::default(),
        }
    }

    pub fn push(&mut self, trace: usize, deviation: &[f64]) {
        if self.weights.is_empty() {
            return;
        }
        self.found.traces += 1;
        if self.is_quiet(deviation) {
            return;
        }
        let values = self.features.of_windows(deviation);
        let scores = values.iter().zip(&self.weights).map(|(value, weight)| (value * weight).abs()).collect_vec();
        let single_cells = &scores[scores.len() - deviation.len()..];
        if single_cells.iter().filter(|&&score| score > OUTLIER_SCORE).count() as f64
            > OUTLIER_SHARE * deviation.len() as f64
        {
            self.found.outliers += 1;
        } else if scores.iter().fold(false, |any, &score| any | (score * MARGIN > MIN_SCORE)) {
            let window = scores.iter().position_max_by(|a, b| a.total_cmp(b)).expect("there are windows");
            self.found.largest.push(Burst {
                trace,
                score: scores[window],
                size: values[window],
                cells: self.features.spans[window].clone(),
            });
            if self.found.largest.len() > 2 * KEPT {
                self.found.prune();
            }
        }
    }

    /// A quick test that nearly every trace passes, and no burst or outlier.
    fn is_quiet(&mut self, deviation: &[f64]) -> bool {
        let weights = &self.weights[self.quiet.len()..];
        let (far, wild) = vectorised(
            #[inline(always)]
            || {
                let mut far = 0_usize;
                let mut wild = false;
                for (value, weight) in deviation.iter().zip(weights) {
                    let score = (value * weight).abs();
                    far += usize::from(score > OUTLIER_SCORE);
                    wild |= score > QUIET_SCORE;
                }
                (far, wild)
            },
        );
        let mut total = 0.0;
        for (sum, value) in izip!(&mut self.sums[1..], deviation) {
            total += value;
            *sum = total;
        }
        let is_within = |&([start, end], most): &([u32; 2], f64)| {
            (self.sums[end as usize] - self.sums[start as usize]).abs() <= most
        };
        !wild && (far as f64) < OUTLIER_SHARE / 2.0 * deviation.len() as f64 && self.quiet.iter().all(is_within)
    }

    pub fn finish(mut self) -> Bursts {
        self.found.prune();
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
        let theirs = reference
            .iter()
            .flat_map(|other| &other.largest)
            .map(|burst| burst.score)
            .sorted_by(|a, b| b.total_cmp(a))
            .collect_vec();
        let above_rank = |(rank, share): (usize, f64)| {
            let limit = theirs.get(rank - 1).map_or(MIN_SCORE, |score| MIN_SCORE.max(MARGIN * score));
            let bursts = &self.largest[..self.largest.partition_point(|burst| burst.score > limit)];
            // One alone may be a glitch, however many traces the reference has.
            let many = if bursts.len() < 2 { 1.0 } else { self.chance(bursts.len(), rank, reference) };
            // Glitches fall anywhere; a Trojan comes back to its place.
            let together = if many <= 0.25 { many * chance_of_meeting(bursts, cells) } else { 1.0 };
            ((2.0 * many.min(together) / share).min(1.0), bursts)
        };
        let (p, bursts) =
            RANKS.into_iter().map(above_rank).min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are ranks");
        (p, bursts.to_vec())
    }

    /// The traces that are unlike the capture's others throughout, if the reference has clearly fewer.
    pub fn excess_outliers(&self, reference: &[&Self]) -> Option<usize> {
        let theirs: usize = reference.iter().map(|other| other.outliers).sum();
        let is_excess = self.outliers > 1 && self.chance(self.outliers, theirs + 1, reference) < 0.05;
        if is_excess { Some(self.outliers) } else { None }
    }
}

/// The chance that as many bursts would fall near the largest, if they fell anywhere.
fn chance_of_meeting(bursts: &[Burst], cells: usize) -> f64 {
    let middle = |burst: &Burst| burst.cells.start.midpoint(burst.cells.end);
    let reach = bursts[0].cells.len().max(cells.div_ceil(32));
    let near = bursts[1..].iter().filter(|burst| middle(burst).abs_diff(middle(&bursts[0])) <= reach).count();
    let chance = ((2 * reach + 1) as f64 / cells as f64).min(1.0);
    if near == 0 { 1.0 } else { beta_reg(near as f64, (bursts.len() - near) as f64, chance) }
}
