//! A trained classifier: scoring, its attention, and its stored form.

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::architecture::{Architecture, Pass};
use super::examples::Standardiser;
use crate::error::{Error, Result};
use crate::kernels;
use crate::layers::Layer;
use crate::rows::Rows;
use crate::training::History;
use crate::weights::{self, Weights, damaged};

/// Enough rows for a steady mean of the attention.
const ATTENTION_ROWS: usize = 256;
/// How many examples to score at once.
const SCORING_BATCH: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Description {
    architecture: Architecture,
    classes: usize,
    scaling: Standardiser,
    history: History,
    attention: Option<Vec<f64>>,
}

/// With serde it is one string: its safetensors file in base64.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct TrainedNetwork {
    description: Description,
    weights: Weights,
}

/// The logits of the chosen rows, row after row.
pub(super) fn logits(
    architecture: Architecture,
    layers: &[Layer],
    scaling: &Standardiser,
    rows: &dyn Rows,
    chosen: &[usize],
) -> Result<Vec<f32>> {
    let score = |batch: &[usize]| {
        let pass = Pass::forward(architecture, layers, scaling.batch(rows, batch)?, None);
        Ok(kernels::to_values(&kernels::transpose(pass.logits())))
    };
    Ok(chosen.par_chunks(SCORING_BATCH).map(score).collect::<Result<Vec<_>>>()?.concat())
}

impl TrainedNetwork {
    pub(super) fn new(
        architecture: Architecture,
        classes: usize,
        scaling: Standardiser,
        weights: Weights,
        history: History,
    ) -> Self {
        Self { description: Description { architecture, classes, scaling, history, attention: None }, weights }
    }

    /// Records the mean attention on an even spread of the chosen rows.
    pub(super) fn with_attention_on(mut self, rows: &dyn Rows, chosen: &[usize]) -> Result<Self> {
        let Description { architecture, ref scaling, .. } = self.description;
        let spread = chosen.iter().copied().step_by(chosen.len().div_ceil(ATTENTION_ROWS)).collect_vec();
        let layers = self.weights.to_layers();
        let mut means = Vec::new();
        for batch in spread.chunks(SCORING_BATCH) {
            let pass = Pass::forward(architecture, &layers, scaling.batch(rows, batch)?, None);
            let Some(attention) = &pass.attention else { return Ok(self) };
            let weights = kernels::to_values(attention);
            means.resize(weights.len() / batch.len(), 0.0);
            for (mean, weights) in means.iter_mut().zip(weights.chunks_exact(batch.len())) {
                *mean += f64::from(weights.iter().sum::<f32>()) / spread.len() as f64;
            }
        }
        self.description.attention = Some(architecture.attention_by_column(means, rows.columns()));
        Ok(self)
    }

    pub fn architecture(&self) -> Architecture {
        self.description.architecture
    }

    pub fn columns(&self) -> usize {
        self.description.scaling.centres.len()
    }

    pub fn classes(&self) -> usize {
        self.description.classes
    }

    /// A logit for each class of each row, row after row.
    pub fn logits(&self, rows: &dyn Rows) -> Result<Vec<f32>> {
        if rows.columns() != self.columns() {
            return Err(Error::Width { expected: self.columns(), found: rows.columns() });
        }
        let scaling = &self.description.scaling;
        let all = (0..rows.count()).collect_vec();
        rayon::scope(|_| logits(self.architecture(), &self.weights.to_layers(), scaling, rows, &all))
    }

    pub fn history(&self) -> &History {
        &self.description.history
    }

    /// Each column's mean in training.
    pub fn mean_row(&self) -> &[f64] {
        &self.description.scaling.centres
    }

    /// The mean attention that the training rows gave each column; 1 is an even share.
    pub fn attention(&self) -> Option<&[f64]> {
        self.description.attention.as_deref()
    }

    /// The weights, with the scaling and the history as JSON under `laocoon` in the header.
    pub fn to_safetensors(&self) -> Vec<u8> {
        let shapes = self.architecture().shapes(self.columns(), self.classes()).expect("the shapes it was made with");
        weights::write(&self.description, &shapes, &[("", &self.weights)])
    }

    pub fn from_safetensors(bytes: &[u8]) -> Result<Self> {
        let description: Description = weights::read_description(bytes)?;
        let columns = description.scaling.centres.len();
        let lengths = [description.scaling.factors.len(), description.attention.as_ref().map_or(columns, Vec::len)];
        if columns == 0 || description.classes < 2 || lengths != [columns; 2] {
            return Err(damaged("their description is inconsistent"));
        }
        let weights = Weights::read(bytes, "", &description.architecture.shapes(columns, description.classes)?)?;
        Ok(Self { description, weights })
    }
}

impl From<TrainedNetwork> for String {
    fn from(network: TrainedNetwork) -> Self {
        BASE64_STANDARD.encode(network.to_safetensors())
    }
}

impl TryFrom<String> for TrainedNetwork {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        Self::from_safetensors(&BASE64_STANDARD.decode(text).map_err(damaged)?)
    }
}
