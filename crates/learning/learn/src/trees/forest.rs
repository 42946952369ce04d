use rand::Rng;
use rand::distr::weighted::WeightedIndex;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::exact::{Limits, Sorted};
use super::model::{Trees, shares};
use crate::contract::{Learner, ScoreScale};
use crate::dataset::Dataset;
use crate::error::{Result, require_count};
use crate::random::generator;
use itertools::Itertools;

/// Breiman's random forest. Weights set each row's odds of being drawn for a tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RandomForest {
    pub trees: usize,
    pub max_depth: Option<usize>,
    pub min_leaf: usize,
    /// How many columns each split chooses from; by default the square root of their number.
    pub max_columns: Option<usize>,
}

impl Default for RandomForest {
    fn default() -> Self {
        Self { trees: 100, max_depth: None, min_leaf: 1, max_columns: None }
    }
}

impl Learner for RandomForest {
    type Model = Trees;

    fn fit(&self, data: &Dataset, seed: u64) -> Result<Trees> {
        require_count(self.trees, "trees")?;
        let limits = Limits::new(self.max_depth, self.min_leaf, self.max_columns.unwrap_or(data.columns().isqrt()))?;
        let sorted = Sorted::new(data.features())?;
        let odds =
            (!data.weights().iter().all_equal()).then(|| WeightedIndex::new(data.weights()).expect("positive weights"));
        let grow = |index| {
            laocoon_core::stop::check();
            let mut random = generator(seed, index);
            let mut draws = vec![0.0; data.rows()];
            for _ in 0..data.rows() {
                let row = match &odds {
                    Some(odds) => random.sample(odds),
                    None => random.random_range(0..data.rows()),
                };
                draws[row] += 1.0;
            }
            let mut grown = sorted.grow_classifier(data, &draws, limits, &mut random);
            grown.tree.scale_values(1.0 / self.trees as f64);
            (grown.tree, shares(&grown.gains, 1.0))
        };
        let grown: Vec<_> = (0..self.trees).into_par_iter().map(grow).collect();
        let mut model = Trees::new(data, ScoreScale::Share);
        grown.into_iter().for_each(|(tree, gains)| model.push(tree, &gains));
        Ok(model)
    }
}
