//! What the networks share: stacks of dense layers, their gradients, and the optimisers.

use itertools::izip;
use serde::{Deserialize, Serialize};

use crate::kernels::{self, Activation, AdamStep, Combine, Matrix};

/// Weights, and one row of biases. A layer's gradient has the same form.
pub type Layer = [Matrix; 2];

fn inputs(layer: &Layer) -> usize {
    layer[0].columns
}

pub fn dense(layer: &Layer, input: &Matrix) -> Matrix {
    kernels::convolve(&layer[0], Some(&layer[1]), input, inputs(layer))
}

/// The gradient at a dense layer's input, from `delta` at its output.
pub fn dense_delta(layer: &Layer, delta: &Matrix) -> Matrix {
    let width = inputs(layer);
    kernels::input_gradient(&layer[0], delta, width, width)
}

/// The gradient of a layer whose windows are `step` rows apart.
pub fn gradient(layer: &Layer, delta: &Matrix, input: &Matrix, step: usize) -> Layer {
    [kernels::weight_gradient(&layer[0], delta, input, step), kernels::channel_sums(delta, layer[0].rows)]
}

pub fn dense_gradient(layer: &Layer, delta: &Matrix, input: &Matrix) -> Layer {
    gradient(layer, delta, input, inputs(layer))
}

pub fn sum(a: Vec<Layer>, b: &[Layer]) -> Vec<Layer> {
    let add = |a, b| kernels::combine(Combine::Add, a, b);
    izip!(a, b).map(|([weights, bias], b)| [add(weights, &b[0]), add(bias, &b[1])]).collect()
}

/// One batch's pass through dense layers with an activation between them.
pub struct Stack<'a> {
    layers: &'a [Layer],
    activation: Activation,
    /// Each layer's input, then the last one's output.
    values: Vec<Matrix>,
}

impl<'a> Stack<'a> {
    /// With ReLUs.
    pub fn forward(layers: &'a [Layer], input: Matrix) -> Self {
        Self::forward_with(Activation::Relu, layers, input)
    }

    pub fn forward_with(activation: Activation, layers: &'a [Layer], input: Matrix) -> Self {
        let mut values = vec![input];
        for (index, layer) in layers.iter().enumerate() {
            let output = dense(layer, &values[index]);
            values.push(if index + 1 < layers.len() { kernels::activate(activation, output) } else { output });
        }
        Self { layers, activation, values }
    }

    pub fn output(&self) -> &Matrix {
        &self.values[self.layers.len()]
    }

    /// The gradient at each layer's output, from that at the last.
    pub fn deltas(&self, last: Matrix) -> Vec<Matrix> {
        let mut deltas = vec![last];
        for index in (1..self.layers.len()).rev() {
            let delta = dense_delta(&self.layers[index], &deltas[0]);
            deltas.insert(0, kernels::combine(self.activation.backward(), delta, &self.values[index]));
        }
        deltas
    }

    pub fn input_delta(&self, deltas: &[Matrix]) -> Matrix {
        dense_delta(&self.layers[0], &deltas[0])
    }

    pub fn gradients(&self, deltas: &[Matrix]) -> Vec<Layer> {
        izip!(self.layers, deltas, &self.values)
            .map(|(layer, delta, input)| dense_gradient(layer, delta, input))
            .collect()
    }

    /// The weights' gradients of a loss on [`Self::input_delta`], whose gradient there is `pull`. For ReLUs only.
    ///
    /// That delta is linear in each layer's weights while no ReLU switches, so `pull` is carried
    /// forward through the units that are on, and the biases have no part in it.
    pub fn slope_gradients(&self, deltas: &[Matrix], mut pull: Matrix) -> Vec<Matrix> {
        let mut gradients = Vec::new();
        for (index, layer) in self.layers.iter().enumerate() {
            let width = inputs(layer);
            gradients.push(kernels::weight_gradient(&layer[0], &deltas[index], &pull, width));
            if index + 1 < self.layers.len() {
                let carried = kernels::convolve(&layer[0], None, &pull, width);
                pull = kernels::combine(Combine::ThroughRelu, carried, &self.values[index + 1]);
            }
        }
        gradients
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Adam {
    pub learning_rate: f64,
    pub decays: [f64; 2],
}

/// The running mean and mean square of the gradients of a layer's weights and of its biases.
pub type AdamMoments = [[Matrix; 2]; 2];

impl Adam {
    /// Makes update number `count`, from 1.
    pub fn update(self, count: usize, gradients: &[Layer], layers: &mut [Layer], moments: &mut [AdamMoments]) {
        let [mean_bias, square_bias] = self.decays.map(|decay| 1.0 - decay.powf(count as f64));
        let step = AdamStep {
            decays: self.decays.map(|decay| decay as f32),
            rate: (self.learning_rate * square_bias.sqrt() / mean_bias) as f32,
            epsilon: (1e-8 * square_bias.sqrt()) as f32,
        };
        descend(step, gradients, layers, moments);
    }
}

fn descend(step: AdamStep, gradients: &[Layer], layers: &mut [Layer], moments: &mut [AdamMoments]) {
    for (gradient, values, moments) in
        izip!(gradients.as_flattened(), layers.as_flattened_mut(), moments.as_flattened_mut())
    {
        kernels::adam(step, gradient, values, moments);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Optimiser {
    Adam,
    RmsProp,
    Sgd,
}

impl Optimiser {
    /// Makes update number `count`, from 1. The other two are `adam` without its momentum, and without either moment.
    pub(crate) fn update(
        self,
        adam: Adam,
        count: usize,
        gradients: &[Layer],
        layers: &mut [Layer],
        moments: &mut [AdamMoments],
    ) {
        let rate = adam.learning_rate as f32;
        let step = match self {
            Self::Adam => return adam.update(count, gradients, layers, moments),
            Self::RmsProp => AdamStep { decays: [0.0, adam.decays[1] as f32], rate, epsilon: 1e-7 },
            Self::Sgd => AdamStep { decays: [0.0, 1.0], rate, epsilon: 1.0 },
        };
        descend(step, gradients, layers, moments);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn layer(weight: f32) -> Layer {
        [kernels::from_values(&[weight], 1), kernels::from_values(&[0.0], 1)]
    }

    fn only(matrix: &Matrix) -> f32 {
        kernels::to_values(matrix)[0]
    }

    #[test]
    fn each_activation_and_its_slope_follow_their_formulas() {
        let layers = [layer(1.0), layer(1.0)];
        let sigmoid = |x: f32| 1.0 / (1.0 + (-x).exp());
        let cases: [(Activation, &dyn Fn(f32) -> f32); 2] =
            [(Activation::Tanh, &f32::tanh), (Activation::Sigmoid, &sigmoid)];
        for (activation, formula) in cases {
            for input in [-1.5, 0.25] {
                let stack = Stack::forward_with(activation, &layers, kernels::from_values(&[input], 1));
                let slope = only(&stack.input_delta(&stack.deltas(kernels::from_values(&[1.0], 1))));
                assert!((only(stack.output()) - formula(input)).abs() < 1e-6, "{activation}");
                assert!((slope - (formula(input + 0.01) - formula(input - 0.01)) / 0.02).abs() < 1e-4, "{activation}");
            }
        }
    }

    #[test]
    fn each_optimiser_takes_its_textbook_first_step() {
        let adam = Adam { learning_rate: 0.1, decays: [0.5, 0.9] };
        for (optimiser, step) in
            [(Optimiser::Sgd, 0.3), (Optimiser::Adam, 0.1), (Optimiser::RmsProp, 0.1 / 0.1f32.sqrt())]
        {
            let mut layers = [layer(1.0)];
            optimiser.update(adam, 1, &[layer(3.0)], &mut layers, &mut [[layer(0.0), layer(0.0)]]);
            assert!((only(&layers[0][0]) - (1.0 - step)).abs() < 1e-6, "{optimiser}");
        }
    }
}
