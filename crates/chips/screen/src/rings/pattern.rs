//! The ring-by-ring pattern that a design gives every die, apart from each chip's own level.

use laocoon_tables::stats::{mean, median};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

/// Maps have a row for each chip and a column for each ring, and may have gaps (NaN).
pub(super) struct Pattern(pub Array1<f64>);

impl Pattern {
    pub fn flat(ring_count: usize) -> Self {
        Self(Array1::zeros(ring_count))
    }

    pub fn median(maps: ArrayView2<f64>) -> Self {
        Self::fit(maps, |ring| median(ring.iter().copied()))
    }

    pub fn mean(maps: ArrayView2<f64>) -> Self {
        Self::fit(maps, |ring| mean(ring.iter().copied()))
    }

    fn fit(maps: ArrayView2<f64>, centre: fn(ArrayView1<f64>) -> f64) -> Self {
        let mut pattern = Self::flat(maps.ncols());
        // A gap biases its chip's level until the pattern is known, so fit again.
        for _ in 0..if maps.sum().is_nan() { 4 } else { 1 } {
            pattern.0 = (&maps - &pattern.levels(maps).insert_axis(Axis(1))).map_axis(Axis(0), centre);
        }
        pattern
    }

    pub fn levels(&self, maps: ArrayView2<f64>) -> Array1<f64> {
        maps.map_axis(Axis(1), |chip| mean(chip.iter().zip(&self.0).map(|(value, usual)| value - usual)))
    }

    /// What is left of each map after the pattern and the chip's level.
    pub fn residuals(&self, maps: ArrayView2<f64>) -> Array2<f64> {
        &maps - &self.0 - &self.levels(maps).insert_axis(Axis(1))
    }
}

pub(super) fn root_mean_square(values: ArrayView1<f64>) -> f64 {
    mean(values.iter().map(|value| value * value)).sqrt()
}

/// Rows as one matrix.
pub(super) fn stack<'a>(rows: impl IntoIterator<Item = ArrayView1<'a, f64>>, ring_count: usize) -> Array2<f64> {
    let values: Vec<f64> = rows.into_iter().flatten().copied().collect();
    Array2::from_shape_vec((values.len() / ring_count, ring_count), values).expect("every row has each ring")
}
