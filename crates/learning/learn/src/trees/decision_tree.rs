use serde::{Deserialize, Serialize};

use super::exact::{Limits, Sorted};
use super::model::Trees;
use crate::contract::{Learner, ScoreScale};
use crate::dataset::Dataset;
use crate::error::Result;
use crate::random::generator;

/// One CART tree, split by Gini impurity. The seed only settles ties between columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DecisionTree {
    pub max_depth: Option<usize>,
    /// The fewest rows in a leaf.
    pub min_leaf: usize,
}

impl Default for DecisionTree {
    fn default() -> Self {
        Self { max_depth: None, min_leaf: 1 }
    }
}

impl Learner for DecisionTree {
    type Model = Trees;

    fn fit(&self, data: &Dataset, seed: u64) -> Result<Trees> {
        let limits = Limits::new(self.max_depth, self.min_leaf, data.columns())?;
        let grown =
            Sorted::new(data.features())?.grow_classifier(data, data.weights(), limits, &mut generator(seed, 0));
        let mut model = Trees::new(data, ScoreScale::Share);
        model.push(grown.tree, &grown.gains);
        Ok(model)
    }
}
