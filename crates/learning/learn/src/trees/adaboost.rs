use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::exact::{Limits, Sorted};
use super::model::{Trees, shares};
use crate::contract::{Learner, ScoreScale};
use crate::dataset::Dataset;
use crate::error::{Result, require_count, require_positive};
use crate::random::generator;

/// Discrete AdaBoost on small trees; for several classes, SAMME (Zhu and others, 2009).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AdaBoost {
    pub rounds: usize,
    pub learning_rate: f64,
    pub max_depth: usize,
}

impl Default for AdaBoost {
    fn default() -> Self {
        Self { rounds: 50, learning_rate: 1.0, max_depth: 1 }
    }
}

/// Whether one threshold on the column parts class 0 from the rest.
fn separates(data: &Dataset, column: usize) -> bool {
    let [(first_low, first_high), (rest_low, rest_high)] = [true, false].map(|first| {
        let rows = data.labels().iter().positions(|&label| (label == 0) == first);
        rows.map(|row| data.features().row(row)[column]).minmax().into_option().unwrap_or_default()
    });
    first_high < rest_low || rest_high < first_low
}

impl Learner for AdaBoost {
    type Model = Trees;

    fn fit(&self, data: &Dataset, seed: u64) -> Result<Trees> {
        require_count(self.rounds, "rounds")?;
        require_positive(self.learning_rate, "learning_rate")?;
        let limits = Limits::new(Some(self.max_depth), 1, data.columns())?;
        let sorted = Sorted::new(data.features())?;
        let rivals = (data.classes() - 1) as f64;
        let mut model = Trees::new(data, ScoreScale::Margin);
        let mut weights = data.weights().to_vec();
        let mut total_say = 0.0;
        for round in 0..self.rounds {
            weights = shares(&weights, 1.0).into_iter().map(|weight| weight.max(f64::EPSILON)).collect();
            let mut grown = sorted.grow_classifier(data, &weights, limits, &mut generator(seed, round));
            let mut wrong = Vec::new();
            for (leaf, range) in &grown.leaves {
                let values = grown.tree.values_mut(*leaf);
                let vote =
                    (1..values.len()).fold(0, |best, class| if values[class] > values[best] { class } else { best });
                values.fill(-1.0 / rivals);
                values[vote] = 1.0;
                wrong.extend(
                    grown.rows[range.clone()].iter().map(|&row| row as usize).filter(|&row| data.labels()[row] != vote),
                );
            }
            let error: f64 = wrong.iter().map(|&row| weights[row]).sum();
            let say = if wrong.is_empty() { 1.0 } else { self.learning_rate * ((1.0 - error) / error * rivals).ln() };
            if say <= 0.0 || say.is_nan() {
                break;
            }
            grown.tree.scale_values(say);
            if wrong.is_empty() && grown.leaves.len() == 2 {
                // Training ends at this stump, whose column may be only one of several that would do as well.
                grown.gains = (0..data.columns()).map(|column| f64::from(separates(data, column))).collect();
            }
            model.push(grown.tree, &shares(&grown.gains, say));
            total_say += say;
            if wrong.is_empty() || !say.exp().is_finite() {
                break;
            }
            wrong.iter().for_each(|&row| weights[row] *= say.exp());
        }
        model.trees.iter_mut().for_each(|tree| tree.scale_values(1.0 / (total_say * rivals)));
        Ok(model)
    }
}
