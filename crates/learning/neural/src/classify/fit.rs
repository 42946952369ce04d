//! Training a classifier: cross-entropy by Adam, with early stopping.

use std::hash::{Hash, Hasher};

use itertools::Itertools;
use rand::Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::architecture::{Architecture, DROPOUT, Pass, flattened};
use super::examples::{Examples, Standardiser};
use super::model::{TrainedNetwork, logits};
use super::widths::Widths;
use crate::error::{Result, require, require_schedule};
use crate::kernels::{self, Matrix};
use crate::layers::{Adam, sum};
use crate::rows::class_members;
use crate::training::{Draw, Fingerprint, Monitor, Progress, Round, Schedule, State, random, watch};

/// A shard of fewer examples would not fill a vector.
const LEAST_SHARD: usize = 16;
/// The most parts of a minibatch to pass side by side. Values then stay in one core's cache, which beats sharing out
/// each operation.
const SHARDS: usize = 4;

/// A classifier's settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Network {
    pub architecture: Architecture,
    /// The dense layers before the output, in place of the architecture's own.
    #[serde(default)]
    pub hidden: Option<Widths>,
    pub epochs: usize,
    pub batch_size: usize,
    pub learning_rate: f64,
    /// Stop after this many epochs without a lower loss on held-out groups, and keep the best epoch.
    /// With 0 every row trains and the last epoch is kept, as in the paper.
    pub patience: usize,
}

impl Network {
    /// The paper's settings, with early stopping.
    pub fn new(architecture: Architecture) -> Self {
        let epochs = if architecture.is_convolutional() { 80 } else { 50 };
        Self { architecture, hidden: None, epochs, batch_size: 32, learning_rate: 1e-3, patience: 10 }
    }

    pub fn train(&self, examples: Examples, seed: u64, monitor: &dyn Monitor) -> Result<TrainedNetwork> {
        // Work is shared out fastest from inside the pool.
        rayon::scope(|_| self.train_in_pool(examples, seed, monitor))
    }

    fn train_in_pool(&self, examples: Examples, seed: u64, monitor: &dyn Monitor) -> Result<TrainedNetwork> {
        let Self { architecture, ref hidden, epochs, batch_size, learning_rate, patience } = *self;
        require((1..=100_000).contains(&epochs), "epochs", "a whole number from 1 to 100000")?;
        require_schedule(batch_size, learning_rate)?;
        let Examples { rows, labels, weights, held_out: validation } = examples;
        let classes = class_members(rows, labels)?.len();
        let training = (0..labels.len()).filter(|row| validation.binary_search(row).is_err()).collect_vec();
        require(
            !training.is_empty() && training.len() + validation.len() == labels.len(),
            "held_out",
            "some of the rows, in rising order",
        )?;
        require(
            weights.len() == labels.len() && weights.iter().all(|&weight| weight > 0.0),
            "weights",
            "above 0, and one for each row",
        )?;
        let shapes = architecture.shapes(rows.columns(), classes, hidden.as_ref())?;
        let scaling = Standardiser::fit(rows)?;

        let mut fingerprint = Fingerprint::default();
        (architecture, batch_size, seed, labels, validation).hash(&mut fingerprint);
        if let Some(hidden) = hidden {
            hidden.hash(&mut fingerprint);
        }
        scaling
            .centres
            .iter()
            .chain(&scaling.factors)
            .chain(weights)
            .for_each(|value| fingerprint.write_u64(value.to_bits()));

        let loss = CrossEntropy::new(labels, weights);
        let adam = Adam { learning_rate, decays: [0.9, 0.999] };
        let batches = training.len().div_ceil(batch_size);
        let shard_size = batch_size.div_ceil(SHARDS).next_multiple_of(LEAST_SHARD);
        let epoch = |state: &mut State, epoch: usize| {
            let mut order = training.clone();
            let mut total = 0.0;
            order.shuffle(&mut random(seed, Draw::Order, [epoch, 0]));
            for (batch, done) in order.chunks(batch_size).zip(epoch * batches + 1..) {
                let descend = |(index, shard): (usize, &[usize])| {
                    let mut random = random(seed, Draw::Minibatch, [done, index]);
                    let dropout = architecture
                        .is_convolutional()
                        .then(|| dropout(flattened(rows.columns()), shard.len(), &mut random));
                    let pass = Pass::forward(architecture, &state.layers, scaling.batch(rows, shard)?, dropout);
                    let (part, delta) = loss.of(kernels::to_values(pass.logits()), shard, batch.len());
                    Ok((part, pass.gradients(kernels::from_values(&delta, shard.len()))))
                };
                let shards: Vec<_> = batch.par_chunks(shard_size).enumerate().map(descend).collect::<Result<_>>()?;
                let (mean, gradients) =
                    shards.into_iter().reduce(|a, b| (a.0 + b.0, sum(a.1, &b.1))).expect("a row in each batch");
                watch(monitor, Progress { done, total: epochs * batches, loss: mean })?;
                adam.update(done, &gradients, &mut state.layers, &mut state.moments);
                total += mean * batch.len() as f64;
            }
            let held_out = logits(architecture, &state.layers, &scaling, rows, validation)?;
            let losses = held_out
                .chunks_exact(classes)
                .zip(validation)
                .map(|(logits, &row)| loss.of(logits.to_vec(), &[row], validation.len()).0);
            let score = (!validation.is_empty()).then(|| losses.sum());
            Ok(Round { reached: epoch + 1, loss: total / order.len() as f64, discriminator_loss: None, score })
        };
        let schedule = Schedule {
            shapes: &shapes,
            fingerprint: fingerprint.finish(),
            seed,
            length: epochs,
            unit: "epochs",
            patience,
            monitor,
        };
        let (weights, history) = schedule.run(epoch)?;
        TrainedNetwork::new(architecture, hidden.clone(), classes, scaling, weights, history)
            .with_attention_on(rows, labels, &training)
    }
}

/// Zeros with chance [`DROPOUT`], and elsewhere the factor that keeps the mean.
fn dropout(rows: usize, columns: usize, random: &mut impl Rng) -> Matrix {
    let mut draws = vec![0u16; rows * columns];
    random.fill(&mut draws[..]);
    kernels::build(
        rows,
        columns,
        #[inline(always)]
        |row, output| {
            for (output, &draw) in output.iter_mut().zip(&draws[row * columns..]) {
                *output = if draw < (DROPOUT * 65_536.0) as u16 { 0.0 } else { 1.0 / (1.0 - DROPOUT) };
            }
        },
    )
}

pub(crate) struct CrossEntropy<'a> {
    labels: &'a [usize],
    /// Each row's weight, with a mean of 1.
    weights: Vec<f64>,
}

impl<'a> CrossEntropy<'a> {
    pub fn new(labels: &'a [usize], weights: &[f64]) -> Self {
        let mean = weights.iter().sum::<f64>() / weights.len() as f64;
        Self { labels, weights: weights.iter().map(|weight| weight / mean).collect() }
    }

    /// What `rows` add to the mean loss of `count` rows. Their logits come class after class, and so does the gradient.
    pub fn of(&self, mut logits: Vec<f32>, rows: &[usize], count: usize) -> (f64, Vec<f32>) {
        let mut loss = 0.0;
        for (example, &row) in rows.iter().enumerate() {
            let own = || logits[example..].iter().step_by(rows.len()).map(|&logit| f64::from(logit));
            let top = own().fold(f64::MIN, f64::max);
            let log_total = top + own().map(|logit| (logit - top).exp()).sum::<f64>().ln();
            let weight = self.weights[row] / count as f64;
            loss += weight * (log_total - f64::from(logits[self.labels[row] * rows.len() + example]));
            for (class, logit) in logits[example..].iter_mut().step_by(rows.len()).enumerate() {
                // The floor keeps subnormal numbers, which are slow, out of the backward pass.
                let chance = (f64::from(*logit) - log_total).max(-25.0).exp();
                *logit = (weight * (chance - f64::from(class == self.labels[row]))) as f32;
            }
        }
        (loss, logits)
    }
}
