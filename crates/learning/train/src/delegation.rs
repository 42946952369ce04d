//! Handing a table's trials to a [`Delegate`], and pooling what comes back.

use std::sync::Arc;

use itertools::Itertools;
use laocoon_learn::select::Selector;
use laocoon_learn::validate::{Outcomes, Split};
use laocoon_learn::{Dataset, Error, Recipe};

use crate::labelled::Labelled;
use crate::trials::{Delegate, TrialScores, Trials};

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
        let delegate = match &self.delegate {
            Some(delegate) if !splits.is_empty() && self.on_disk.is_none() => delegate,
            _ => return Ok(vec![None; recipes.len()]),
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
        Ok(delegate.run(trials).map_err(Error::Delegate)?.chunks(splits.len()).map(pooled).collect_vec())
    }
}
