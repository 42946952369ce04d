//! The four networks, forward and backward.

use serde::{Deserialize, Serialize};

use super::widths::Widths;
use crate::error::{Error, Result};
use crate::kernels::{self, Activation, Combine, Matrix};
use crate::layers::{Layer, Stack, dense, dense_delta, dense_gradient, gradient};
use crate::weights::Shape;

const ATTENTION_UNITS: usize = 3;
const MLP_UNITS: [usize; 2] = [20, 50];
/// The channels before and after each convolution.
const CHANNELS: [usize; 4] = [1, 16, 64, 256];
const TAPS: [usize; 3] = [8, 4, 4];
const STRIDE: usize = 2;
const CNN_UNITS: [usize; 1] = [128];
/// The columns that one position after the last pooling sees, and how far apart such positions are.
const FIELD: usize = 110;
const FIELD_STEP: usize = 64;
pub const DROPOUT: f32 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Architecture {
    Mlp,
    MlpAttention,
    Cnn,
    CnnAttention,
}

impl Architecture {
    pub const ALL: [Self; 4] = [Self::Mlp, Self::MlpAttention, Self::Cnn, Self::CnnAttention];

    pub fn name(self) -> &'static str {
        ["mlp", "mlp-attention", "cnn", "cnn-attention"][self as usize]
    }

    pub(crate) fn is_convolutional(self) -> bool {
        matches!(self, Self::Cnn | Self::CnnAttention)
    }

    /// The layers for rows of `columns` values. Without `hidden`, the dense ones are the paper's.
    pub(crate) fn shapes(self, columns: usize, classes: usize, hidden: Option<&Widths>) -> Result<Vec<Shape>> {
        let dense = |inputs: usize, usual: &[usize]| {
            Shape::dense("dense", &[&[inputs][..], hidden.map_or(usual, Widths::units), &[classes]].concat())
        };
        if !self.is_convolutional() {
            let attention = if self == Self::Mlp {
                Vec::new()
            } else {
                Shape::dense("attention", &[columns, ATTENTION_UNITS, columns])
            };
            return Ok([attention, dense(columns, &MLP_UNITS)].concat());
        }
        if columns < FIELD {
            return Err(Error::TooShort { network: self.name(), needed: FIELD, found: columns });
        }
        let convolution = |stage: usize| Shape {
            name: format!("conv{}", stage + 1),
            inputs: TAPS[stage] * CHANNELS[stage],
            outputs: CHANNELS[stage + 1],
            taps: TAPS[stage],
        };
        Ok((0..TAPS.len()).map(convolution).chain(dense(flattened(columns), &CNN_UNITS)).collect())
    }

    /// How many layers come before the dense ones.
    fn front_layers(self) -> usize {
        [0, 2, TAPS.len(), TAPS.len()][self as usize]
    }
}

/// Each column's share, with 1 as an even one, of the `amounts` at each row of a CNN's [`Pass::attention`].
pub(super) fn shares_by_column(amounts: &[f64], columns: usize) -> Vec<f64> {
    let positions: Vec<f64> = amounts.chunks_exact(CHANNELS[3]).map(|channels| channels.iter().sum()).collect();
    let even = positions.iter().sum::<f64>() / positions.len() as f64;
    if even == 0.0 {
        return vec![1.0; columns];
    }
    let nearest =
        |column: usize| (column.saturating_sub((FIELD - FIELD_STEP) / 2) / FIELD_STEP).min(positions.len() - 1);
    (0..columns).map(|column| positions[nearest(column)] / even).collect()
}

/// How many values the convolutions leave of `columns`.
pub fn flattened(columns: usize) -> usize {
    ((columns - FIELD) / FIELD_STEP + 1).saturating_mul(CHANNELS[3])
}

/// One batch's way through a network, with what its gradients need.
pub struct Pass<'a> {
    architecture: Architecture,
    front: &'a [Layer],
    /// In an MLP: the input and the attention's units. In a CNN: the input, then each convolution before and after pooling.
    values: Vec<Matrix>,
    pub attention: Option<Matrix>,
    dropout: Option<Matrix>,
    stack: Stack<'a>,
}

impl<'a> Pass<'a> {
    /// `dropout` multiplies what the dense layers receive.
    pub fn forward(architecture: Architecture, layers: &'a [Layer], input: Matrix, dropout: Option<Matrix>) -> Self {
        let (front, rest) = layers.split_at(architecture.front_layers());
        let mut values = vec![input];
        if architecture.is_convolutional() {
            for (stage, [weights, bias]) in front.iter().enumerate() {
                let output = kernels::convolve(weights, Some(bias), &values[2 * stage], STRIDE * CHANNELS[stage]);
                // ReLU after pooling gives the same values as before it, for half the work.
                let pooled = kernels::activate(Activation::Relu, kernels::pool(&output, CHANNELS[stage + 1]));
                values.extend([output, pooled]);
            }
        }
        let last = values.len() - 1;
        let attention = match architecture {
            Architecture::Mlp | Architecture::Cnn => None,
            Architecture::MlpAttention => {
                values.push(kernels::activate(Activation::Tanh, dense(&front[0], &values[0])));
                Some(kernels::attention(dense(&front[1], &values[1]), 1))
            }
            Architecture::CnnAttention => Some(kernels::attention(values[last].clone(), CHANNELS[3])),
        };
        let weighted = attention
            .iter()
            .chain(&dropout)
            .fold(values[last].clone(), |values, factor| kernels::combine(Combine::Multiply, values, factor));
        Self { architecture, front, values, attention, dropout, stack: Stack::forward(rest, weighted) }
    }

    /// Classes by examples.
    pub fn logits(&self) -> &Matrix {
        self.stack.output()
    }

    /// Every layer's gradient, from that of the logits.
    pub fn gradients(self, delta: Matrix) -> Vec<Layer> {
        let Self { architecture, front, mut values, attention, dropout, stack } = self;
        let deltas = stack.deltas(delta);
        let mut gradients = stack.gradients(&deltas);
        if architecture == Architecture::Mlp {
            return gradients;
        }
        let times = |a, b: &Matrix| kernels::combine(Combine::Multiply, a, b);
        let mut delta = dropout.iter().fold(stack.input_delta(&deltas), times);
        if let (Architecture::MlpAttention, Some(attention)) = (architecture, &attention) {
            let scores = kernels::attention_gradient(times(delta, &values[0]), attention, 1);
            let units = kernels::combine(Combine::ThroughTanh, dense_delta(&front[1], &scores), &values[1]);
            let attending =
                [dense_gradient(&front[0], &units, &values[0]), dense_gradient(&front[1], &scores, &values[1])];
            return attending.into_iter().chain(gradients).collect();
        }
        if let Some(attention) = &attention {
            let scores =
                kernels::attention_gradient(times(delta.clone(), &values[values.len() - 1]), attention, CHANNELS[3]);
            delta = kernels::combine(Combine::Add, times(delta, attention), &scores);
        }
        for (stage, layer) in front.iter().enumerate().rev() {
            let pooled = values.remove(2 * stage + 2);
            let output = values.remove(2 * stage + 1);
            delta = kernels::pool_gradient(
                &kernels::combine(Combine::ThroughRelu, delta, &pooled),
                output,
                CHANNELS[stage + 1],
            );
            let input = &values[2 * stage];
            let step = STRIDE * CHANNELS[stage];
            gradients.insert(0, gradient(layer, &delta, input, step));
            if stage > 0 {
                delta = kernels::input_gradient(&layer[0], &delta, step, input.rows);
            }
        }
        gradients
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closed_form_of_the_flattened_size_follows_the_stages() {
        for columns in FIELD - 1..1500 {
            let positions = TAPS.iter().fold(columns, |length, taps| ((length - taps) / STRIDE).div_ceil(2));
            assert_eq!(positions * CHANNELS[3], if columns < FIELD { 0 } else { flattened(columns) }, "{columns}");
        }
    }
}
