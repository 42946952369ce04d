//! A generator and its discriminator: their layers, losses and gradients.

use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use super::design::GanDesign;
use crate::kernels::{self, Activation, Combine, Matrix};
use crate::layers::{Layer, Stack};
use crate::weights::Shape;

/// The layers of a generator, and of a discriminator.
pub const DEPTH: usize = 4;
/// The weight of the gradient penalty, as in Gulrajani et al., "Improved Training of Wasserstein GANs".
const PENALTY: f32 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GanKind {
    Gan,
    Cgan,
    Wgan,
    Wcgan,
}

impl GanKind {
    pub const ALL: [Self; 4] = [Self::Gan, Self::Cgan, Self::Wgan, Self::Wcgan];

    pub fn name(self) -> &'static str {
        ["gan", "cgan", "wgan", "wcgan"][self as usize]
    }

    /// Whether one pair of networks is told the class. Otherwise each class has a pair of its own.
    pub fn is_conditional(self) -> bool {
        matches!(self, Self::Cgan | Self::Wcgan)
    }

    pub fn is_wasserstein(self) -> bool {
        matches!(self, Self::Wgan | Self::Wcgan)
    }

    /// The inputs that tell the class: one for each but the first.
    pub(crate) fn conditions(self, classes: usize) -> usize {
        if self.is_conditional() { classes - 1 } else { 0 }
    }

    /// The generator's layers, then the discriminator's. The noise has as many values as a row.
    pub(crate) fn shapes(self, prefix: &str, width: usize, columns: usize, classes: usize) -> Vec<Shape> {
        let inputs = columns + self.conditions(classes);
        let [small, middle, large] = [1, 2, 4].map(|factor| factor * width);
        let generator = Shape::dense(&format!("{prefix}generator"), &[inputs, small, middle, large, columns]);
        [generator, Shape::dense(&format!("{prefix}discriminator"), &[inputs, large, middle, small, 1])].concat()
    }

    /// The number of parameters in each layer of the generator, and of the discriminator, at the paper's width.
    pub fn parameters(self, columns: usize, classes: usize) -> [Vec<usize>; 2] {
        self.parameters_at(GanDesign::default().width, columns, classes)
    }

    pub fn parameters_at(self, width: usize, columns: usize, classes: usize) -> [Vec<usize>; 2] {
        let shapes = self.shapes("", width, columns, classes);
        [&shapes[..DEPTH], &shapes[DEPTH..]].map(|shapes| shapes.iter().map(Shape::parameters).collect())
    }
}

/// One minibatch of a GAN's training. Its tables lie column after column, as the networks take them.
pub struct GanBatch<'a> {
    pub kind: GanKind,
    pub activation: Activation,
    /// The class of each example.
    pub labels: &'a [usize],
    pub classes: usize,
}

impl GanBatch<'_> {
    /// The tables side by side, above the rows that tell each example's class.
    fn input(&self, tables: &[&[f32]]) -> Matrix {
        let size = self.labels.len();
        let columns = tables[0].len() / size;
        kernels::build(columns + self.kind.conditions(self.classes), tables.len() * size, |row, output| {
            for (output, table) in output.chunks_exact_mut(size).zip(tables) {
                match row.checked_sub(columns) {
                    None => output.copy_from_slice(&table[row * size..][..size]),
                    Some(condition) => izip!(output, self.labels)
                        .for_each(|(output, &label)| *output = f32::from(label == condition + 1)),
                }
            }
        })
    }

    pub fn generate<'a>(&'a self, generator: &'a [Layer], noise: &[f32]) -> Stack<'a> {
        Stack::forward_with(self.activation, generator, self.input(&[noise]))
    }

    fn discriminate<'a>(&self, discriminator: &'a [Layer], tables: &[&[f32]]) -> Stack<'a> {
        let activation = if self.kind.is_wasserstein() { Activation::Relu } else { self.activation };
        Stack::forward_with(activation, discriminator, self.input(tables))
    }

    /// The mean loss of outputs that should be high (`side` 1) or low (-1), and its gradient in their place.
    fn loss(&self, outputs: &mut [f32], side: f32) -> f64 {
        let share = 1.0 / outputs.len() as f32;
        let mut total = 0.0;
        for output in outputs {
            let wrong = -side * *output;
            // The floor keeps subnormal numbers, which are slow, out of the backward pass.
            let logistic = || (wrong.max(0.0) + (-wrong.abs()).exp().ln_1p(), 1.0 / (1.0 + (-wrong).min(25.0).exp()));
            let (loss, slope) = if self.kind.is_wasserstein() { (wrong, 1.0) } else { logistic() };
            total += f64::from(loss * share);
            *output = -side * slope * share;
        }
        total
    }

    /// The discriminator's loss and gradients. `shares` place the penalty's points between `fake` and `real`.
    pub fn discriminator_gradients(
        &self,
        discriminator: &[Layer],
        real: &[f32],
        fake: &[f32],
        shares: &[f32],
    ) -> (f64, Vec<Layer>) {
        let size = self.labels.len();
        let stack = self.discriminate(discriminator, &[real, fake]);
        let mut outputs = kernels::to_values(stack.output());
        let loss = self.loss(&mut outputs[..size], 1.0) + self.loss(&mut outputs[size..], -1.0);
        let gradients = stack.gradients(&stack.deltas(kernels::from_values(&outputs, 2 * size)));
        if !self.kind.is_wasserstein() {
            return (loss, gradients);
        }
        let between = izip!(real, fake, shares.iter().cycle())
            .map(|(real, fake, share)| fake + share * (real - fake))
            .collect_vec();
        let (penalty, extras) = self.penalty(discriminator, &between);
        let add = |([weights, bias], extra): (Layer, Matrix)| [kernels::combine(Combine::Add, weights, &extra), bias];
        (loss + penalty, gradients.into_iter().zip(extras).map(add).collect())
    }

    /// How far the critic's slope at `points` exceeds 1, and the gradients of that. Gentler slopes go free
    /// (Petzka et al., 2018): otherwise a slope cannot pass through 0, and on few columns stays pointing the wrong way.
    fn penalty(&self, critic: &[Layer], points: &[f32]) -> (f64, Vec<Matrix>) {
        let size = self.labels.len();
        let stack = self.discriminate(critic, &[points]);
        let deltas = stack.deltas(kernels::from_values(&vec![1.0; size], size));
        let mut slopes = kernels::to_values(&stack.input_delta(&deltas));
        // The class is given, not generated, so the slope along it does not count.
        slopes[points.len()..].fill(0.0);
        let mut penalty = 0.0;
        for example in 0..size {
            let norm = slopes[example..].iter().step_by(size).map(|slope| slope * slope).sum::<f32>().sqrt().max(1.0);
            penalty += f64::from(PENALTY * (norm - 1.0).powi(2) / size as f32);
            slopes[example..]
                .iter_mut()
                .step_by(size)
                .for_each(|slope| *slope *= 2.0 * PENALTY * (norm - 1.0) / (norm * size as f32));
        }
        (penalty, stack.slope_gradients(&deltas, kernels::from_values(&slopes, size)))
    }

    /// The loss and gradients of the generator that made the pass `generated`, whose output is `fake`.
    pub fn generator_gradients(&self, generated: &Stack, fake: &[f32], discriminator: &[Layer]) -> (f64, Vec<Layer>) {
        let size = self.labels.len();
        let stack = self.discriminate(discriminator, &[fake]);
        let mut outputs = kernels::to_values(stack.output());
        let loss = self.loss(&mut outputs, 1.0);
        let slopes = kernels::to_values(&stack.input_delta(&stack.deltas(kernels::from_values(&outputs, size))));
        (loss, generated.gradients(&generated.deltas(kernels::from_values(&slopes[..fake.len()], size))))
    }
}
