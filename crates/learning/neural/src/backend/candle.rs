//! The GPU back end, on candle.

use std::sync::OnceLock;

use candle_core::{DType, Device, Tensor};

use super::{Activation, AdamStep, Backend, Combine};
use crate::error::{Error, Result};

/// A tensor, or the failure of the first operation that led to it.
type Matrix = Result<Tensor, String>;

fn attempt<const N: usize>(
    inputs: [&Matrix; N],
    operation: impl FnOnce([&Tensor; N]) -> candle_core::Result<Tensor>,
) -> Matrix {
    let tensors = inputs.iter().map(|input| input.as_ref().map_err(String::clone)).collect::<Result<Vec<_>, _>>()?;
    operation(std::array::from_fn(|index| tensors[index])).map_err(|error| error.to_string())
}

/// Positions by channels by examples.
fn by_position(matrix: &Tensor, channels: usize) -> candle_core::Result<Tensor> {
    matrix.reshape(((), channels, matrix.dim(1)?))
}

/// The rows of each window, one window after another.
fn window_rows(weights: &Tensor, positions: usize, step: usize) -> candle_core::Result<Tensor> {
    let window = weights.dim(1)?;
    Tensor::from_iter((0..positions * window).map(|at| (at / window * step + at % window) as u32), weights.device())
}

/// Positions by rows of a window by examples.
fn windows(weights: &Tensor, input: &Tensor, step: usize) -> candle_core::Result<Tensor> {
    let positions = (input.dim(0)? - weights.dim(1)?) / step + 1;
    by_position(&input.index_select(&window_rows(weights, positions, step)?, 0)?, weights.dim(1)?)
}

/// The earlier and the later position of each pair.
fn pairs(input: &Tensor, channels: usize) -> candle_core::Result<(Tensor, Tensor)> {
    let paired = by_position(&input.narrow(0, 0, input.dim(0)? / channels / 2 * channels * 2)?, 2 * channels)?;
    Ok((paired.narrow(1, 0, channels)?, paired.narrow(1, channels, channels)?))
}

#[derive(Clone, Debug)]
pub struct Candle(Device);

impl Candle {
    /// The first CUDA or Metal device, if this build supports it and it opens.
    pub fn gpu() -> Option<&'static Self> {
        static GPU: OnceLock<Option<Candle>> = OnceLock::new();
        GPU.get_or_init(|| Device::new_cuda(0).or_else(|_| Device::new_metal(0)).ok().map(Self)).as_ref()
    }

    #[cfg(test)]
    pub fn cpu() -> Self {
        Self(Device::Cpu)
    }
}

impl Backend for Candle {
    type Matrix = Matrix;

    const SCORING_BATCH: usize = 256;
    const SHARDS: usize = 1;

    fn build(&self, rows: usize, columns: usize, mut fill: impl FnMut(usize, &mut [f32])) -> Matrix {
        let mut values = vec![0.0; rows * columns];
        values.chunks_exact_mut(columns).enumerate().for_each(|(row, values)| fill(row, values));
        attempt([], |[]| Tensor::from_vec(values, (rows, columns), &self.0))
    }

    fn download(&self, matrix: &Matrix) -> Result<Vec<f32>> {
        let flat = attempt([matrix], |[matrix]| matrix.flatten_all()).map_err(Error::Device)?;
        flat.to_vec1().map_err(|error| Error::Device(error.to_string()))
    }

    fn shape(&self, matrix: &Matrix) -> (usize, usize) {
        matrix.as_ref().ok().and_then(|tensor| tensor.dims2().ok()).unwrap_or((1, 1))
    }

    fn transpose(&self, matrix: &Matrix) -> Matrix {
        attempt([matrix], |[matrix]| matrix.t()?.contiguous())
    }

    fn convolve(&self, weights: &Matrix, bias: Option<&Matrix>, input: &Matrix, step: usize) -> Matrix {
        let products =
            attempt([weights, input], |[weights, input]| weights.broadcast_matmul(&windows(weights, input, step)?));
        let biased = bias.map(|bias| attempt([&products, bias], |[products, bias]| products.broadcast_add(&bias.t()?)));
        attempt([&biased.unwrap_or(products)], |[output]| output.flatten_to(1))
    }

    fn input_gradient(&self, weights: &Matrix, delta: &Matrix, step: usize, rows: usize) -> Matrix {
        attempt([weights, delta], |[weights, delta]| {
            let spread = weights.t()?.broadcast_matmul(&by_position(delta, weights.dim(0)?)?)?;
            let zeros = Tensor::zeros((rows, delta.dim(1)?), DType::F32, &self.0)?;
            zeros.index_add(&window_rows(weights, spread.dim(0)?, step)?, &spread.flatten_to(1)?, 0)
        })
    }

    fn weight_gradient(&self, weights: &Matrix, delta: &Matrix, input: &Matrix, step: usize) -> Matrix {
        attempt([weights, delta, input], |[weights, delta, input]| {
            by_position(delta, weights.dim(0)?)?.matmul(&windows(weights, input, step)?.t()?)?.sum(0)
        })
    }

    fn channel_sums(&self, matrix: &Matrix, channels: usize) -> Matrix {
        attempt([matrix], |[matrix]| by_position(matrix, channels)?.sum((0, 2))?.unsqueeze(0))
    }

    fn activate(&self, activation: Activation, matrix: Matrix) -> Matrix {
        attempt([&matrix], |[matrix]| match activation {
            Activation::Relu => matrix.relu(),
            Activation::Tanh => matrix.tanh(),
        })
    }

    fn combine(&self, how: Combine, a: Matrix, b: &Matrix) -> Matrix {
        attempt([&a, b], |[a, b]| match how {
            Combine::Add => a + b,
            Combine::Multiply => a * b,
            Combine::ThroughRelu => a * b.gt(0.0)?.to_dtype(DType::F32)?,
            Combine::ThroughTanh => a * (1.0 - b.sqr()?)?,
        })
    }

    fn pool(&self, input: &Matrix, channels: usize) -> Matrix {
        attempt([input], |[input]| pairs(input, channels).and_then(|(early, late)| early.maximum(&late)?.flatten_to(1)))
    }

    fn pool_gradient(&self, delta: &Matrix, input: Matrix, channels: usize) -> Matrix {
        attempt([delta, &input], |[delta, input]| {
            let ((early, late), delta) = (pairs(input, channels)?, by_position(delta, channels)?);
            let to_late = (late.gt(&early)?.to_dtype(DType::F32)? * &delta)?;
            let routed = Tensor::cat(&[(delta - &to_late)?, to_late], 1)?.flatten_to(1)?;
            routed.pad_with_zeros(0, 0, input.dim(0)? - routed.dim(0)?)
        })
    }

    fn attention(&self, scores: Matrix, channels: usize) -> Matrix {
        attempt([&scores], |[scores]| {
            let scores = by_position(scores, channels)?;
            let powers = scores.broadcast_sub(&scores.max_keepdim(0)?)?.exp()?;
            powers.broadcast_div(&powers.mean_keepdim(0)?)?.flatten_to(1)
        })
    }

    fn attention_gradient(&self, delta: Matrix, attention: &Matrix, channels: usize) -> Matrix {
        attempt([&delta, attention], |[delta, attention]| {
            let mean = by_position(&(delta * attention)?, channels)?.mean_keepdim(0)?;
            by_position(delta, channels)?.broadcast_sub(&mean)?.flatten_to(1)? * attention
        })
    }

    fn adam(&self, step: AdamStep, gradient: &Matrix, values: &mut Matrix, [means, squares]: &mut [Matrix; 2]) {
        let [first, second] = step.decays.map(f64::from);
        *means = attempt([means, gradient], |[mean, slope]| (mean * first)? + (slope * (1.0 - first))?);
        *squares =
            attempt([squares, gradient], |[square, slope]| (square * second)? + (slope.sqr()? * (1.0 - second))?);
        *values = attempt([values, means, squares], |[value, mean, square]| {
            value - ((mean * f64::from(step.rate))? / (square.sqrt()? + f64::from(step.epsilon))?)?
        });
    }
}
