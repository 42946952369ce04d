//! What a ring test is, and what it gives back.

use ndarray::Array1;

use super::maps::SignalMaps;
use crate::rings::die::Die;
use crate::signature::{RingSignature, Signal, percent_slower};

pub(super) struct RingTest {
    /// Stable: results carry it.
    pub code: &'static str,
    /// It runs once on each.
    pub signals: &'static [Signal],
    pub run: fn(&SignalMaps) -> Outcome,
    pub describe: fn(&RingSignature) -> String,
}

/// A test on one signal, and for a local test at one width.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct TestId {
    pub code: &'static str,
    pub signal: Signal,
    pub width: Option<f64>,
}

/// One chip's result.
#[derive(Clone)]
pub(super) struct Score {
    /// NaN if the chip could not be tested.
    pub p_value: f64,
    /// How far the figure lies above a clean chip's.
    pub effect: f64,
    /// For a local test, the highest rings and their standard scores.
    pub rings: Vec<(usize, f64)>,
}

/// The effect that would flag nine chips in ten, given the p-value that it must reach.
pub(super) type DetectableEffect = Box<dyn Fn(f64) -> f64 + Send + Sync>;

/// One statistic, with a score for each chip.
pub(super) struct Statistic {
    pub width: Option<f64>,
    /// Its share of the false alarms, relative to die-wide slowing.
    pub weight: f64,
    pub scores: Vec<Score>,
    pub detectable: DetectableEffect,
}

#[derive(Default)]
pub(super) struct Outcome {
    pub statistics: Vec<Statistic>,
    /// For each chip, what to add to its map of residuals.
    pub map_offsets: Option<Array1<f64>>,
    /// Chips in a slow group too large to be called the odd ones out.
    pub slow_half: Vec<usize>,
}

impl From<Vec<Statistic>> for Outcome {
    fn from(statistics: Vec<Statistic>) -> Self {
        Self { statistics, ..Self::default() }
    }
}

/// The weight of local slowing. A few rings can only watch the supply; hundreds are there to find a place.
pub(super) fn local_weight(die: &Die) -> f64 {
    (die.ring_count() as f64 / 64.0).clamp(0.1, 8.0)
}

/// The weight of a signature that few Trojans have.
pub(super) fn minor_weight(die: &Die) -> f64 {
    0.01 * (1.0 + local_weight(die))
}

/// A change in a signal, in words.
pub(super) fn describe_change(signal: Signal, change: f64, place: &str) -> String {
    let direction = if change > 0.0 { "more" } else { "less" };
    match signal {
        Signal::Slowing => format!("{:.2}% slow {place}", percent_slower(change)),
        Signal::Jitter => format!("{:.2} times the jitter {place}", change.exp()),
        Signal::Autocorrelation => format!("successive readings are {direction} alike {place}"),
        Signal::NeighbourCorrelation => format!("neighbouring rings move together {direction} {place}"),
    }
}
