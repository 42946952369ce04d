use serde::{Deserialize, Serialize};

use super::boosting::boost;
use super::exact::{Limits, Sorted, Target};
use super::model::Trees;
use crate::contract::Learner;
use crate::dataset::Dataset;
use crate::error::Result;
use crate::random::generator;

/// Friedman's (2001) gradient boosting: exact trees on the residuals, a Newton step in each leaf.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GradientBoosting {
    pub rounds: usize,
    pub learning_rate: f64,
    pub max_depth: usize,
    pub min_leaf: usize,
    /// How many columns each split chooses from; by default all.
    pub max_columns: Option<usize>,
}

impl Default for GradientBoosting {
    fn default() -> Self {
        Self { rounds: 100, learning_rate: 0.1, max_depth: 3, min_leaf: 1, max_columns: None }
    }
}

impl Learner for GradientBoosting {
    type Model = Trees;

    fn fit(&self, data: &Dataset, seed: u64) -> Result<Trees> {
        let limits = Limits::new(Some(self.max_depth), self.min_leaf, self.max_columns.unwrap_or(data.columns()))?;
        let sorted = Sorted::new(data.features())?;
        let weights = data.weights();
        let rate = match data.classes() {
            2 => self.learning_rate,
            classes => self.learning_rate * (classes - 1) as f64 / classes as f64,
        };
        boost(data, self.rounds, self.learning_rate, |step| {
            let mut grown =
                sorted.grow(&Target::Values(step.residuals), weights, 1, limits, &mut generator(seed, step.number));
            for (leaf, range) in &grown.leaves {
                let rows = || grown.rows[range.clone()].iter().map(|&row| row as usize);
                let slope: f64 = rows().map(|row| weights[row] * step.residuals[row]).sum();
                let curvature: f64 =
                    rows().map(|row| weights[row] * step.probabilities[row] * (1.0 - step.probabilities[row])).sum();
                let value = if curvature > 1e-150 { rate * slope / curvature } else { 0.0 };
                rows().for_each(|row| step.scores[row] += value);
                grown.tree.values_mut(*leaf)[0] = value;
            }
            (grown.tree, grown.gains)
        })
    }
}
