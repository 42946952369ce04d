//! What a method says of each chip, before the data checks have their say.

use ndarray::Array1;
use serde::Serialize;

use super::Setting;
use super::default::percent_slower;
use super::portrait::Signal;

/// Rings listed for each chip.
pub(super) const LOCATIONS: usize = 8;

pub(super) struct Finding {
    pub p_value: f64,
    pub flagged: bool,
    /// The strongest evidence, in words.
    pub seen: String,
    /// Rings and their scores, most suspect first.
    pub rings: Vec<(usize, f64)>,
    /// Whether the evidence points at those rings, or at the whole die.
    pub is_local: bool,
    pub map: Option<DieMap>,
    /// Why the chip cannot be cleared, even if it is not flagged.
    pub doubt: Option<String>,
}

impl Finding {
    pub fn untested() -> Self {
        Self {
            p_value: 1.0,
            flagged: false,
            seen: String::new(),
            rings: Vec::new(),
            is_local: false,
            map: None,
            doubt: None,
        }
    }
}

#[derive(Default)]
pub(super) struct Findings {
    /// One for each usable chip of the lot.
    pub chips: Vec<Finding>,
    pub settings: Vec<Setting>,
    pub golden_chips: usize,
    pub sensitivity: Option<Sensitivity>,
    pub warnings: Vec<String>,
    /// Whether chips are flagged by a rule that holds no false-alarm rate.
    pub uncalibrated: bool,
    /// The least that the method can give, where that is far from zero.
    pub smallest_p_value: f64,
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
            Signal::Memory => ("successive readings more alike", "", f64::tanh),
            Signal::Coupling => ("moves more with its neighbours", "", f64::tanh),
        };
        Self { meaning, unit, values: departures.iter().copied().map(convert).collect() }
    }
}
