//! The few matrix operations that the networks are written in, and the devices that run them.
//!
//! A batch is a matrix with a column for each example. A signal of several channels has its rows
//! position after position, so that a convolution's window is a run of consecutive rows and a
//! dense layer is a convolution with one position.

#[cfg(feature = "candle")]
mod candle;
mod cpu;

#[cfg(feature = "candle")]
pub use candle::Candle;
pub use cpu::Cpu;

use crate::error::Result;

/// Runs `$body` with `$backend` bound to the GPU, if this build supports one and finds one, else the CPU.
macro_rules! on_best_backend {
    (|$backend:ident| $body:expr) => {
        'chosen: {
            #[cfg(feature = "candle")]
            if let Some($backend) = $crate::backend::Candle::gpu() {
                let result = $body;
                break 'chosen result;
            }
            let $backend = &$crate::backend::Cpu;
            // Work is shared out fastest from inside the pool.
            break 'chosen rayon::scope(|_| $body);
        }
    };
}
pub(crate) use on_best_backend;

/// What becomes of each value `a`, given the value `b` in the same place of another matrix.
#[derive(Clone, Copy, Debug)]
pub enum Combine {
    Add,
    Multiply,
    /// Carries the gradient `a` back through a ReLU whose output was `b`.
    ThroughRelu,
    /// Carries the gradient `a` back through a tanh whose output was `b`.
    ThroughTanh,
}

#[derive(Clone, Copy, Debug)]
pub enum Activation {
    Relu,
    Tanh,
}

/// The constants of one step of Adam, with its bias corrections folded in.
#[derive(Clone, Copy, Debug)]
pub struct AdamStep {
    pub decays: [f32; 2],
    pub rate: f32,
    pub epsilon: f32,
}

/// A device. Its failures surface at [`Backend::download`], as a GPU's do.
pub trait Backend: Sync {
    type Matrix: Clone + Send + Sync;

    /// How many examples to score at once.
    const SCORING_BATCH: usize;
    /// The most parts of a minibatch to pass side by side. Values then stay in one core's cache, which
    /// beats sharing out each operation.
    const SHARDS: usize;

    /// A matrix whose every row is written by `fill`, in order.
    fn build(&self, rows: usize, columns: usize, fill: impl FnMut(usize, &mut [f32])) -> Self::Matrix;

    /// The values, row after row.
    fn download(&self, matrix: &Self::Matrix) -> Result<Vec<f32>>;

    fn shape(&self, matrix: &Self::Matrix) -> (usize, usize);

    fn transpose(&self, matrix: &Self::Matrix) -> Self::Matrix;

    /// `weights` times each window of `input`, plus the one row of `bias`. Windows start `step` rows apart.
    fn convolve(
        &self,
        weights: &Self::Matrix,
        bias: Option<&Self::Matrix>,
        input: &Self::Matrix,
        step: usize,
    ) -> Self::Matrix;

    /// The gradient at a convolution's input of `rows` rows. The window is a multiple of `step`.
    fn input_gradient(&self, weights: &Self::Matrix, delta: &Self::Matrix, step: usize, rows: usize) -> Self::Matrix;

    /// The gradient of a convolution's weights, whose shape is that of `weights`.
    fn weight_gradient(
        &self,
        weights: &Self::Matrix,
        delta: &Self::Matrix,
        input: &Self::Matrix,
        step: usize,
    ) -> Self::Matrix;

    /// One row: each channel's sum over positions and examples.
    fn channel_sums(&self, matrix: &Self::Matrix, channels: usize) -> Self::Matrix;

    fn activate(&self, activation: Activation, matrix: Self::Matrix) -> Self::Matrix;

    fn combine(&self, how: Combine, a: Self::Matrix, b: &Self::Matrix) -> Self::Matrix;

    /// The larger of each pair of positions; an odd last one is dropped.
    fn pool(&self, input: &Self::Matrix, channels: usize) -> Self::Matrix;

    /// The gradient at the input of [`Backend::pool`]. A tie goes to the earlier position.
    fn pool_gradient(&self, delta: &Self::Matrix, input: Self::Matrix, channels: usize) -> Self::Matrix;

    /// The softmax over positions, times their number, so that even attention is 1 everywhere.
    fn attention(&self, scores: Self::Matrix, channels: usize) -> Self::Matrix;

    /// The gradient at the scores of [`Backend::attention`].
    fn attention_gradient(&self, delta: Self::Matrix, attention: &Self::Matrix, channels: usize) -> Self::Matrix;

    /// Moves `values`, and the running mean and mean square of their gradient.
    fn adam(&self, step: AdamStep, gradient: &Self::Matrix, values: &mut Self::Matrix, moments: &mut [Self::Matrix; 2]);

    /// A matrix from its values, row after row.
    fn upload(&self, values: &[f32], columns: usize) -> Self::Matrix {
        self.build(values.len() / columns, columns, |row, output| {
            output.copy_from_slice(&values[row * columns..][..columns])
        })
    }
}
