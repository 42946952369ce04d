//! Uncertainty from having tested only these groups. Rows of one group are not independent
//! evidence, and neither are repeats of one row, so it is groups that are resampled.

use itertools::Itertools;
use rand::Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::groups::renumber;
use super::metrics::{Metric, Outcomes};
use crate::random::generator;

const RESAMPLES: usize = 400;
/// The normal quantile of a 95% interval.
const Z: f64 = 1.959_963_984_540_054;

/// A metric's value, and its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Outcomes {
    /// Wilson's interval at the number of independent trials that gives the bootstrap's variance.
    ///
    /// The bootstrap alone calls a result without errors certain. So the interval is widened, if need
    /// be, to allow for the share of wholly wrong groups that could have gone unseen.
    pub fn estimates(&self, metrics: &[Metric], seed: u64) -> Vec<Option<Estimate>> {
        let ranking = self.ranking();
        let whole = self.tally(&ranking, |_| 1.0);
        let resampled = self.resample(metrics, &ranking, seed);
        let estimate = |(index, &metric): (usize, &Metric)| {
            let value = whole.value(metric)?;
            let variance = variance(resampled.iter().filter_map(|values| values[index]));
            let trials = if variance > 1e-20 { value * (1.0 - value) / variance } else { f64::INFINITY };
            let (low, high) = wilson(value, trials.clamp(1.0, 1e18));
            let unseen = self.unseen_share(metric);
            let least = value * (1.0 - unseen);
            let most = value + (1.0 - value) * unseen;
            Some(Estimate { value, low: low.min(least), high: high.max(most) })
        };
        metrics.iter().enumerate().map(estimate).collect()
    }

    /// The standard error of this model's metric less that of another on the same rows.
    pub fn error_of_difference(&self, other: &Self, metric: Metric, seed: u64) -> f64 {
        let [ours, theirs] = [self, other].map(|outcomes| {
            let ranking = if metric.needs_ranking() { outcomes.ranking() } else { Vec::new() };
            outcomes.resample(&[metric], &ranking, seed)
        });
        variance(ours.iter().zip(theirs).filter_map(|(ours, theirs)| Some(ours[0]? - theirs[0]?))).sqrt()
    }

    fn resample(&self, metrics: &[Metric], ranking: &[usize], seed: u64) -> Vec<Vec<Option<f64>>> {
        let groups = renumber(self.as_slice().iter().map(|outcome| outcome.group));
        let count = groups.iter().max().map_or(0, |last| last + 1);
        let resample = |index| {
            let mut random = generator(seed, index);
            let mut draws = vec![0.0; count];
            (0..count).for_each(|_| draws[random.random_range(0..count)] += 1.0);
            let tally = self.tally(ranking, |place| draws[groups[place]]);
            metrics.iter().map(|&metric| tally.value(metric)).collect()
        };
        (0..RESAMPLES).into_par_iter().map(resample).collect()
    }

    /// How much of `metric` could rest on a kind of group that none of those tested was.
    fn unseen_share(&self, metric: Metric) -> f64 {
        let groups = |counts: fn(usize, usize) -> bool| {
            let counted = self.as_slice().iter().filter(|outcome| counts(outcome.truth, outcome.predicted));
            counted.map(|outcome| outcome.group).unique().count()
        };
        let unseen = |groups: usize| 1.0 - 0.025f64.powf(1.0 / groups as f64);
        let negatives = || groups(|truth, _| truth == 0);
        let positives = || groups(|truth, _| truth > 0);
        match metric {
            Metric::Accuracy => unseen(groups(|_, _| true)),
            Metric::Specificity | Metric::Fpr => unseen(negatives()),
            Metric::Recall | Metric::Fnr | Metric::F1 | Metric::AveragePrecision => unseen(positives()),
            Metric::Precision => unseen(groups(|_, predicted| predicted > 0)),
            Metric::Auc => unseen(negatives().min(positives())),
            Metric::BalancedAccuracy | Metric::MacroF1 => {
                let per_class = self
                    .as_slice()
                    .iter()
                    .map(|outcome| (outcome.truth, outcome.group))
                    .unique()
                    .counts_by(|(truth, _)| truth);
                let rarest = per_class.values().min().map_or(1.0, |&groups| unseen(groups) / per_class.len() as f64);
                rarest.max(unseen(groups(|_, _| true)))
            }
        }
    }
}

fn variance(values: impl Iterator<Item = f64>) -> f64 {
    let values = ndarray::Array1::from_iter(values);
    if values.len() > 1 { values.var(1.0) } else { 0.0 }
}

fn wilson(share: f64, trials: f64) -> (f64, f64) {
    let pull = Z * Z / trials;
    let centre = (share + pull / 2.0) / (1.0 + pull);
    let reach = (pull * (share * (1.0 - share) + pull / 4.0)).sqrt() / (1.0 + pull);
    ((centre - reach).max(0.0), (centre + reach).min(1.0))
}
