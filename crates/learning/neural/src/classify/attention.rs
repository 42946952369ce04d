//! Where a trained network looks, as one weight for each column.

use itertools::izip;

use super::architecture::{Architecture, Pass};
use super::examples::Standardiser;
use crate::error::Result;
use crate::kernels;
use crate::layers::Layer;
use crate::rows::Rows;

/// Enough rows of a class for a steady mean.
const ROWS_PER_CLASS: usize = 256;
const BATCH: usize = 32;

/// A weight for each column, with 1 as an even share; `None` without attention. `classes` lists each class's rows.
///
/// An MLP has one attention for each column, and its mean is given. Each channel of a CNN attends to other places on
/// each trace, so their mean is flat. There the weight is how far the classes' attention differs, channel by channel.
pub(super) fn by_column(
    architecture: Architecture,
    layers: &[Layer],
    scaling: &Standardiser,
    rows: &dyn Rows,
    classes: &[Vec<usize>],
) -> Result<Option<Vec<f64>>> {
    let mut class_means = Vec::new();
    for members in classes {
        let spread: Vec<usize> = members.iter().copied().step_by(members.len().div_ceil(ROWS_PER_CLASS)).collect();
        let mut means = Vec::new();
        for batch in spread.chunks(BATCH) {
            let pass = Pass::forward(architecture, layers, scaling.batch(rows, batch)?, None);
            let Some(attention) = &pass.attention else { return Ok(None) };
            let weights = kernels::to_values(attention);
            means.resize(weights.len() / batch.len(), 0.0);
            for (mean, weights) in izip!(&mut means, weights.chunks_exact(batch.len())) {
                *mean += f64::from(weights.iter().sum::<f32>()) / spread.len() as f64;
            }
        }
        class_means.push(means);
    }
    let mean = |place: usize| class_means.iter().map(|means| means[place]).sum::<f64>() / class_means.len() as f64;
    let places = 0..class_means[0].len();
    if !architecture.is_convolutional() {
        return Ok(Some(places.map(mean).collect()));
    }
    let variation = |place: usize| {
        let mean = mean(place);
        class_means.iter().map(|means| (means[place] - mean).powi(2)).sum()
    };
    let variations: Vec<f64> = places.map(variation).collect();
    Ok(Some(super::architecture::shares_by_column(&variations, rows.columns())))
}
