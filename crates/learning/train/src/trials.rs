//! The fits of validation and tuning, described so that other machines can run them.

use std::sync::Arc;

use itertools::Itertools;
use laocoon_learn::select::{Selecting, Selector};
use laocoon_learn::validate::{Outcomes, Split, held_out_scores};
use laocoon_learn::{Dataset, Error, Features, Recipe, derive_seed};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::labelled::Labelled;
use crate::missing::Filling;

/// Every recipe on every split.
#[derive(Serialize, Deserialize)]
pub struct Trials<'a> {
    features: Features<'a>,
    labels: Vec<usize>,
    weights: Vec<f64>,
    groups: Vec<usize>,
    recipes: Vec<Recipe>,
    selector: Option<Selector>,
    splits: Vec<Split>,
    seed: u64,
}

/// The scores of a trial's held-out rows; `None` if its fit failed.
pub type TrialScores = Option<Array2<f64>>;

/// Has trials run elsewhere.
pub trait Delegate: Send + Sync {
    /// What [`Trials::run`] gives for each trial, in order.
    fn run(&self, trials: Trials) -> Result<Vec<TrialScores>, String>;
}

impl std::fmt::Debug for dyn Delegate {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("Delegate")
    }
}

impl Trials<'_> {
    pub fn count(&self) -> usize {
        self.recipes.len() * self.splits.len()
    }

    pub fn run(&self, trial: usize) -> TrialScores {
        let (recipe, split) = (trial / self.splits.len(), trial % self.splits.len());
        let data = Dataset::from_features(self.features.borrowed(), self.labels.clone())
            .and_then(|data| data.with_weights(self.weights.clone())?.with_groups(self.groups.clone()));
        let selecting = Selecting { selector: self.selector.as_ref(), learner: &self.recipes[recipe] };
        let learner = Filling { learner: &selecting, on_fit: &|| {} };
        held_out_scores(&learner, &data.ok()?, &self.splits[split], derive_seed(self.seed, split)).ok()
    }
}

impl Labelled {
    /// Has the fits of validation and tuning run elsewhere. The results are the same.
    pub fn with_delegate(self, delegate: Option<Arc<dyn Delegate>>) -> Self {
        let real = self.real.map(|real| Box::new(real.with_delegate(delegate.clone())));
        Self { delegate, real, ..self }
    }

    /// Each recipe's cross-validation. `None` leaves it to the caller: there is no delegate, or a fit failed, and
    /// failing again here gives the cause.
    pub(crate) fn delegated(
        &self,
        recipes: Vec<Recipe>,
        selector: Option<&Selector>,
        data: &Dataset,
        splits: &[Split],
        seed: u64,
    ) -> laocoon_learn::Result<Vec<Option<Outcomes>>> {
        let Some(delegate) = self.delegate.as_ref().filter(|_| !splits.is_empty()) else {
            return Ok(vec![None; recipes.len()]);
        };
        let trials = Trials {
            features: data.features().borrowed(),
            labels: data.labels().to_vec(),
            weights: data.weights().to_vec(),
            groups: data.groups().to_vec(),
            recipes,
            selector: selector.cloned(),
            splits: splits.to_vec(),
            seed,
        };
        let pooled = |scores: &[TrialScores]| {
            let mut outcomes = Outcomes::new(data.classes());
            for (split, scores) in splits.iter().zip(scores) {
                outcomes.add(data, &split.test, scores.as_ref()?.view());
            }
            Some(outcomes)
        };
        Ok(delegate.run(trials).map_err(Error::Unknown)?.chunks(splits.len()).map(pooled).collect_vec())
    }
}
