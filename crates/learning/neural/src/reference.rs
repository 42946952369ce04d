//! Outputs, gradients and Adam's steps against PyTorch's, which `bench/neural_reference.py` stores in `reference.json`.

use std::collections::HashMap;

use itertools::{Itertools, izip};
use serde::Deserialize;

use crate::classify::architecture::{Pass, flattened};
use crate::classify::fit::CrossEntropy;
use crate::generate::adversaries::{DEPTH, GanBatch};
use crate::kernels;
use crate::layers::{Adam, Layer};
use crate::weights::{Shape, Weights};
use crate::{Activation, Architecture, GanDesign, GanKind};

const EXAMPLES: usize = 37;
const CLASSES: usize = 3;
const SAMPLES: usize = 301;
const FEATURES: usize = 11;
/// Single precision, summed over hundreds of terms and carried through five layers and back.
const TOLERANCE: f64 = 2e-5;

#[derive(Deserialize)]
struct Case {
    outputs: Vec<f64>,
    /// For each tensor, its gradient's length and then some projections of it.
    gradients: Vec<Vec<f64>>,
    losses: Vec<f64>,
}

impl Case {
    fn named(name: &str) -> Self {
        serde_json::from_str::<HashMap<String, Self>>(include_str!("reference.json")).unwrap().remove(name).unwrap()
    }

    fn check_gradients(&self, name: &str, gradients: &[Layer]) {
        for (index, (gradient, expected)) in gradients.as_flattened().iter().zip_eq(&self.gradients).enumerate() {
            let gradient = kernels::to_values(gradient);
            let dot = |other: &[f32]| izip!(&gradient, other).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum::<f64>();
            let directions = values(50, (expected.len() - 1) * gradient.len());
            let found = [dot(&gradient).sqrt()].into_iter().chain(directions.chunks(gradient.len()).map(dot));
            assert_close(&format!("{name}, gradient {index}"), found, expected);
        }
    }
}

fn assert_close<T: Into<f64>>(what: &str, found: impl IntoIterator<Item = T>, expected: &[f64]) {
    let scale = expected.iter().fold(0.01, |scale, value| value.abs().max(scale));
    for (found, expected) in found.into_iter().map(T::into).zip_eq(expected) {
        assert!((found - expected).abs() <= TOLERANCE * scale, "{what}: {found} for {expected}");
    }
}

fn values(tag: usize, count: usize) -> Vec<f32> {
    let value = |index| {
        let mixed = ((index + 1_000_003 * tag) as u32).wrapping_mul(2_654_435_761);
        let mixed = (mixed ^ (mixed >> 15)).wrapping_mul(668_265_263);
        ((mixed ^ (mixed >> 13)) >> 8) as f32 / (1 << 23) as f32 - 1.0
    };
    (0..count).map(value).collect()
}

fn filled(shapes: &[Shape]) -> Vec<Layer> {
    let scaled = |tag, count, factor: f32| values(tag, count).iter().map(|value| value * factor).collect();
    let layer = |(index, &Shape { inputs, outputs, .. }): (usize, &Shape)| {
        [scaled(2 * index, inputs * outputs, 2.25 / (inputs as f32).sqrt()), scaled(2 * index + 1, outputs, 0.25)]
    };
    Weights(shapes.iter().enumerate().map(layer).collect()).to_layers()
}

fn labels() -> Vec<usize> {
    (0..EXAMPLES).map(|example| example % CLASSES).collect()
}

#[test]
fn the_classifiers_agree_with_pytorch() {
    let weights = values(61, EXAMPLES).iter().map(|&weight| f64::from(weight) + 2.0).collect_vec();
    let mask =
        values(62, flattened(SAMPLES) * EXAMPLES).iter().map(|&draw| if draw > -0.4 { 1.5 } else { 0.0 }).collect_vec();
    for architecture in Architecture::ALL {
        let name = architecture.name();
        let shapes = architecture.shapes(SAMPLES, CLASSES, None).unwrap();
        let case = Case::named(name);
        let mut layers = filled(&shapes);
        let mut losses = Vec::new();
        let zeros = Weights::zeros(&shapes).to_layers().into_iter();
        let mut moments = zeros.map(|layer| layer.map(|zeros| [zeros.clone(), zeros])).collect_vec();
        for count in 1..=case.losses.len() {
            let dropout = architecture.is_convolutional().then(|| kernels::from_values(&mask, EXAMPLES));
            let pass = Pass::forward(
                architecture,
                &layers,
                kernels::from_values(&values(60, SAMPLES * EXAMPLES), EXAMPLES),
                dropout,
            );
            let logits = kernels::to_values(pass.logits());
            let (loss, delta) =
                CrossEntropy::new(&labels(), &weights).of(logits.clone(), &(0..EXAMPLES).collect_vec(), EXAMPLES);
            let gradients = pass.gradients(kernels::from_values(&delta, EXAMPLES));
            if count == 1 {
                assert_close(name, logits, &case.outputs);
                case.check_gradients(name, &gradients);
            }
            Adam { learning_rate: 1e-3, decays: [0.9, 0.999] }.update(count, &gradients, &mut layers, &mut moments);
            losses.push(loss);
        }
        assert_close(&format!("{name}, losses"), losses, &case.losses);
    }
}

#[test]
fn the_gans_agree_with_pytorch() {
    let [real, noise] = [60, 61].map(|tag| values(tag, FEATURES * EXAMPLES));
    let shares = values(62, EXAMPLES).iter().map(|share| share.abs()).collect_vec();
    for kind in GanKind::ALL {
        let case = Case::named(kind.name());
        let layers = filled(&kind.shapes("", GanDesign::default().width, FEATURES, CLASSES));
        let minibatch = GanBatch { kind, activation: Activation::Relu, labels: &labels(), classes: CLASSES };
        let (generator, discriminator) = layers.split_at(DEPTH);
        let generated = minibatch.generate(generator, &noise);
        let fake = kernels::to_values(generated.output());
        let (loss, mut gradients) = minibatch.generator_gradients(&generated, &fake, discriminator);
        let (discriminator_loss, rest) = minibatch.discriminator_gradients(discriminator, &real, &fake, &shares);
        gradients.extend(rest);
        assert_close(kind.name(), fake, &case.outputs);
        assert_close(kind.name(), [loss, discriminator_loss], &case.losses);
        case.check_gradients(kind.name(), &gradients);
    }
}
