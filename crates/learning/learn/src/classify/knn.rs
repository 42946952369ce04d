use serde::{Deserialize, Serialize};

use crate::contract::{Classifier, Learner, ScoreScale};
use crate::dataset::Dataset;
use crate::error::{Result, at_least, consistent, require_count};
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

/// A vote of the `k` nearest training rows, by Euclidean distance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Knn {
    pub k: usize,
    pub weighting: Weighting,
}

impl Default for Knn {
    fn default() -> Self {
        Self { k: 5, weighting: Weighting::Uniform }
    }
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
        for (votes, found) in
            scores.chunks_exact_mut(self.classes).zip(nearest(&self.rows, features, self.settings.k, |_, _| true))
        {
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
            && (2..=rows).contains(&self.classes)
            && [self.labels.len(), self.weights.len()] == [rows; 2]
            && self.labels.iter().all(|&label| label < self.classes);
        consistent(sound, "its neighbours are malformed")
    }
}
