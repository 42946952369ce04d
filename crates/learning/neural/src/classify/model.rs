//! A trained classifier: scoring, its attention, and its stored form.

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::architecture::{Architecture, Pass};
use super::attention;
use super::examples::Standardiser;
use super::widths::Widths;
use crate::error::{Error, Result};
use crate::kernels;
use crate::layers::Layer;
use crate::rows::Rows;
use crate::training::History;
use crate::weights::{self, Shape, Weights, damaged};

/// How many examples to score at once.
const SCORING_BATCH: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Description {
    architecture: Architecture,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    hidden: Option<Widths>,
    classes: usize,
    scaling: Standardiser,
    history: History,
    attention: Option<Vec<f64>>,
}

impl Description {
    fn shapes(&self) -> Result<Vec<Shape>> {
        self.architecture.shapes(self.scaling.centres.len(), self.classes, self.hidden.as_ref())
    }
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
        hidden: Option<Widths>,
        classes: usize,
        scaling: Standardiser,
        weights: Weights,
        history: History,
    ) -> Self {
        Self { description: Description { architecture, hidden, classes, scaling, history, attention: None }, weights }
    }

    /// Records the attention on the chosen rows.
    pub(super) fn with_attention_on(mut self, rows: &dyn Rows, labels: &[usize], chosen: &[usize]) -> Result<Self> {
        let Description { architecture, ref scaling, .. } = self.description;
        let by_class = chosen.iter().copied().into_group_map_by(|&row| labels[row]);
        let classes = by_class.into_iter().sorted().map(|(_, members)| members).collect_vec();
        self.description.attention =
            attention::by_column(architecture, &self.weights.to_layers(), scaling, rows, &classes)?;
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

    /// The attention that the training rows gave each column; 1 is an even share. An MLP gives its mean, and a CNN how
    /// far it differs between the classes.
    pub fn attention(&self) -> Option<&[f64]> {
        self.description.attention.as_deref()
    }

    /// The weights, with the scaling and the history as JSON under `laocoon` in the header.
    pub fn to_safetensors(&self) -> Vec<u8> {
        let shapes = self.description.shapes().expect("the shapes it was made with");
        weights::write(&self.description, &shapes, &[("", &self.weights)])
    }

    pub fn from_safetensors(bytes: &[u8]) -> Result<Self> {
        let description: Description = weights::read_description(bytes)?;
        let columns = description.scaling.centres.len();
        let lengths = [description.scaling.factors.len(), description.attention.as_ref().map_or(columns, Vec::len)];
        if columns == 0 || description.classes < 2 || lengths != [columns; 2] {
            return Err(damaged("their description is inconsistent"));
        }
        let weights = Weights::read(bytes, "", &description.shapes()?)?;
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
