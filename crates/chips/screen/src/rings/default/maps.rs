//! One signal of some chips, made ready for the tests.

use laocoon_tables::stats::median;
use ndarray::{Array1, Array2, Axis};

use super::filters::Bumps;
use super::patches::{CleanRows, Peaks, Search, SearchResult};
use crate::assumptions::UNEVEN_DRIFT;
use crate::population::Allowance;
use crate::rings::die::Die;
use crate::rings::pattern::{Pattern, root_mean_square, stack};
use crate::rings::signals::ChipSignals;
use crate::signature::Signal;

/// The least by which a timing figure differs between clean chips or rings.
pub(super) const MIN_TIMING_SPREAD: f64 = 0.02;

/// Every list has a value or a row for each of `chips`.
pub(super) struct SignalMaps<'a> {
    pub signal: Signal,
    pub die: &'a Die,
    /// How much temperature and supply may slow a chip between runs, in log frequency.
    pub drift: f64,
    /// Those that have the signal.
    pub chips: Vec<&'a ChipSignals>,
    pub clean_rows: CleanRows,
    /// The standard error of one ring's slowing.
    pub error: f64,
    /// The signal's mean over the die, and its standard error.
    pub levels: Array1<f64>,
    pub level_errors: Array1<f64>,
    /// The map less the clean pattern and its own level, and the root mean square of that.
    pub residuals: Array2<f64>,
    pub roughness: Array1<f64>,
    /// For each width of bump, every chip's highest.
    pub peaks: Vec<Peaks>,
    /// The same of the map turned over, for slowing only.
    pub troughs: Vec<Peaks>,
}

impl<'a> SignalMaps<'a> {
    pub fn new(
        signal: Signal,
        chips: Vec<&'a ChipSignals>,
        clean_rows: CleanRows,
        die: &'a Die,
        bumps: &[Bumps],
        drift: f64,
    ) -> Self {
        let maps = stack(chips.iter().map(|chip| chip.map(signal)), die.ring_count());
        let mut error = median(chips.iter().map(|chip| chip.error)).max(1e-9);
        let pattern = if clean_rows == CleanRows::Zero {
            error = error.hypot(UNEVEN_DRIFT * drift);
            Pattern::flat(maps.ncols())
        } else {
            Pattern::median(maps.view())
        };
        // A disturbed bench throws timing figures far out.
        let allowance = if signal == Signal::Slowing {
            Allowance { min_spread: error, max_degrees_of_freedom: f64::INFINITY }
        } else {
            Allowance { min_spread: MIN_TIMING_SPREAD, max_degrees_of_freedom: 12.0 }
        };
        let SearchResult { peaks, troughs, residuals } = if bumps.is_empty() {
            SearchResult { peaks: Vec::new(), troughs: Vec::new(), residuals: Array2::zeros(maps.dim()) }
        } else {
            Search { die, bumps, allowance, is_speed: signal == Signal::Slowing }.run(maps.view(), clean_rows)
        };
        let levels = pattern.levels(maps.view());
        let roughness = residuals.map_axis(Axis(1), root_mean_square);
        let level_errors = roughness.mapv(|spread| spread.max(allowance.min_spread) / (maps.ncols() as f64).sqrt());
        Self {
            signal,
            die,
            drift,
            chips,
            clean_rows,
            error,
            levels,
            level_errors,
            residuals,
            roughness,
            peaks,
            troughs,
        }
    }
}
