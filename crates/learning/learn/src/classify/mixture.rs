//! Each class as a mixture of normal distributions, fitted by expectation-maximisation.

use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use crate::dataset::Dataset;
use crate::error::Result;
use crate::numeric::{add_scaled, dot, multiply, multiply_transposed, scatter, softmax, symmetric_eigen};
use crate::validate::members;

const ROUNDS: usize = 40;
/// A part needs this many rows for each column, and at this many more has half a covariance of its own.
const LEAST_ROWS: usize = 4;
const OWN_ROWS: f64 = 20.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Normal {
    /// The log of the prior times the density at the mean, up to a constant.
    log_peak: f64,
    /// Rows that take a point to independent standard normal numbers, and where they take the mean.
    whitening: Vec<f64>,
    mean: Vec<f64>,
}

impl Normal {
    fn new(weight: f64, mean: &[f64], covariance: &[f64]) -> Result<Self> {
        let (whitening, log_volume) = whitening(covariance, mean.len())?;
        let mean = whitening.chunks_exact(mean.len()).map(|axis| dot(axis, mean)).collect();
        Ok(Self { log_peak: weight.ln() - log_volume, whitening, mean })
    }

    pub fn log_density(&self, row: &[f64]) -> f64 {
        let squares = izip!(self.whitening.chunks_exact(row.len()), &self.mean)
            .map(|(axis, mean)| (dot(axis, row) - mean).powi(2));
        self.log_peak - 0.5 * squares.sum::<f64>()
    }

    pub fn has_width(&self, width: usize) -> bool {
        self.mean.len() == width && self.whitening.len() == width * width
    }
}

/// The whitening rows of a covariance, and the log of the product of its deviations.
fn whitening(covariance: &[f64], width: usize) -> Result<(Vec<f64>, f64)> {
    let (variances, mut axes) = symmetric_eigen(covariance, width)?;
    let deviations =
        variances.iter().map(|variance| variance.max(1e-10 * variances[0]).max(1e-200).sqrt()).collect_vec();
    izip!(axes.chunks_exact_mut(width), &deviations)
        .for_each(|(axis, deviation)| axis.iter_mut().for_each(|value| *value /= deviation));
    Ok((axes, deviations.iter().map(|deviation| deviation.ln()).sum()))
}

/// The sum of `weight(row) × d × dᵀ`, where `d` is a row less `centre`.
fn weighted_scatter(data: &Dataset, centre: &[f64], weight: impl Fn(usize) -> f64 + Sync) -> Vec<f64> {
    let deviations = |row: usize| {
        let root = weight(row).sqrt();
        izip!(data.features().row(row), centre).map(move |(value, centre)| root * (value - centre))
    };
    scatter(data.rows(), data.columns(), |rows| rows.flat_map(deviations).collect())
}

/// Up to `parts` distributions for each class but class 0, each with its class. The columns must be centred.
/// The parts share one covariance while they find their rows, and only then lean towards their own.
pub(super) fn fit_mixture(
    data: &Dataset,
    parts: usize,
    mut uniform: impl FnMut() -> f64,
) -> Result<Vec<(usize, Normal)>> {
    let rows = data.rows();
    let width = data.columns();
    let values = data.features().values();
    let count = |class: usize, rows: usize| if class == 0 { 1 } else { (rows / (LEAST_ROWS * width)).clamp(1, parts) };
    let owners = members(data.labels())
        .iter()
        .enumerate()
        .flat_map(|(class, rows)| vec![class; count(class, rows.len())])
        .collect_vec();
    let own = |row: usize| {
        owners.partition_point(|&class| class < data.labels()[row])
            ..owners.partition_point(|&class| class <= data.labels()[row])
    };
    let total = data.weights().iter().sum::<f64>();
    let moment = weighted_scatter(data, &vec![0.0; width], |row| data.weights()[row]);

    // Each part's log odds for each row; then each part's weight of each row.
    let mut scores = (0..rows * owners.len()).map(|_| 4.0 * uniform()).collect_vec();
    let mut shares = vec![0.0; owners.len() * rows];
    let mut means = vec![0.0; owners.len() * width];
    let mut weights = Vec::new();
    let mut pooled = Vec::new();
    for _ in 0..ROUNDS {
        for (row, scores) in scores.chunks_exact_mut(owners.len()).enumerate() {
            softmax(&mut scores[own(row)]);
            own(row).for_each(|part| shares[part * rows + row] = data.weights()[row] * scores[part]);
        }
        weights = shares.chunks_exact(rows).map(|shares| shares.iter().sum::<f64>()).collect_vec();
        multiply(&mut means, &shares, values, rows);
        pooled = moment.iter().map(|sum| sum / total).collect_vec();
        for (mean, weight) in izip!(means.chunks_exact_mut(width), &weights) {
            mean.iter_mut().for_each(|sum| *sum /= weight);
            izip!(pooled.chunks_exact_mut(width), &*mean)
                .for_each(|(line, value)| add_scaled(line, -value * weight / total, mean));
        }
        let (axes, _) = whitening(&pooled, width)?;
        let mut white = means.clone();
        let mut slopes = means.clone();
        multiply_transposed(&mut white, &means, &axes, width);
        multiply(&mut slopes, &white, &axes, width);
        multiply_transposed(&mut scores, values, &slopes, width);
        let offsets = izip!(white.chunks_exact(width), &weights)
            .map(|(mean, weight)| weight.ln() - 0.5 * dot(mean, mean))
            .collect_vec();
        scores.chunks_exact_mut(owners.len()).for_each(|scores| add_scaled(scores, 1.0, &offsets));
    }

    let part = |(&class, shares, mean, &weight): (&usize, &[f64], &[f64], &f64)| {
        let held = izip!(shares, data.weights()).map(|(share, weight)| share / weight).sum::<f64>();
        let lean = held / (held + OWN_ROWS * width as f64);
        let own = weighted_scatter(data, mean, |row| shares[row] / weight);
        let covariance = izip!(own, &pooled).map(|(own, pooled)| lean * own + (1.0 - lean) * pooled).collect_vec();
        Ok((class, Normal::new(weight / total, mean, &covariance)?))
    };
    izip!(&owners, shares.chunks_exact(rows), means.chunks_exact(width), &weights).map(part).collect()
}
