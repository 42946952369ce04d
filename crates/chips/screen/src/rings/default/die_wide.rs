//! Tests one figure of each chip for being too high.

use itertools::Itertools;
use laocoon_tables::stats::median;
use ndarray::Array1;

use super::maps::{MIN_TIMING_SPREAD, SignalMaps};
use super::patches::CleanRows;
use super::ring_test::{Score, Statistic, minor_weight};
use crate::population::{Allowance, Comparison, MIN_REFERENCE};
use crate::tail::{Tail, normal_score};

/// What is known of a figure on clean chips.
pub(super) struct DieWide {
    pub weight: f64,
    pub allowance: Allowance,
    /// How far it may move between two test runs.
    pub run_to_run: f64,
    /// The share of that by which chips of one run differ.
    pub within_run_share: f64,
    /// Whether `run_to_run` is so wide that it holds a glitch, and no bench adds more.
    pub is_hard_bound: bool,
}

pub(super) struct DieWideResult {
    pub statistics: Vec<Statistic>,
    /// Each figure less a clean chip's.
    pub excess: Array1<f64>,
    /// The chips that stood apart, if they were half of the lot or more.
    pub high_half: Vec<usize>,
}

impl DieWide {
    /// For a timing figure, which each chip's own contact and glitches move.
    pub fn timing(maps: &SignalMaps) -> Self {
        Self {
            weight: minor_weight(maps.die),
            allowance: Allowance { min_spread: MIN_TIMING_SPREAD, max_degrees_of_freedom: 8.0 },
            run_to_run: 1.5_f64.ln(),
            within_run_share: 0.2,
            is_hard_bound: false,
        }
    }

    pub fn test(&self, figures: &Array1<f64>, maps: &SignalMaps) -> DieWideResult {
        let values = figures.to_vec();
        let comparison = match maps.clean_rows {
            CleanRows::From(first) => Comparison::against(&values[first..], &values, self.allowance),
            CleanRows::Peers => Comparison::among(&values, self.allowance),
            CleanRows::Zero => {
                let statistics = self.since_baseline(&values, maps);
                return DieWideResult { statistics, excess: figures.clone(), high_half: Vec::new() };
            }
        };
        let Some(mut comparison) = comparison else {
            return DieWideResult {
                statistics: Vec::new(),
                excess: Array1::zeros(values.len()),
                high_half: Vec::new(),
            };
        };
        let mut high_half = Vec::new();
        if comparison.split {
            high_half.extend(values.iter().positions(|&value| value >= comparison.set_aside_from));
        }
        let excess = figures - comparison.centre;
        if self.is_hard_bound {
            // A few chips cannot vouch for a tail this far out, but bursts must not hide there.
            let tail = Tail::student(self.allowance.max_degrees_of_freedom);
            for (p_value, &excess) in comparison.p_values.iter_mut().zip(&excess) {
                if excess > self.run_to_run {
                    *p_value = p_value.min(tail.beyond((excess - self.run_to_run) / comparison.spread));
                }
            }
        }
        DieWideResult { statistics: vec![statistic(self.weight, &values, comparison)], excess, high_half }
    }

    /// A change counts if test conditions cannot explain it, or if the other chips did not share it.
    fn since_baseline(&self, changes: &[f64], maps: &SignalMaps) -> Vec<Statistic> {
        let bound = self.run_to_run;
        let most_freedom = self.allowance.max_degrees_of_freedom;
        let tail = Tail::student(most_freedom.min((maps.die.ring_count() + MIN_REFERENCE) as f64));
        let within_run = bound * self.within_run_share;
        let margin = if self.is_hard_bound { within_run / 2.0 } else { within_run };
        let errors = maps.level_errors.mapv(|error| error.max(margin));
        let usual_error = median(errors.iter().copied());
        let score = |(&change, error): (&f64, &f64)| Score {
            p_value: tail.beyond((change - bound) / error),
            effect: change,
            rings: Vec::new(),
        };
        let weight = 0.5 * self.weight;
        let mut statistics = vec![Statistic {
            width: None,
            weight,
            scores: changes.iter().zip(&errors).map(score).collect(),
            detectable: Box::new(move |p| bound + (tail.threshold(p) + normal_score(0.1)) * usual_error),
        }];
        let allowance = Allowance {
            min_spread: self.allowance.min_spread.max(within_run),
            max_degrees_of_freedom: most_freedom.min(8.0),
        };
        // Two large groups may as well be two test runs.
        if let Some(comparison) = Comparison::among(changes, allowance)
            && !comparison.split
        {
            statistics.push(statistic(weight, changes, comparison));
        }
        statistics
    }
}

fn statistic(weight: f64, values: &[f64], comparison: Comparison) -> Statistic {
    let score =
        |(value, &p_value): (&f64, &f64)| Score { p_value, effect: value - comparison.centre, rings: Vec::new() };
    let scores = values.iter().zip(&comparison.p_values).map(score).collect();
    Statistic { width: None, weight, scores, detectable: Box::new(move |p| comparison.visible_rise(p)) }
}
