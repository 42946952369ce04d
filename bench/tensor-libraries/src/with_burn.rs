use burn::nn::conv::{Conv1d, Conv1dConfig};
use burn::nn::loss::CrossEntropyLossConfig;
use burn::nn::pool::MaxPool1dConfig;
use burn::nn::{DropoutConfig, Linear, LinearConfig};
use burn::optim::{AdamConfig, GradientsParams};
use burn::prelude::*;
use burn::tensor::Distribution;
use burn::tensor::activation::{relu, softmax};

use crate::{CRITIC, DESIGNS, FEATURES, GENERATOR, POSITIONS, SAMPLES, TRACES, time};

#[derive(Module, Debug)]
struct Network {
    convolutions: Vec<Conv1d>,
    gate: Vec<Linear>,
    body: Vec<Linear>,
}

fn device() -> Device {
    Device::flex().autodiff()
}

fn dense(widths: &[usize]) -> Vec<Linear> {
    widths.windows(2).map(|pair| LinearConfig::new(pair[0], pair[1]).init(&device())).collect()
}

fn noise(rows: usize, columns: usize) -> Tensor<2> {
    Tensor::random([rows, columns], Distribution::Normal(0.0, 1.0), &device())
}

impl Network {
    fn new(widths: &[usize]) -> Self {
        Self { convolutions: Vec::new(), gate: Vec::new(), body: dense(widths) }
    }

    /// The input and every dense layer's output.
    fn activations(&self, input: Tensor<2>) -> Vec<Tensor<2>> {
        let mut values = vec![input];
        for (index, layer) in self.body.iter().enumerate() {
            let output = layer.forward(values[index].clone());
            values.push(if index + 1 < self.body.len() { relu(output) } else { output });
        }
        values
    }

    fn apply(&self, input: Tensor<2>) -> Tensor<2> {
        self.activations(input).remove(self.body.len())
    }
}

fn classifier(name: &str, mut network: Network, logits: impl Fn(&Network, Tensor<2>) -> Tensor<2>) {
    let traces = noise(TRACES, SAMPLES);
    let labels = Tensor::<1, Int>::arange(0..TRACES as i64, &device()).remainder_scalar(2);
    let (mut adam, loss) = (AdamConfig::new().init(), CrossEntropyLossConfig::new().init(&device()));
    time("burn", name, || {
        let gradients = loss.forward(logits(&network, traces.clone()), labels.clone()).backward();
        network = adam.step(1e-3, network.clone(), GradientsParams::from_grads(gradients, &network));
    });
}

pub fn run() {
    let network = Network { gate: dense(&[SAMPLES, 3, SAMPLES]), ..Network::new(&[SAMPLES, 20, 50, 2]) };
    classifier("mlp-attention", network, |network, traces| {
        let attention = softmax(network.gate[1].forward(network.gate[0].forward(traces.clone()).tanh()), 1);
        network.apply(traces * attention * SAMPLES as f32)
    });

    let convolutions = [(1, 16, 8), (16, 64, 4), (64, 256, 4)]
        .map(|(inputs, outputs, kernel)| Conv1dConfig::new(inputs, outputs, kernel).with_stride(2).init(&device()));
    let network = Network { convolutions: convolutions.to_vec(), ..Network::new(&[POSITIONS * 256, 128, 2]) };
    let (pool, dropout) = (MaxPool1dConfig::new(2).with_stride(2).init(), DropoutConfig::new(0.3).init());
    classifier("cnn-attention", network, |network, traces| {
        let stage = |maps, convolution: &Conv1d| pool.forward(relu(convolution.forward(maps)));
        let maps = network.convolutions.iter().fold(traces.unsqueeze_dim::<3>(1), stage);
        let attended = softmax(maps.clone(), 2) * maps * POSITIONS as f32;
        network.apply(dropout.forward(attended.flatten::<2>(1, 2)))
    });

    let (mut generator, mut critic) = (Network::new(&GENERATOR), Network::new(&CRITIC));
    let mut adams = [AdamConfig::new().init(), AdamConfig::new().init()];
    let (real, labels) = (noise(DESIGNS, FEATURES), noise(DESIGNS, 1));
    let labelled = |rows| Tensor::cat(vec![rows, labels.clone()], 1);
    time("burn", "wcgan", || {
        let generated = generator.apply(labelled(noise(DESIGNS, FEATURES)));
        let fake = generated.clone().detach();
        let shares = Tensor::<2>::random([DESIGNS, 1], Distribution::Default, &device());
        // The critic's slope is written out, as burn cannot differentiate twice.
        let hidden = critic.activations(labelled(fake.clone() + (real.clone() - fake.clone()) * shares));
        let mut slope = critic.body[3].weight.val().transpose();
        for layer in (0..3).rev() {
            let active = hidden[layer + 1].clone().detach().sign();
            slope = (active * slope).matmul(critic.body[layer].weight.val().transpose());
        }
        let penalty = (slope.narrow(1, 0, FEATURES).square().sum_dim(1).sqrt() - 1.0).clamp_min(0.0).square().mean();
        let loss = critic.apply(labelled(fake)).mean() - critic.apply(labelled(real.clone())).mean() + penalty * 10.0;
        critic = adams[1].step(5e-4, critic.clone(), GradientsParams::from_grads(loss.backward(), &critic));
        let loss = -critic.clone().no_grad().apply(labelled(generated)).mean();
        generator = adams[0].step(5e-4, generator.clone(), GradientsParams::from_grads(loss.backward(), &generator));
    });
}
