//! What the networks share: stacks of dense layers, their gradients, and Adam.

use itertools::izip;

use crate::backend::{Activation, AdamStep, Backend, Combine};

/// Weights, and one row of biases. A layer's gradient has the same form.
pub type Layer<B> = [<B as Backend>::Matrix; 2];

fn inputs<B: Backend>(backend: &B, layer: &Layer<B>) -> usize {
    backend.shape(&layer[0]).1
}

pub fn dense<B: Backend>(backend: &B, layer: &Layer<B>, input: &B::Matrix) -> B::Matrix {
    backend.convolve(&layer[0], Some(&layer[1]), input, inputs(backend, layer))
}

/// The gradient at a dense layer's input, from `delta` at its output.
pub fn dense_delta<B: Backend>(backend: &B, layer: &Layer<B>, delta: &B::Matrix) -> B::Matrix {
    let width = inputs(backend, layer);
    backend.input_gradient(&layer[0], delta, width, width)
}

/// The gradient of a layer whose windows are `step` rows apart.
pub fn gradient<B: Backend>(
    backend: &B,
    layer: &Layer<B>,
    delta: &B::Matrix,
    input: &B::Matrix,
    step: usize,
) -> Layer<B> {
    [backend.weight_gradient(&layer[0], delta, input, step), backend.channel_sums(delta, backend.shape(&layer[0]).0)]
}

pub fn dense_gradient<B: Backend>(backend: &B, layer: &Layer<B>, delta: &B::Matrix, input: &B::Matrix) -> Layer<B> {
    gradient(backend, layer, delta, input, inputs(backend, layer))
}

pub fn sum<B: Backend>(backend: &B, a: Vec<Layer<B>>, b: &[Layer<B>]) -> Vec<Layer<B>> {
    let add = |a, b| backend.combine(Combine::Add, a, b);
    izip!(a, b).map(|([weights, bias], b)| [add(weights, &b[0]), add(bias, &b[1])]).collect()
}

/// One batch's pass through dense layers with ReLUs between them.
pub struct Stack<'a, B: Backend> {
    backend: &'a B,
    layers: &'a [Layer<B>],
    /// Each layer's input, then the last one's output.
    values: Vec<B::Matrix>,
}

impl<'a, B: Backend> Stack<'a, B> {
    pub fn forward(backend: &'a B, layers: &'a [Layer<B>], input: B::Matrix) -> Self {
        let mut values = vec![input];
        for (index, layer) in layers.iter().enumerate() {
            let output = dense(backend, layer, &values[index]);
            values.push(if index + 1 < layers.len() { backend.activate(Activation::Relu, output) } else { output });
        }
        Self { backend, layers, values }
    }

    pub fn output(&self) -> &B::Matrix {
        &self.values[self.layers.len()]
    }

    /// The gradient at each layer's output, from that at the last.
    pub fn deltas(&self, last: B::Matrix) -> Vec<B::Matrix> {
        let mut deltas = vec![last];
        for index in (1..self.layers.len()).rev() {
            let delta = dense_delta(self.backend, &self.layers[index], &deltas[0]);
            deltas.insert(0, self.backend.combine(Combine::ThroughRelu, delta, &self.values[index]));
        }
        deltas
    }

    pub fn input_delta(&self, deltas: &[B::Matrix]) -> B::Matrix {
        dense_delta(self.backend, &self.layers[0], &deltas[0])
    }

    pub fn gradients(&self, deltas: &[B::Matrix]) -> Vec<Layer<B>> {
        izip!(self.layers, deltas, &self.values)
            .map(|(layer, delta, input)| dense_gradient(self.backend, layer, delta, input))
            .collect()
    }

    /// The weights' gradients of a loss on [`Self::input_delta`], whose gradient there is `pull`.
    ///
    /// That delta is linear in each layer's weights while no ReLU switches, so `pull` is carried
    /// forward through the units that are on, and the biases have no part in it.
    pub fn slope_gradients(&self, deltas: &[B::Matrix], mut pull: B::Matrix) -> Vec<B::Matrix> {
        let mut gradients = Vec::new();
        for (index, layer) in self.layers.iter().enumerate() {
            let width = inputs(self.backend, layer);
            gradients.push(self.backend.weight_gradient(&layer[0], &deltas[index], &pull, width));
            if index + 1 < self.layers.len() {
                let carried = self.backend.convolve(&layer[0], None, &pull, width);
                pull = self.backend.combine(Combine::ThroughRelu, carried, &self.values[index + 1]);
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
pub type Moments<B> = [[<B as Backend>::Matrix; 2]; 2];

impl Adam {
    /// Makes update number `count`, from 1.
    pub fn update<B: Backend>(
        self,
        backend: &B,
        count: usize,
        gradients: &[Layer<B>],
        layers: &mut [Layer<B>],
        moments: &mut [Moments<B>],
    ) {
        let [mean_bias, square_bias] = self.decays.map(|decay| 1.0 - decay.powf(count as f64));
        let step = AdamStep {
            decays: self.decays.map(|decay| decay as f32),
            rate: (self.learning_rate * square_bias.sqrt() / mean_bias) as f32,
            epsilon: (1e-8 * square_bias.sqrt()) as f32,
        };
        for (gradient, values, moments) in
            izip!(gradients.as_flattened(), layers.as_flattened_mut(), moments.as_flattened_mut())
        {
            backend.adam(step, gradient, values, moments);
        }
    }
}
