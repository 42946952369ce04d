//! A selection as the first step of a learner.

use crate::{Classifier, Dataset, Features, Learner, Result, ScoreScale};

use super::Selector;

/// Selects on the training rows, if there is a selector, and then fits.
pub struct Selecting<'a, L> {
    pub selector: Option<&'a Selector>,
    pub learner: &'a L,
}

/// A model that takes whole rows, and reads only some of their columns.
#[derive(Clone, Debug)]
pub struct Selected<M> {
    /// `None` for all.
    pub kept: Option<Vec<usize>>,
    columns: usize,
    model: M,
}

impl<L: Learner> Learner for Selecting<'_, L> {
    type Model = Selected<L::Model>;

    fn fit(&self, data: &Dataset, seed: u64) -> Result<Self::Model> {
        let kept = self
            .selector
            .map(|selector| selector.select(data, seed, &|_, _| {}))
            .transpose()?
            .map(|selection| selection.columns);
        let model = match &kept {
            Some(kept) => self.learner.fit(&data.with_features(data.features().select_columns(kept)?)?, seed),
            None => self.learner.fit(data, seed),
        }?;
        Ok(Selected { kept, columns: data.columns(), model })
    }
}

impl<M: Classifier> Classifier for Selected<M> {
    fn columns(&self) -> usize {
        self.columns
    }

    fn classes(&self) -> usize {
        self.model.classes()
    }

    fn scale(&self) -> ScoreScale {
        self.model.scale()
    }

    fn raw_scores(&self, features: &Features) -> Result<Vec<f64>> {
        match &self.kept {
            Some(kept) => self.model.raw_scores(&features.select_columns(kept)?),
            None => self.model.raw_scores(features),
        }
    }

    fn check(&self) -> Result<()> {
        self.model.check()
    }
}
