//! The alpha-power law, and variation fitted to 96 real Spartan-3E FPGAs (`rings-clean`).
//!
//! Spreads are shares of a ring's frequency; `checks/test_rings_simulator.py` compares them with that set.

use std::f64::consts::TAU;

use rand::Rng;

use crate::random::normal;

/// Supply less threshold, in volts: 1.2 V and 0.4 V.
const OVERDRIVE: f64 = 0.8;
/// The velocity-saturation index.
const ALPHA: f64 = 1.3;
pub(super) const NOMINAL_MHZ: f64 = 205.0;

pub(super) const CHIP_SPREAD: f64 = 0.067;
/// Routing gives each ring its own load, the same on every chip.
pub(super) const DESIGN_SPREAD: f64 = 0.0045;
const RING_SPREAD: f64 = 0.0049;
const ROW_SPREAD: f64 = 0.0008;
const COLUMN_SPREAD: f64 = 0.0006;
/// Smooth fields across the die: the range in ring spacings, and the spread.
const FIELDS: [(f64, f64); 5] = [(2.0, 0.0007), (4.0, 0.0011), (8.0, 0.0014), (16.0, 0.003), (32.0, 0.006)];
const WAVES_PER_FIELD: usize = 8;

pub(super) const NOISE: f64 = 0.000_145;
/// The correlation of a ring's noise from one reading to the next.
pub(super) const NOISE_MEMORY: f64 = 0.32;
/// Spreads of the logarithm of the noise, by chip and by ring.
pub(super) const NOISE_BY_CHIP: f64 = 0.085;
pub(super) const NOISE_BY_RING: f64 = 0.1;
pub(super) const DRIFT: f64 = 0.000_185;
const DRIFT_BY_CHIP: f64 = 0.43;
const SUPPLY_NOISE: f64 = 0.000_02;
const SUPPLY_NOISE_BY_CHIP: f64 = 0.25;

/// Frequency over the nominal one, after this many volts of overdrive are lost.
pub(super) fn speed(lost_volts: f64) -> f64 {
    (1.0 - lost_volts / OVERDRIVE).max(0.0).powf(ALPHA)
}

/// The loss of overdrive that slows a nominal ring by this share.
pub(super) fn volts_to_slow(share: f64) -> f64 {
    OVERDRIVE * (1.0 - (1.0 - share).powf(ALPHA.recip()))
}

/// The loss of overdrive for a small share, or for a spread.
pub(super) fn volts_for_small(share: f64) -> f64 {
    share * OVERDRIVE / ALPHA
}

/// One die's variation at each ring of a grid, row by row.
pub(super) fn within_die(rows: usize, columns: usize, rng: &mut impl Rng) -> Vec<f64> {
    let mut shares: Vec<f64> = (0..rows * columns).map(|_| RING_SPREAD * normal(rng)).collect();
    let by_row: Vec<f64> = (0..rows).map(|_| ROW_SPREAD * normal(rng)).collect();
    let by_column: Vec<f64> = (0..columns).map(|_| COLUMN_SPREAD * normal(rng)).collect();
    // Plane waves with normal wave numbers add up to a field with a Gaussian covariance.
    let mut wave = |&(range, spread): &(f64, f64)| {
        [
            spread * (2.0 / WAVES_PER_FIELD as f64).sqrt(),
            normal(rng) / range,
            normal(rng) / range,
            TAU * rng.random::<f64>(),
        ]
    };
    let waves: Vec<[f64; 4]> = FIELDS.iter().cycle().take(FIELDS.len() * WAVES_PER_FIELD).map(&mut wave).collect();
    for (ring, share) in shares.iter_mut().enumerate() {
        let row = ring / columns;
        let column = ring % columns;
        let smooth: f64 = waves
            .iter()
            .map(|[height, down, across, phase]| height * (down * row as f64 + across * column as f64 + phase).cos())
            .sum();
        *share += by_row[row] + by_column[column] + smooth;
    }
    shares
}

/// What all rings of a chip share over one run: a warm-up, a slow slide and supply noise.
/// `spread` is the usual standard deviation of the first two.
pub(super) fn common_movement(readings: usize, spread: f64, rng: &mut impl Rng) -> Vec<f64> {
    let warm_up = 2.0 * normal(rng);
    let slide = 1.0 + normal(rng);
    let curve = |reading: usize| {
        let time = reading as f64 / readings as f64;
        warm_up * (-time / 0.15).exp() + slide * time
    };
    let moments: laocoon_tables::stats::Moments = (0..readings).map(curve).collect();
    let size = spread * (DRIFT_BY_CHIP * normal(rng)).exp();
    let scale = if readings > 1 { size / moments.variance().sqrt() } else { 0.0 };
    let supply = SUPPLY_NOISE * (SUPPLY_NOISE_BY_CHIP * normal(rng)).exp();
    let offset = size * normal(rng);
    (0..readings).map(|reading| offset + scale * (curve(reading) - moments.mean()) + supply * normal(rng)).collect()
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn a_drop_slows_a_ring_as_the_power_law_says() {
        assert_relative_eq!(speed(0.1), (0.7_f64 / 0.8).powf(1.3), epsilon = 1e-12);
        assert_relative_eq!(speed(volts_to_slow(0.25)), 0.75, epsilon = 1e-12);
    }
}
