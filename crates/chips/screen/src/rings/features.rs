//! The features of `golden-free-rings`: its sections 4.3, 4.4 and 6.1 to 6.3.

use itertools::Itertools;
use laocoon_tables::stats::mean;
use laocoon_tables::{Chip, Lot, Table, TextColumn};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use rayon::prelude::*;

use super::pattern::stack;
use crate::ScreenError;

pub const RING_FEATURES: [&str; 5] = ["deviation", "range", "delta", "percentage_change", "autocorrelation"];
const MOMENTS: [&str; 4] = ["mean", "deviation", "skewness", "kurtosis"];
/// The most values in a table of features: 2 GiB of them.
const MAX_VALUES: usize = 1 << 28;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FeatureSet {
    /// A row for each chip: four moments of each ring.
    #[default]
    Moments,
    /// The moments, and the correlation of every pair of rings.
    Correlations,
    /// A row for each ring of each chip: [`RING_FEATURES`].
    Rings,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Normalisation {
    #[default]
    None,
    /// Algorithm 1: each reading is divided by its mean over the rings, and multiplied by the chip's.
    Reading,
    /// Algorithm 3: all of a chip's values get mean 0 and deviation 1.
    Chip,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct FeaturePlan {
    pub set: FeatureSet,
    pub normalisation: Normalisation,
    /// Readings in the moving average; 0 or 1 for none.
    pub smoothing: usize,
}

impl FeaturePlan {
    pub fn names(&self, rings: &[String]) -> Vec<String> {
        let moments = rings.iter().cartesian_product(MOMENTS).map(|(ring, moment)| format!("{ring}_{moment}"));
        match self.set {
            FeatureSet::Rings => RING_FEATURES.map(str::to_owned).to_vec(),
            FeatureSet::Moments => moments.collect(),
            FeatureSet::Correlations => {
                moments.chain(rings.iter().tuple_combinations().map(|(a, b)| format!("{a}_with_{b}"))).collect()
            }
        }
    }

    /// The rows of every chip in turn. NaN marks what too few readings leave undefined.
    pub fn matrix(&self, chips: &[ArrayView2<f64>]) -> Result<Array2<f64>, ScreenError> {
        let rings = chips.first().map_or(0, |chip| chip.ncols());
        if self.set == FeatureSet::Correlations && chips.len() * rings * rings / 2 > MAX_VALUES {
            return Err(ScreenError::TooManyCorrelations { rings, chips: chips.len() });
        }
        let parts: Vec<Array2<f64>> = chips.par_iter().map(|&chip| self.of_chip(chip)).collect();
        Ok(stack(parts.iter().flat_map(|part| part.rows()), parts.first().map_or(1, Array2::ncols)))
    }

    /// Leaves out the features that no chip has enough readings for.
    pub fn table(&self, lot: &Lot) -> Result<Table, ScreenError> {
        let values = self.matrix(&lot.chips.iter().map(|chip| chip.readings.view()).collect_vec())?;
        let defined =
            values.columns().into_iter().positions(|column| column.iter().any(|value| !value.is_nan())).collect_vec();
        if defined.is_empty() {
            return Err(ScreenError::TooFewReadings);
        }
        let rows_each = values.nrows() / lot.chips.len();
        let mut texts = lot.owner_columns(|_: &Chip| rows_each);
        if self.set == FeatureSet::Rings {
            // A column named `ring` would be read back as a layout.
            texts.push(TextColumn::new("sensor", lot.rings.iter().cycle().take(values.nrows())));
        }
        let names = self.names(&lot.rings);
        Ok(Table::new(
            defined.iter().map(|&column| names[column].clone()).collect(),
            values.select(Axis(1), &defined),
            texts,
        ))
    }

    fn of_chip(&self, readings: ArrayView2<f64>) -> Array2<f64> {
        let mut series = moving_average(by_ring(readings), self.smoothing);
        match self.normalisation {
            Normalisation::None => {}
            Normalisation::Reading => {
                let by_reading = series.map_axis(Axis(0), |reading| mean(reading.iter().copied()));
                series *= &(mean(by_reading.iter().copied()) / by_reading);
            }
            Normalisation::Chip => {
                series -= mean(series.iter().copied());
                series /= mean(series.iter().map(|value| value * value)).sqrt().max(f64::MIN_POSITIVE);
            }
        }
        if self.set == FeatureSet::Rings {
            return series.rows().into_iter().map(ring_features).collect_vec().into();
        }
        let moments = series.rows().into_iter().map(moments).collect_vec();
        let mut row = moments.concat();
        if self.set == FeatureSet::Correlations {
            for (mut ring, [mean, deviation, ..]) in series.rows_mut().into_iter().zip(moments) {
                ring.mapv_inplace(|value| if deviation == 0.0 { 0.0 } else { (value - mean) / deviation });
            }
            let products = series.dot(&series.t()) / series.ncols() as f64;
            row.extend((0..series.nrows()).tuple_combinations().map(|(a, b)| products[[a, b]]));
        }
        Array1::from(row).insert_axis(Axis(0))
    }
}

/// A row for each ring. A missing reading takes its ring's mean.
fn by_ring(readings: ArrayView2<f64>) -> Array2<f64> {
    let mut series = readings.t().as_standard_layout().into_owned();
    for mut ring in series.rows_mut().into_iter().filter(|ring| ring.sum().is_nan()) {
        let usual = mean(ring.iter().copied());
        ring.mapv_inplace(|value| if value.is_nan() { usual } else { value });
    }
    series
}

/// Full windows only, and never so wide that fewer than half of the readings are left.
fn moving_average(series: Array2<f64>, window: usize) -> Array2<f64> {
    let window = window.min(series.ncols() / 2);
    if window < 2 {
        return series;
    }
    let length = series.ncols() - window + 1;
    (0..window)
        .fold(Array2::zeros((series.nrows(), length)), |sum, start| sum + series.slice(s![.., start..start + length]))
        / window as f64
}

/// Deviations from the mean, exactly zero for a constant, and the mean.
fn centred(ring: ArrayView1<f64>) -> (Array1<f64>, f64) {
    let shifted = &ring - ring[0];
    let offset = shifted.sum() / ring.len() as f64;
    (shifted - offset, ring[0] + offset)
}

/// Equations 8 to 11. A constant ring has no skewness or excess kurtosis.
fn moments(ring: ArrayView1<f64>) -> [f64; 4] {
    let (deviations, mean) = centred(ring);
    let count = ring.len() as f64;
    let squares = deviations.pow2();
    match squares.sum() / count {
        _ if ring.len() < 2 => [mean, f64::NAN, f64::NAN, f64::NAN],
        0.0 => [mean, 0.0, 0.0, 0.0],
        variance => [
            mean,
            variance.sqrt(),
            squares.dot(&deviations) / count / variance.powf(1.5),
            squares.dot(&squares) / count / variance.powi(2) - 3.0,
        ],
    }
}

/// Equations 2 to 6. The series of deltas becomes its largest fall, that of percentage changes its mean size.
fn ring_features(ring: ArrayView1<f64>) -> [f64; 5] {
    if ring.len() < 2 || ring[0].is_nan() {
        return [f64::NAN; 5];
    }
    let deviations = centred(ring).0;
    let squares = deviations.dot(&deviations);
    let (low, high) = ring.fold((ring[0], ring[0]), |(low, high), &value| (low.min(value), high.max(value)));
    let falls = &ring.slice(s![..-1]) - &ring.slice(s![1..]);
    let lagged = deviations.slice(s![1..]).dot(&deviations.slice(s![..-1]));
    let percentage =
        100.0 * mean((&falls / &ring.slice(s![..-1])).abs().into_iter().filter(|change| change.is_finite()));
    [
        (squares / ring.len() as f64).sqrt(),
        high - low,
        falls.fold(0.0, |most: f64, &fall| most.max(fall)),
        percentage,
        if squares > 0.0 { lagged / squares } else { 0.0 },
    ]
}
