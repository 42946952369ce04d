//! Columns reduced to at most 256 values each.

use std::hint::select_unpredictable;

use itertools::Itertools;
use rayon::prelude::*;

use super::model::between;
use crate::features::Features;

pub const BINS: usize = 256;
/// Columns are kept in bands whose histograms fit the first-level cache together.
pub const BAND: usize = 8;
/// Quantiles come from this many rows, evenly spaced: 64 to a bin.
const SAMPLE_ROWS: usize = 64 * BINS;

pub struct Band {
    /// Each row's bin in each column.
    pub rows: Vec<[u8; BAND]>,
    /// For each column, the thresholds between its bins.
    pub thresholds: Vec<Vec<f64>>,
}

pub fn bands(features: &Features) -> Vec<Band> {
    let columns = (0..features.columns()).collect_vec();
    let band = |columns: &[usize]| {
        let thresholds = columns.iter().map(|&column| thresholds(features, column)).collect_vec();
        let mut padded = [[f64::MAX; BINS]; BAND];
        padded.iter_mut().zip(&thresholds).for_each(|(padded, real)| padded[..real.len()].copy_from_slice(real));
        let bin_row = |row: &[f64]| {
            let values: [f64; BAND] = std::array::from_fn(|lane| row[columns[0] + lane.min(columns.len() - 1)]);
            let mut bins = [0u8; BAND];
            // A binary search of every column at once.
            for step in [128u8, 64, 32, 16, 8, 4, 2, 1] {
                for lane in 0..BAND {
                    let bin = bins[lane];
                    let above = bins[lane] + step;
                    bins[lane] = select_unpredictable(values[lane] > padded[lane][usize::from(above - 1)], above, bin);
                }
            }
            bins
        };
        Band { rows: features.iter().map(bin_row).collect(), thresholds }
    };
    columns.par_chunks(BAND).map(band).collect()
}

/// Thresholds between all of a column's values if it has few, else between runs of about equal size.
fn thresholds(features: &Features, column: usize) -> Vec<f64> {
    let sorted = |stride: usize| {
        features.iter().step_by(stride).map(|row| row[column]).sorted_unstable_by(f64::total_cmp).collect_vec()
    };
    let distinct = |values: &[f64]| values.chunk_by(|a, b| a == b).count();
    let mut values = sorted(features.rows().div_ceil(SAMPLE_ROWS));
    // A column that is nearly constant may differ only in rows that the sample missed.
    if values.len() < features.rows() && distinct(&values) < BINS {
        values = sorted(1);
    }
    let mut runs_left = distinct(&values);
    let mut thresholds = Vec::new();
    let mut rows_left = values.len();
    let mut in_bin = 0;
    for (run, next) in values.chunk_by(|a, b| a == b).tuple_windows() {
        let bins_left = BINS - thresholds.len();
        in_bin += run.len();
        if bins_left > 1 && (runs_left <= bins_left || (in_bin + next.len() / 2) * bins_left >= rows_left) {
            thresholds.push(between(run[0], next[0]));
            rows_left -= in_bin;
            in_bin = 0;
        }
        runs_left -= 1;
    }
    thresholds
}
