//! The few ways in which clean chips differ most, such as in the delay of their logic.

use faer::{Mat, Side};
use itertools::Itertools;
use laocoon_core::vectorised;

use super::vectors::{add_scaled, dot, mean_of};
use super::view::project_out;

/// The fewest captures that show a mode, the most that are used to find them, and the most modes.
const MIN_CAPTURES: usize = 6;
const MAX_CAPTURES: usize = 128;
const MAX_MODES: usize = 8;
/// A mode's variance is at least this many times that of the median direction.
const STANDS_OUT: f64 = 2.5;

pub(super) struct Modes {
    mean: Vec<f64>,
    axes: Vec<Vec<f64>>,
    variances: Vec<f64>,
}

impl Modes {
    pub fn new(residuals: &[&[f64]]) -> Self {
        let mut modes = Self { mean: mean_of(residuals), axes: Vec::new(), variances: Vec::new() };
        if residuals.len() < MIN_CAPTURES {
            return modes;
        }
        let rows = residuals
            .iter()
            .step_by(residuals.len().div_ceil(MAX_CAPTURES))
            .map(|row| modes.deviation(row))
            .collect_vec();
        let products =
            Mat::from_fn(rows.len(), rows.len(), |a, b| if a < b { 0.0 } else { vectorised!(dot(&rows[a], &rows[b])) });
        let Ok(eigen) = products.self_adjoint_eigen(Side::Lower) else { return modes };
        let variances = eigen.S();
        let weights = eigen.U();
        let least = (STANDS_OUT * variances[rows.len() / 2]).max(1e-12 * variances[rows.len() - 1]);
        for mode in
            (0..rows.len()).rev().take(MAX_MODES.min(rows.len() / 3)).take_while(|&mode| variances[mode] > least)
        {
            let mut axis = vec![0.0; modes.mean.len()];
            rows.iter()
                .enumerate()
                .for_each(|(row, values)| add_scaled(&mut axis, weights[(row, mode)] / variances[mode].sqrt(), values));
            modes.axes.push(axis);
            modes.variances.push(variances[mode] / rows.len() as f64);
        }
        modes
    }

    pub fn is_empty(&self) -> bool {
        self.axes.is_empty()
    }

    pub fn deviation(&self, residual: &[f64]) -> Vec<f64> {
        residual.iter().zip(&self.mean).map(|(value, mean)| value - mean).collect()
    }

    pub fn scores(&self, deviation: &[f64]) -> Vec<f64> {
        self.axes.iter().map(|axis| dot(axis, deviation)).collect()
    }

    /// The mean square of a deviation's scores along the modes: about 1 for a typical chip.
    pub fn distance(&self, deviation: &[f64]) -> f64 {
        let squares =
            self.axes.iter().zip(&self.variances).map(|(axis, variance)| dot(axis, deviation).powi(2) / variance);
        squares.sum::<f64>() / self.axes.len().max(1) as f64
    }

    /// What the modes leave of a deviation.
    pub fn unexplained(&self, deviation: &[f64]) -> Vec<f64> {
        let mut left = deviation.to_vec();
        project_out(&self.axes, &mut left);
        left
    }
}
