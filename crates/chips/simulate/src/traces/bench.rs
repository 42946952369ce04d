//! The settings of a simulation.

use serde::Serialize;

use super::Probe;
use crate::error::PlanError;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Inputs {
    /// The same in every trace.
    Fixed,
    /// New in every trace of every capture.
    Random,
}

/// The chips' variation and the measuring bench. A spread is a standard deviation.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Bench {
    pub samples: usize,
    pub clock_hz: f64,
    pub inputs: Inputs,
    /// White noise on each sample. The AES core's pulses are 10 to 25 mV high.
    pub noise_mv: f64,
    /// The trigger's spread from trace to trace, in clock cycles.
    pub jitter_cycles: f64,
    /// The probe's, as a multiple of the clock rate.
    pub bandwidth: f64,
    /// The spread of chips' overall current. Their clock trees and delays vary by 0.6 of this, single
    /// parts by 0.2 of it.
    pub process: f64,
    /// The spread of batches' gain and bandwidth. Their offset, trigger delay and logic delay vary in step
    /// with it, and gain and offset drift by as much again during a capture.
    pub batch_drift: f64,
    /// The share of traces in which a triggered Trojan is at work.
    pub activity: f64,
    /// An EM probe, in place of the supply's current.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probe: Option<Probe>,
    /// Whether each trace's plaintext and key are kept with it, where the design has them.
    pub plaintexts: bool,
}

impl Default for Bench {
    fn default() -> Self {
        Self {
            samples: 1000,
            clock_hz: 24e6,
            inputs: Inputs::Random,
            noise_mv: 1.0,
            jitter_cycles: 0.02,
            bandwidth: 3.0,
            process: 0.05,
            batch_drift: 0.03,
            activity: 1.0,
            probe: None,
            plaintexts: false,
        }
    }
}

impl Bench {
    pub(super) fn check(&self) -> Result<(), PlanError> {
        let ranges = [
            ("the number of samples", self.samples as f64, 16.0..=1e7),
            ("the clock rate", self.clock_hz, 1.0..=1e12),
            ("the noise", self.noise_mv, 0.0..=1e6),
            ("the jitter", self.jitter_cycles, 0.0..=2.0),
            ("the bandwidth", self.bandwidth, 0.1..=20.0),
            ("the process variation", self.process, 0.0..=0.25),
            ("the batch drift", self.batch_drift, 0.0..=0.25),
            ("the activity", self.activity, 0.0..=1.0),
        ];
        match ranges.into_iter().find(|(_, value, range)| !range.contains(value)) {
            Some((what, value, range)) => Err(PlanError::OutOfRange { what, value, range }),
            None => Ok(()),
        }
    }
}
