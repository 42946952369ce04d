use itertools::{Itertools, izip};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::contract::{Classifier, Learner, ScoreScale};
use crate::dataset::Dataset;
use crate::error::{Result, at_least, consistent, require, require_count};
use crate::features::Features;
use crate::numeric::nearest;

/// How much a neighbour's vote counts, besides its row's weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Weighting {
    Uniform,
    /// By 1 over its distance; exact matches, if there are any, decide alone.
    Distance,
}

/// A vote of the `k` nearest training rows, by Minkowski distance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Knn {
    pub k: usize,
    pub weighting: Weighting,
    /// The distance's power: 1 is Manhattan distance, and 2 Euclidean.
    pub p: f64,
}

impl Default for Knn {
    fn default() -> Self {
        Self { k: 5, weighting: Weighting::Uniform, p: 2.0 }
    }
}

const POWERS: std::ops::RangeInclusive<f64> = 1.0..=100.0;

/// Differences are taken as shares of the largest, whose powers cannot overflow.
fn minkowski(a: &[f64], b: &[f64], p: f64) -> f64 {
    let differences = || izip!(a, b).map(|(a, b)| (a - b).abs());
    if p == 1.0 {
        return differences().sum();
    }
    let largest = differences().fold(f64::MIN_POSITIVE, f64::max);
    largest * differences().map(|difference| (difference / largest).powf(p)).sum::<f64>().powf(p.recip())
}

/// A fitted [`Knn`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Neighbours {
    settings: Knn,
    rows: Features<'static>,
    labels: Vec<usize>,
    weights: Vec<f64>,
    classes: usize,
}

impl Learner for Knn {
    type Model = Neighbours;

    fn fit(&self, data: &Dataset, _seed: u64) -> Result<Neighbours> {
        require_count(self.k, "k")?;
        require(POWERS.contains(&self.p), "p", "a number from 1 to 100")?;
        at_least(data.rows(), self.k, "kNN with this `k`", "training rows")?;
        Ok(Neighbours {
            settings: self.clone(),
            rows: data.features().to_owned_rows(),
            labels: data.labels().to_vec(),
            weights: data.weights().to_vec(),
            classes: data.classes(),
        })
    }
}

impl Neighbours {
    /// Each query's neighbours, nearest first, as (squared distance, row). Of rows equally near, the earlier comes first.
    fn nearest_to(&self, queries: &Features) -> Vec<Vec<(f64, usize)>> {
        let Knn { k, p, .. } = self.settings;
        if p == 2.0 {
            return nearest(&self.rows, queries, k, |_, _| true);
        }
        let search = |query: usize| {
            laocoon_core::stop::check();
            let distances = self.rows.iter().map(|row| minkowski(row, queries.row(query), p).powi(2));
            distances.zip(0..).k_smallest_by(k, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).collect()
        };
        (0..queries.rows()).into_par_iter().map(search).collect()
    }
}

impl Classifier for Neighbours {
    fn columns(&self) -> usize {
        self.rows.columns()
    }

    fn classes(&self) -> usize {
        self.classes
    }

    fn scale(&self) -> ScoreScale {
        ScoreScale::Share
    }

    fn raw_scores(&self, features: &Features) -> Result<Vec<f64>> {
        let mut scores = vec![0.0; features.rows() * self.classes];
        for (votes, found) in scores.chunks_exact_mut(self.classes).zip(self.nearest_to(features)) {
            for &(squared, row) in &found {
                votes[self.labels[row]] += self.weights[row]
                    * match self.settings.weighting {
                        Weighting::Distance if squared > 0.0 => (found[0].0 / squared).sqrt(),
                        _ => 1.0,
                    };
            }
            let total: f64 = votes.iter().sum();
            votes.iter_mut().for_each(|vote| *vote /= total);
        }
        Ok(scores)
    }

    fn check(&self) -> Result<()> {
        let rows = self.rows.rows();
        let sound = (1..=rows).contains(&self.settings.k)
            && POWERS.contains(&self.settings.p)
            && (2..=rows).contains(&self.classes)
            && [self.labels.len(), self.weights.len()] == [rows; 2]
            && self.labels.iter().all(|&label| label < self.classes);
        consistent(sound, "its neighbours are malformed")
    }
}
