//! Classifiers that the calling program fits and applies, such as scikit-learn's. They exist only in memory.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::contract::{Classifier, Learner, ScoreScale};
use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::features::Features;

const NOT_STORED: &str = "a classifier from another library cannot be stored in a model file";

/// [`Learner`], for any model.
pub trait FitExternal: Send + Sync {
    fn fit(&self, data: &Dataset, seed: u64) -> Result<ExternalModel>;
}

/// Only its name is serialised.
#[derive(Clone, Serialize, Deserialize)]
pub struct External {
    #[serde(rename = "classifier")]
    name: String,
    #[serde(skip)]
    learner: Option<Arc<dyn FitExternal>>,
}

impl External {
    pub fn new(name: &str, learner: Arc<dyn FitExternal>) -> Self {
        Self { name: name.to_owned(), learner: Some(learner) }
    }

    /// For a model that came fitted.
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), learner: None }
    }
}

impl Learner for External {
    type Model = ExternalModel;

    fn fit(&self, data: &Dataset, seed: u64) -> Result<ExternalModel> {
        let absent = || Error::External(format!("`{}` cannot be fitted here", self.name));
        self.learner.as_ref().ok_or_else(absent)?.fit(data, seed)
    }
}

impl fmt::Debug for External {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("External").field(&self.name).finish()
    }
}

impl PartialEq for External {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

#[derive(Clone)]
pub struct ExternalModel {
    model: Arc<dyn Classifier>,
    /// The class that each of the model's own counts as.
    classes: Vec<usize>,
}

impl ExternalModel {
    pub fn new(model: Arc<dyn Classifier>) -> Self {
        Self { classes: (0..model.classes()).collect(), model }
    }

    /// With the model's classes under other numbers. Where several share one, the highest score counts.
    pub fn renumbered(self, classes: Vec<usize>) -> Self {
        Self { classes, ..self }
    }
}

impl Classifier for ExternalModel {
    fn columns(&self) -> usize {
        self.model.columns()
    }

    fn classes(&self) -> usize {
        self.classes.iter().max().map_or(0, |last| last + 1)
    }

    fn scale(&self) -> ScoreScale {
        self.model.scale()
    }

    fn raw_scores(&self, features: &Features) -> Result<Vec<f64>> {
        let own = self.model.scores_of(features)?;
        let mut scores = vec![f64::MIN; features.rows() * self.classes()];
        for (scores, own) in scores.chunks_mut(self.classes()).zip(own.rows()) {
            for (&class, &score) in self.classes.iter().zip(own) {
                scores[class] = scores[class].max(score);
            }
        }
        Ok(scores)
    }

    fn check(&self) -> Result<()> {
        self.model.check()
    }
}

impl fmt::Debug for ExternalModel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("ExternalModel").finish_non_exhaustive()
    }
}

impl PartialEq for ExternalModel {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.model, &other.model) && self.classes == other.classes
    }
}

impl Serialize for ExternalModel {
    fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        Err(serde::ser::Error::custom(NOT_STORED))
    }
}

impl<'de> Deserialize<'de> for ExternalModel {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(serde::de::Error::custom(NOT_STORED))
    }
}
