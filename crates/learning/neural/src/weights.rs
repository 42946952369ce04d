//! A network's weights as plain values, and as safetensors.

use std::collections::HashMap;

use rand::Rng;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::kernels::{self, Matrix};
use crate::layers::Layer;

/// Training holds about eight copies of each parameter, so this many take 4 GiB.
const MOST_PARAMETERS: usize = 1 << 27;
/// The entry of a safetensors header that holds everything but the weights, as JSON.
const DESCRIPTION: &str = "laocoon";

/// A layer's name and size. A convolution's `inputs` are its window: taps times channels.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub name: String,
    pub inputs: usize,
    pub outputs: usize,
    /// How many positions a convolution spans; 1 for a dense layer.
    pub taps: usize,
}

impl Shape {
    /// Dense layers from each width to the next, named `prefix1`, `prefix2` and so on.
    pub fn dense(prefix: &str, widths: &[usize]) -> Vec<Self> {
        let layer = |(pair, number): (&[usize], usize)| Self {
            name: format!("{prefix}{number}"),
            inputs: pair[0],
            outputs: pair[1],
            taps: 1,
        };
        widths.windows(2).zip(1..).map(layer).collect()
    }

    pub fn parameters(&self) -> usize {
        self.inputs.saturating_add(1).saturating_mul(self.outputs)
    }

    fn tensors(&self, prefix: &str) -> [(String, Vec<usize>); 2] {
        let window = if self.taps == 1 { vec![self.inputs] } else { vec![self.taps, self.inputs / self.taps] };
        [
            (format!("{prefix}{}.weight", self.name), [vec![self.outputs], window].concat()),
            (format!("{prefix}{}.bias", self.name), vec![self.outputs]),
        ]
    }
}

pub fn require_size(shapes: &[Shape]) -> Result<()> {
    let found = shapes.iter().map(Shape::parameters).fold(0, usize::saturating_add);
    if found > MOST_PARAMETERS { Err(Error::TooLarge { limit: MOST_PARAMETERS, found }) } else { Ok(()) }
}

/// Each layer's weights, output by output, and its biases.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights(pub Vec<[Vec<f32>; 2]>);

impl Weights {
    pub fn zeros(shapes: &[Shape]) -> Self {
        Self(shapes.iter().map(|shape| [vec![0.0; shape.inputs * shape.outputs], vec![0.0; shape.outputs]]).collect())
    }

    /// Glorot's uniform weights and zero biases, as in Keras, which both papers used.
    pub fn random(shapes: &[Shape], random: &mut impl Rng) -> Self {
        let mut weights = Self::zeros(shapes);
        for (shape, [values, _]) in shapes.iter().zip(&mut weights.0) {
            let limit = (6.0 / (shape.inputs + shape.outputs * shape.taps) as f32).sqrt();
            values.fill_with(|| limit * (2.0 * random.random::<f32>() - 1.0));
        }
        weights
    }

    pub fn to_layers(&self) -> Vec<Layer> {
        let layer = |[weights, bias]: &[Vec<f32>; 2]| {
            [kernels::from_values(weights, weights.len() / bias.len()), kernels::from_values(bias, bias.len())]
        };
        self.0.iter().map(layer).collect()
    }

    pub fn of_layers<'a>(layers: impl IntoIterator<Item = [&'a Matrix; 2]>) -> Self {
        Self(layers.into_iter().map(|layer| layer.map(kernels::to_values)).collect())
    }

    pub fn is_finite(&self) -> bool {
        self.0.as_flattened().iter().all(|values| values.iter().fold(true, |all, value| all & value.is_finite()))
    }

    /// Reads the tensors whose names start with `prefix`.
    pub fn read(bytes: &[u8], prefix: &str, shapes: &[Shape]) -> Result<Self> {
        let file = SafeTensors::deserialize(bytes).map_err(damaged)?;
        let tensor = |(name, size): (String, Vec<usize>)| {
            let view = file.tensor(&name).map_err(damaged)?;
            if view.dtype() != Dtype::F32 || view.shape() != size {
                return Err(damaged(format!("`{name}` is not single precision of shape {size:?}")));
            }
            Ok(view.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect())
        };
        let layer = |shape: &Shape| {
            let [weights, bias] = shape.tensors(prefix);
            Ok([tensor(weights)?, tensor(bias)?])
        };
        let weights = Self(shapes.iter().map(layer).collect::<Result<_>>()?);
        if weights.is_finite() { Ok(weights) } else { Err(damaged("a weight is not a finite number")) }
    }
}

pub fn to_bytes(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// A safetensors file of sets of weights, each under its prefix.
pub fn write(description: &impl Serialize, shapes: &[Shape], sets: &[(&str, &Weights)]) -> Vec<u8> {
    let named = sets.iter().flat_map(|&(prefix, weights)| {
        shapes.iter().flat_map(|shape| shape.tensors(prefix)).zip(weights.0.as_flattened())
    });
    let encoded: Vec<_> = named.map(|(tensor, values)| (tensor, to_bytes(values))).collect();
    let views = encoded.iter().map(|((name, size), bytes)| {
        (name, TensorView::new(Dtype::F32, size.clone(), bytes).expect("weights of their shape"))
    });
    let description = serde_json::to_string(description).expect("a description of plain values");
    safetensors::serialize(views, Some(HashMap::from([(DESCRIPTION.to_owned(), description)])))
        .expect("a header of moderate size")
}

/// The description that [`write`] stored.
pub fn read_description<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let (_, header) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
    let description = header.metadata().as_ref().and_then(|entries| entries.get(DESCRIPTION));
    serde_json::from_str(description.ok_or_else(|| damaged("laocoon did not write them"))?).map_err(damaged)
}

pub fn damaged(cause: impl ToString) -> Error {
    Error::Damaged(cause.to_string())
}
