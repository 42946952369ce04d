//! The few matrix operations that the networks are written in. They use the best vector instructions at hand,
//! on rayon's threads.
//!
//! A batch is a matrix with a column for each example. A signal of several channels has its rows
//! position after position, so that a convolution's window is a run of consecutive rows and a
//! dense layer is a convolution with one position.

mod matrix;
mod product;
mod threads;

use std::f32::consts::{LN_2, LOG2_E};

use itertools::izip;
use laocoon_core::vectorised;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::matrix::LINE;
pub use self::matrix::Matrix;
use self::product::{Product, Terms};
use self::threads::{share, share_out};

/// What becomes of each value `a`, given the value `b` in the same place of another matrix.
#[derive(Clone, Copy, Debug)]
pub enum Combine {
    Add,
    Multiply,
    /// Carries the gradient `a` back through a ReLU whose output was `b`.
    ThroughRelu,
    /// Carries the gradient `a` back through a tanh whose output was `b`.
    ThroughTanh,
    /// Carries the gradient `a` back through a sigmoid whose output was `b`.
    ThroughSigmoid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Activation {
    Relu,
    Tanh,
    Sigmoid,
}

impl Activation {
    pub(crate) fn backward(self) -> Combine {
        match self {
            Self::Relu => Combine::ThroughRelu,
            Self::Tanh => Combine::ThroughTanh,
            Self::Sigmoid => Combine::ThroughSigmoid,
        }
    }
}

/// The constants of one step of Adam, with its bias corrections folded in.
#[derive(Clone, Copy, Debug)]
pub struct AdamStep {
    pub decays: [f32; 2],
    pub rate: f32,
    pub epsilon: f32,
}

/// A line of values, in a form that the compiler turns into vector instructions.
macro_rules! each {
    (|$lane:ident| $value:expr) => {{
        let mut line = [0.0f32; LINE];
        for ($lane, output) in line.iter_mut().enumerate() {
            *output = $value;
        }
        line
    }};
}

fn zip_with(mut a: Matrix, b: &Matrix, combine: impl Fn(f32, f32) -> f32 + Sync) -> Matrix {
    assert_eq!((a.rows, a.columns), (b.rows, b.columns));
    share_out(a.values_mut(), LINE, 1, |start, part| {
        vectorised!(for (a, &b) in part.iter_mut().zip(&b.values()[start..]) {
            *a = combine(*a, b);
        });
    });
    a
}

/// `e^x` for `x <= 0`, to 2e-7. It stops at `e^-40`, so that no later product is subnormal, which is slow.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // Adding this leaves the nearest whole number in the low bits.
    const ROUNDER: f32 = 1.5 * (1u32 << 23) as f32;
    let x = if x < -40.0 { -40.0 } else { x };
    let shifted = x.mul_add(LOG2_E, ROUNDER);
    let r = (ROUNDER - shifted).mul_add(LN_2, x);
    let mut series = 1.0 / 720.0;
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = r.mul_add(series, coefficient);
    }
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

/// The lines of a matrix, and how many of them one position has.
fn lines(matrix: &mut Matrix, channels: usize) -> (&mut [[f32; LINE]], usize) {
    let position = channels * matrix.stride / LINE;
    (matrix.values_mut().as_chunks_mut().0, position)
}

/// A matrix whose every row is written by `fill`, in order.
pub fn build(rows: usize, columns: usize, mut fill: impl FnMut(usize, &mut [f32])) -> Matrix {
    let mut matrix = Matrix::scratch(rows, columns);
    let stride = matrix.stride;
    vectorised!(for (row, values) in matrix.values_mut().chunks_exact_mut(stride).enumerate() {
        fill(row, &mut values[..columns]);
    });
    matrix
}

/// The values, row after row.
pub fn to_values(matrix: &Matrix) -> Vec<f32> {
    let mut values = Vec::with_capacity(matrix.rows * matrix.columns);
    (0..matrix.rows).for_each(|row| values.extend_from_slice(matrix.row(row)));
    values
}

pub fn transpose(matrix: &Matrix) -> Matrix {
    let mut output = Matrix::scratch(matrix.columns, matrix.rows);
    let stride = output.stride;
    share_out(output.values_mut(), LINE * stride, 2, |start, part| {
        vectorised!(matrix.transpose_into(start / stride, part, stride))
    });
    output
}

/// `weights` times each window of `input`, plus the one row of `bias`. Windows start `step` rows apart.
pub fn convolve(weights: &Matrix, bias: Option<&Matrix>, input: &Matrix, step: usize) -> Matrix {
    let positions = (input.rows - weights.columns) / step + 1;
    let product = Product {
        left: weights,
        transposed: false,
        right: input,
        depth: weights.columns,
        block_rows: weights.rows,
        terms: &|position| Terms { left: 0, right: position * step * input.stride, count: 1 },
        advance: (0, 0),
        bias: bias.map(|bias| bias.row(0)),
    };
    product.compute(positions * weights.rows, input.columns)
}

/// The gradient at a convolution's input of `rows` rows. The window is a multiple of `step`.
pub fn input_gradient(weights: &Matrix, delta: &Matrix, step: usize, rows: usize) -> Matrix {
    let positions = delta.rows / weights.rows;
    let overlap = weights.columns / step;
    let position = weights.rows * delta.stride;
    // Each block of `step` rows gathers from the windows that cover it, so that no two tasks write one row.
    let terms = |block: usize| {
        let first = (block + 1).saturating_sub(overlap);
        let end = positions.min(block + 1);
        Terms { left: (block - first) * step, right: first * position, count: end.saturating_sub(first) }
    };
    let product = Product {
        left: weights,
        transposed: true,
        right: delta,
        depth: weights.rows,
        block_rows: step,
        terms: &terms,
        advance: (-step.cast_signed(), position.cast_signed()),
        bias: None,
    };
    product.compute(rows, delta.columns)
}

/// The gradient of a convolution's weights, whose shape is that of `weights`.
pub fn weight_gradient(weights: &Matrix, delta: &Matrix, input: &Matrix, step: usize) -> Matrix {
    let product = Product {
        left: delta,
        transposed: false,
        right: &transpose(input),
        depth: delta.columns,
        block_rows: weights.rows,
        terms: &|_| Terms { left: 0, right: 0, count: delta.rows / weights.rows },
        advance: ((weights.rows * delta.stride).cast_signed(), step.cast_signed()),
        bias: None,
    };
    product.compute(weights.rows, weights.columns)
}

/// One row: each channel's sum over positions and examples.
pub fn channel_sums(matrix: &Matrix, channels: usize) -> Matrix {
    let mut totals = Matrix::scratch(channels, matrix.columns);
    let sums = totals.values_mut();
    sums.fill(0.0);
    vectorised!(for position in matrix.values().chunks_exact(sums.len()) {
        sums.iter_mut().zip(position).for_each(|(sum, value)| *sum += value);
    });
    let by_example = transpose(&totals);
    build(1, channels, |_, sums| {
        sums.fill(0.0);
        for example in 0..by_example.rows {
            sums.iter_mut().zip(by_example.row(example)).for_each(|(sum, value)| *sum += value);
        }
    })
}

pub fn activate(activation: Activation, mut matrix: Matrix) -> Matrix {
    share_out(matrix.values_mut(), LINE, 1, |_, part| match activation {
        // Unlike `max`, this keeps a NaN, for the loss to show.
        Activation::Relu => {
            vectorised!(part.iter_mut().for_each(|value| *value = if *value < 0.0 { 0.0 } else { *value }))
        }
        Activation::Tanh => vectorised!(for value in part.iter_mut() {
            let decay = exp(-2.0 * value.abs());
            *value = ((1.0 - decay) / (1.0 + decay)).copysign(*value);
        }),
        Activation::Sigmoid => vectorised!(for value in part.iter_mut() {
            let decay = exp(-value.abs());
            *value = (if *value < 0.0 { decay } else { 1.0 }) / (1.0 + decay);
        }),
    });
    matrix
}

pub fn combine(how: Combine, a: Matrix, b: &Matrix) -> Matrix {
    match how {
        Combine::Add => zip_with(a, b, |a, b| a + b),
        Combine::Multiply => zip_with(a, b, |a, b| a * b),
        Combine::ThroughRelu => zip_with(a, b, |a, b| if b > 0.0 { a } else { 0.0 }),
        Combine::ThroughTanh => zip_with(a, b, |a, b| a * (1.0 - b * b)),
        Combine::ThroughSigmoid => zip_with(a, b, |a, b| a * b * (1.0 - b)),
    }
}

/// The larger of each pair of positions; an odd last one is dropped.
pub fn pool(input: &Matrix, channels: usize) -> Matrix {
    let mut output = Matrix::scratch(input.rows / channels / 2 * channels, input.columns);
    let position = channels * input.stride;
    share_out(output.values_mut(), position, 2, |start, part| {
        vectorised!(for (output, pair) in
            part.chunks_exact_mut(position).zip(input.values()[2 * start..].chunks_exact(2 * position))
        {
            for (output, &early, &late) in izip!(output, &pair[..position], &pair[position..]) {
                *output = if late > early { late } else { early };
            }
        });
    });
    output
}

/// The gradient at the input of [`pool`]. A tie goes to the earlier position.
pub fn pool_gradient(delta: &Matrix, mut input: Matrix, channels: usize) -> Matrix {
    let position = channels * input.stride;
    let (paired, odd) = input.values_mut().split_at_mut(2 * delta.values().len());
    odd.fill(0.0);
    share_out(paired, 2 * position, 1, |start, part| {
        vectorised!(for (pair, delta) in
            part.chunks_exact_mut(2 * position).zip(delta.values()[start / 2..].chunks_exact(position))
        {
            let (early, late) = pair.split_at_mut(position);
            for (early, late, &delta) in izip!(early, late, delta) {
                (*early, *late) = if *late > *early { (0.0, delta) } else { (delta, 0.0) };
            }
        });
    });
    input
}

/// The softmax over positions, times their number, so that even attention is 1 everywhere.
pub fn attention(mut scores: Matrix, channels: usize) -> Matrix {
    let positions = (scores.rows / channels) as f32;
    let (lines, position) = lines(&mut scores, channels);
    vectorised!(for first in 0..position {
        let mut top = [f32::MIN; LINE];
        let mut total = [0.0; LINE];
        for line in lines[first..].iter().step_by(position) {
            top = each!(|lane| if line[lane] > top[lane] { line[lane] } else { top[lane] });
        }
        for line in lines[first..].iter_mut().step_by(position) {
            *line = each!(|lane| exp(line[lane] - top[lane]));
            total = each!(|lane| total[lane] + line[lane]);
        }
        let factor = each!(|lane| positions / total[lane]);
        for line in lines[first..].iter_mut().step_by(position) {
            *line = each!(|lane| line[lane] * factor[lane]);
        }
    });
    scores
}

/// The gradient at the scores of [`attention`].
pub fn attention_gradient(mut delta: Matrix, attention: &Matrix, channels: usize) -> Matrix {
    let share = channels as f32 / delta.rows as f32;
    let (lines, position) = lines(&mut delta, channels);
    let weights = attention.values().as_chunks::<LINE>().0;
    vectorised!(for first in 0..position {
        let mut sum = [0.0; LINE];
        for at in (first..lines.len()).step_by(position) {
            let line = lines[at];
            let weight = weights[at];
            sum = each!(|lane| sum[lane] + line[lane] * weight[lane]);
        }
        for at in (first..lines.len()).step_by(position) {
            let line = lines[at];
            let weight = weights[at];
            lines[at] = each!(|lane| weight[lane] * (line[lane] - share * sum[lane]));
        }
    });
    delta
}

/// Moves `values`, and the running mean and mean square of their gradient.
pub fn adam(step: AdamStep, gradient: &Matrix, values: &mut Matrix, [means, squares]: &mut [Matrix; 2]) {
    // The moments of a dead unit would decay into subnormal numbers, which are slow.
    let flush = |value: f32| if value.abs() < 1e-30 { 0.0 } else { value };
    let length = share(gradient.values().len(), LINE, 4);
    let [values, means, squares] = [values, means, squares].map(|matrix| matrix.values_mut().par_chunks_mut(length));
    (values, means, squares, gradient.values().par_chunks(length)).into_par_iter().for_each(
        |(values, means, squares, gradient)| {
            let AdamStep { decays, rate, epsilon } = step;
            vectorised!(for (value, mean, square, &slope) in izip!(values, means, squares, gradient) {
                *mean = flush(decays[0] * *mean + (1.0 - decays[0]) * slope);
                *square = flush(decays[1] * *square + (1.0 - decays[1]) * slope * slope);
                *value -= rate * *mean / (square.sqrt() + epsilon);
            });
        },
    );
}

/// A matrix from its values, row after row.
pub fn from_values(values: &[f32], columns: usize) -> Matrix {
    build(values.len() / columns, columns, |row, output| output.copy_from_slice(&values[row * columns..][..columns]))
}
