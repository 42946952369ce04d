//! Training a GAN, and drawing from it.

use std::hash::{Hash, Hasher};

use itertools::{Itertools, izip};
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_distr::StandardNormal;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::adversaries::{DEPTH, GanBatch, GanKind};
use super::design::GanDesign;
use crate::error::{Result, require, require_schedule};
use crate::kernels::{self, Activation};
use crate::layers::{Adam, AdamMoments, Layer};
use crate::rows::{InMemory, class_members};
use crate::training::{Draw, Fingerprint, Halt, History, Monitor, Progress, Round, Schedule, State, random, watch};
use crate::weights::Weights;

/// Steps between two looks at the generator's quality, and so between checkpoints.
const ROUND_STEPS: usize = 100;
/// The rows of each class, real and generated, that such a look compares.
const SCORED_ROWS: usize = 256;

/// A GAN's settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gan {
    pub kind: GanKind,
    /// A step updates the discriminator and then the generator, on one minibatch.
    pub steps: usize,
    pub batch_size: usize,
    pub learning_rate: f64,
    #[serde(default)]
    pub design: GanDesign,
}

/// The generators of a GAN's best round.
#[derive(Clone, Debug)]
pub struct Generator {
    kind: GanKind,
    activation: Activation,
    classes: usize,
    columns: usize,
    weights: Weights,
    history: History,
}

impl Gan {
    /// The paper's settings.
    pub fn new(kind: GanKind) -> Self {
        Self { kind, steps: 50_000, batch_size: 64, learning_rate: 5e-4, design: GanDesign::default() }
    }

    /// `real` should have columns of mean 0 and deviation 1.
    pub fn train(&self, real: InMemory, labels: &[usize], seed: u64, monitor: &dyn Monitor) -> Result<Generator> {
        // Work is shared out fastest from inside the pool.
        rayon::scope(|_| self.train_in_pool(real, labels, seed, monitor))
    }

    fn train_in_pool(&self, real: InMemory, labels: &[usize], seed: u64, monitor: &dyn Monitor) -> Result<Generator> {
        let Self { kind, steps, batch_size, learning_rate, design } = *self;
        require((1..=1024).contains(&design.width), "width", "a whole number from 1 to 1024")?;
        require((1..=10_000_000).contains(&steps), "steps", "a whole number from 1 to 10000000")?;
        require_schedule(batch_size, learning_rate)?;
        let trainer = Trainer { gan: self, real, members: class_members(&real, labels)? };
        let classes = trainer.members.len();
        let columns = real.columns;
        let pairs = if kind.is_conditional() { 1 } else { classes };
        let shapes = (0..pairs)
            .flat_map(|pair| kind.shapes(&format!("pair{pair}."), design.width, columns, classes))
            .collect_vec();

        let mut fingerprint = Fingerprint::default();
        (kind, batch_size, seed, labels).hash(&mut fingerprint);
        // Stored checkpoints of the usual design keep their fingerprint.
        if design != GanDesign::default() {
            design.hash(&mut fingerprint);
        }
        real.values.iter().for_each(|value| fingerprint.write_u64(value.to_bits()));

        let round = |state: &mut State, start: usize| -> Result<Round, Halt> {
            let reached = steps.min(start + ROUND_STEPS);
            let mut totals = [0.0; 2];
            for done in start + 1..=reached {
                let networks =
                    (state.layers.par_chunks_mut(2 * DEPTH), state.moments.par_chunks_mut(2 * DEPTH)).into_par_iter();
                let step = |(pair, (layers, moments))| {
                    trainer.step(pair, done, layers, moments, &mut random(seed, Draw::Minibatch, [done, pair]))
                };
                let losses = networks.enumerate().map(step).collect::<Vec<_>>();
                let [loss, discriminator_loss] =
                    [0, 1].map(|side| losses.iter().map(|pair| pair[side]).sum::<f64>() / pairs as f64);
                watch(monitor, Progress { done, total: steps, loss: discriminator_loss })?;
                totals = [totals[0] + loss, totals[1] + discriminator_loss];
            }
            let [loss, discriminator_loss] = totals.map(|total| total / (reached - start) as f64);
            Ok(Round {
                reached,
                loss,
                discriminator_loss: Some(discriminator_loss),
                score: Some(trainer.score(&state.layers, seed)),
            })
        };
        let schedule = Schedule {
            shapes: &shapes,
            fingerprint: fingerprint.finish(),
            seed,
            length: steps,
            unit: "steps",
            patience: 0,
            monitor,
        };
        let (weights, history) = schedule.run(round)?;
        Ok(Generator { kind, activation: design.activation, classes, columns, weights, history })
    }
}

struct Trainer<'a> {
    gan: &'a Gan,
    real: InMemory<'a>,
    members: Vec<Vec<usize>>,
}

impl Trainer<'_> {
    /// Makes update number `count` of one pair of networks. Returns the generator's loss and the discriminator's.
    fn step(
        &self,
        pair: usize,
        count: usize,
        layers: &mut [Layer],
        moments: &mut [AdamMoments],
        random: &mut impl Rng,
    ) -> [f64; 2] {
        let Gan { kind, batch_size, learning_rate, design, .. } = *self.gan;
        let classes = self.members.len();
        // Classes are drawn evenly, or a rare one, the reason for augmenting, would hardly be learnt.
        let labels = (0..batch_size)
            .map(|_| if kind.is_conditional() { random.random_range(0..classes) } else { pair })
            .collect_vec();
        let rows = labels
            .iter()
            .map(|&label| self.real.get(*self.members[label].choose(random).expect("a row in each class")))
            .collect_vec();
        let real =
            (0..self.real.columns).flat_map(|column| rows.iter().map(move |row| row[column] as f32)).collect_vec();
        let shares = (0..batch_size).map(|_| random.random()).collect_vec();

        let minibatch = GanBatch { kind, activation: design.activation, labels: &labels, classes };
        let adam = Adam { learning_rate, decays: [0.5, 0.9] };
        let (generator, discriminator) = layers.split_at_mut(DEPTH);
        let moments = moments.split_at_mut(DEPTH);
        let generated = minibatch.generate(generator, &noise(real.len(), random));
        let fake = kernels::to_values(generated.output());
        let (discriminator_loss, gradients) = minibatch.discriminator_gradients(discriminator, &real, &fake, &shares);
        design.optimiser.update(adam, count, &gradients, discriminator, moments.1);
        drop(gradients);
        let (loss, gradients) = minibatch.generator_gradients(&generated, &fake, discriminator);
        design.optimiser.update(adam, count, &gradients, generator, moments.0);
        [loss, discriminator_loss]
    }

    /// The mean over classes of the distance between real and generated rows. Neither loss measures that:
    /// each only says which network is ahead.
    fn score(&self, layers: &[Layer], seed: u64) -> f64 {
        let classes = self.members.len();
        let columns = self.real.columns;
        let distance = |(class, members): (usize, &Vec<usize>)| {
            let sampler =
                Sampler { kind: self.gan.kind, activation: self.gan.design.activation, layers, classes, columns };
            let fake = sampler.rows(class, SCORED_ROWS, seed, Draw::Scoring);
            let real = members
                .iter()
                .step_by(members.len().div_ceil(SCORED_ROWS))
                .flat_map(|&row| self.real.get(row))
                .copied();
            energy_distance(&real.collect_vec(), &fake.into_iter().map(f64::from).collect_vec(), columns)
        };
        let distances: Vec<f64> = self.members.par_iter().enumerate().map(distance).collect();
        distances.iter().sum::<f64>() / classes as f64
    }
}

fn noise(count: usize, random: &mut impl Rng) -> Vec<f32> {
    random.sample_iter(StandardNormal).take(count).collect()
}

struct Sampler<'a> {
    kind: GanKind,
    activation: Activation,
    layers: &'a [Layer],
    classes: usize,
    columns: usize,
}

impl Sampler<'_> {
    fn rows(&self, class: usize, count: usize, seed: u64, draw: Draw) -> Vec<f32> {
        // Fixed, so that a seed gives the same noise at any thread count.
        const BATCH: usize = 64;
        let Self { kind, activation, layers, classes, columns } = *self;
        let first = if kind.is_conditional() { 0 } else { class * 2 * DEPTH };
        let batch = |index: usize| {
            let labels = vec![class; BATCH.min(count - index * BATCH)];
            let noise = noise(labels.len() * columns, &mut random(seed, draw, [class, index]));
            let minibatch = GanBatch { kind, activation, labels: &labels, classes };
            kernels::to_values(&kernels::transpose(minibatch.generate(&layers[first..first + DEPTH], &noise).output()))
        };
        (0..count.div_ceil(BATCH)).into_par_iter().map(batch).collect::<Vec<_>>().concat()
    }
}

impl Generator {
    pub fn history(&self) -> &History {
        &self.history
    }

    /// `count` rows of one class, laid end to end.
    pub fn sample(&self, class: usize, count: usize, seed: u64) -> Result<Vec<f32>> {
        let Self { kind, activation, classes, columns, .. } = *self;
        require(class < classes, "class", "one that the generator has learnt")?;
        let sampler = Sampler { kind, activation, layers: &self.weights.to_layers(), classes, columns };
        Ok(rayon::scope(|_| sampler.rows(class, count, seed, Draw::Sampling)))
    }
}

/// Székely's energy distance between two sets of rows, each laid end to end.
pub fn energy_distance(a: &[f64], b: &[f64], columns: usize) -> f64 {
    let mean = |a: &[f64], b: &[f64]| {
        let distance = |(a, b): (&[f64], &[f64])| izip!(a, b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt();
        let total: f64 = a.chunks_exact(columns).cartesian_product(b.chunks_exact(columns)).map(distance).sum();
        total / (a.len() / columns * (b.len() / columns)) as f64
    };
    2.0 * mean(a, b) - mean(a, a) - mean(b, b)
}
