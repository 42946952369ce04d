//! The fits of validation and tuning, described so that other machines can run them.

use laocoon_learn::select::{Selecting, Selector};
use laocoon_learn::validate::{Split, held_out_scores};
use laocoon_learn::{Dataset, Features, Recipe, derive_seed};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::missing::Filling;

/// Every recipe on every split.
#[derive(Serialize, Deserialize)]
pub struct Trials<'a> {
    pub(crate) features: Features<'a>,
    pub(crate) labels: Vec<usize>,
    pub(crate) weights: Vec<f64>,
    pub(crate) groups: Vec<usize>,
    pub(crate) recipes: Vec<Recipe>,
    pub(crate) selector: Option<Selector>,
    pub(crate) splits: Vec<Split>,
    pub(crate) seed: u64,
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
        let recipe = trial / self.splits.len();
        let split = trial % self.splits.len();
        let data = Dataset::from_features(self.features.borrowed(), self.labels.clone())
            .and_then(|data| data.with_weights(self.weights.clone())?.with_groups(self.groups.clone()));
        let selecting = Selecting { selector: self.selector.as_ref(), learner: &self.recipes[recipe] };
        let learner = Filling { learner: &selecting, on_fit: &|| {} };
        held_out_scores(&learner, &data.ok()?, &self.splits[split], derive_seed(self.seed, split)).ok()
    }
}
