//! What a screening of rings gives back.

use laocoon_tables::Floorplan;
use ndarray::Array1;
use serde::Serialize;

use crate::Screening;
use crate::signature::{Signal, percent_slower};

/// What the chips were compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    Golden,
    Baseline,
    /// Each other.
    Peers,
    /// What a trained model makes of clean chips.
    Model,
}

#[derive(Clone, Debug, Serialize)]
pub struct Location {
    pub ring: String,
    /// Its place among the lot's rings, from 0.
    pub index: usize,
    /// `[x, y]`, if the rings were placed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<[f64; 2]>,
    /// Higher is more suspect. For the default method, in standard deviations.
    pub score: f64,
    /// False where the evidence is die-wide, and the ranking is only a hint.
    pub local: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct RingScreening {
    #[serde(flatten)]
    pub screening: Screening<Location>,
    pub compared_with: Vec<Basis>,
    /// For a trained model, also the clean chips held out in its training.
    pub golden_chips: usize,
    pub smallest_visible: Option<Sensitivity>,
    #[serde(skip)]
    pub rings: Vec<String>,
    #[serde(skip)]
    pub floorplan: Option<Floorplan>,
    /// For each chip, if it is suspect; a value for each of `rings`.
    #[serde(skip)]
    pub maps: Vec<Option<DieMap>>,
    /// Of a difference that the whole lot shares.
    #[serde(skip)]
    pub lot_map: Option<DieMap>,
}

/// The smallest effects that would flag nine chips in ten. `None` where the data cannot show one.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Sensitivity {
    pub die_wide_slowing_percent: Option<f64>,
    pub one_ring_slowing_percent: Option<f64>,
    /// The depth of a Gaussian dip with a standard deviation of 1.5 ring spacings.
    pub patch_slowing_percent: Option<f64>,
    pub jitter_factor: Option<f64>,
}

/// A suspect chip's evidence, ring by ring.
#[derive(Clone, Debug)]
pub struct DieMap {
    /// What a high value means.
    pub meaning: &'static str,
    pub unit: &'static str,
    pub values: Vec<f64>,
}

impl DieMap {
    pub(super) fn of(signal: Signal, departures: &Array1<f64>) -> Self {
        let (meaning, unit, convert): (_, _, fn(f64) -> f64) = match signal {
            Signal::Slowing => ("slower", "%", percent_slower),
            Signal::Jitter => ("more jitter", " doublings", |change| change / std::f64::consts::LN_2),
            Signal::Autocorrelation => ("successive readings more alike", "", f64::tanh),
            Signal::NeighbourCorrelation => ("moves more with its neighbours", "", f64::tanh),
        };
        Self { meaning, unit, values: departures.iter().copied().map(convert).collect() }
    }
}
