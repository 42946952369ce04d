//! What a screening of traces gives back.

use std::ops::Range;

use laocoon_traces::TraceInfo;
use serde::Serialize;

use crate::{Screening, TraceSignature};

/// Where a chip differs. Samples count from 0, and `end` is past the last.
#[derive(Clone, Debug, Serialize)]
pub struct Window {
    #[serde(rename = "cue")]
    pub signature: TraceSignature,
    /// Where several were screened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub channel: Option<String>,
    pub start: usize,
    pub end: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cycles_per_sample: Option<f64>,
    /// In the traces' unit; for `spread` and `tone` a ratio of variances, and for `gain` one of gains.
    pub size: f64,
    /// The traces' unit if it is known, or `ratio`.
    pub unit: Option<String>,
    /// For `tone`, that of a sine wave with the extra power, in the traces' unit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amplitude: Option<f64>,
    /// For `burst`, the traces, counting from 1.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub traces: Vec<usize>,
}

/// An effect that would have withheld `clear` nine times in ten, at a place or frequency taken at random.
#[derive(Clone, Debug, Serialize)]
pub struct Sensitivity {
    #[serde(rename = "cue")]
    pub signature: TraceSignature,
    /// Its length.
    pub samples: usize,
    /// As a [`Window`]'s, but for `tone` the amplitude.
    pub size: f64,
    pub unit: Option<String>,
    /// For `burst`, how many traces have it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub traces: Option<usize>,
}

/// One chip's curves, a value for each cell or bin. Pairs are the reference's, then the chip's.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// The chip's place in the screening.
    pub chip: usize,
    /// Where several were screened.
    pub channel: Option<String>,
    /// The first sample, and the samples in a cell. Long traces are shown whole or in the part that differs most.
    pub start: usize,
    pub bin: usize,
    pub means: [Vec<f64>; 2],
    pub powers: [Vec<f64>; 2],
    /// After gain, offset, delay and bandwidth are allowed for.
    pub difference: Vec<f64>,
    /// The difference over the spread of clean captures.
    pub t: Vec<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TraceScreening {
    #[serde(flatten)]
    pub screening: Screening<Window>,
    /// What the chips were compared with.
    pub setting: &'static str,
    pub traces: usize,
    pub reference_captures: usize,
    /// Alignment costs the samples outside these.
    pub compared_samples: [usize; 2],
    /// For the least sensitive of the clear chips.
    pub smallest_effects: Vec<Sensitivity>,
    /// How much faster than the reference's each chip's clock runs, in parts per million, where that was made up for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub clocks: Vec<ClockError>,
    /// The share of the variance between traces that plaintexts and keys explained, where they were used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explained_by_data: Option<f64>,
    /// Where several were screened.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub channels: Vec<String>,
    #[serde(skip)]
    pub info: TraceInfo,
    #[serde(skip)]
    pub evidence: Vec<Evidence>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ClockError {
    pub chip: String,
    pub ppm: f64,
}

impl Evidence {
    /// The reference's and the chip's power in each bin, in decibels. The first bin is the offset, and NaN.
    pub fn powers_db(&self) -> [Vec<f64>; 2] {
        let cells = self.difference.len() as f64;
        let decibels =
            |(bin, power): (usize, &f64)| if bin == 0 { f64::NAN } else { 10.0 * (power / cells / cells).log10() };
        self.powers.each_ref().map(|powers| powers.iter().enumerate().map(decibels).collect())
    }

    /// The difference's mean over windows of `width` cells that start `step` apart, each with its middle cell.
    pub fn smoothed_difference(&self, width: usize, step: usize) -> impl Iterator<Item = (usize, f64)> {
        let windows = self.difference.windows(width).enumerate().step_by(step);
        windows.map(move |(start, values)| (start + width / 2, values.iter().sum::<f64>() / width as f64))
    }
}

const RATIO: &str = "ratio";

impl Window {
    pub(super) fn new(signature: TraceSignature, samples: Range<usize>, size: f64) -> Self {
        Self {
            signature,
            channel: None,
            start: samples.start,
            end: samples.end,
            seconds: None,
            cycles_per_sample: None,
            size,
            unit: None,
            amplitude: None,
            traces: Vec::new(),
        }
    }

    /// Whether the two are the same finding: both in time or both in frequency, and at one place.
    pub(super) fn repeats(&self, other: &Self) -> bool {
        match (self.cycles_per_sample, other.cycles_per_sample) {
            (None, None) => other.start <= self.end && self.start <= other.end,
            (Some(_), Some(_)) => true,
            _ => false,
        }
    }

    pub(super) fn is_ratio(&self) -> bool {
        matches!(self.signature, TraceSignature::Spread | TraceSignature::Tone | TraceSignature::Gain)
    }

    pub(super) fn with_units(self, info: &TraceInfo) -> Self {
        let time =
            |period: f64| [self.start, self.end].map(|sample| info.start_s.unwrap_or(0.0) + sample as f64 * period);
        let unit = if self.is_ratio() { Some(RATIO.into()) } else { info.unit.clone() };
        Self { seconds: info.sample_period_s.map(time), unit, ..self }
    }
}

impl Sensitivity {
    pub(super) fn new(signature: TraceSignature, samples: usize, size: f64) -> Self {
        Self { signature, samples, size, unit: None, traces: None }
    }

    /// Adds it to some others, or widens the one of its kind.
    pub(super) fn widen(self, all: &mut Vec<Self>) {
        let is_same_kind = |other: &&mut Self| {
            other.signature == self.signature
                && (other.samples == self.samples || self.signature != TraceSignature::Mean)
        };
        match all.iter_mut().find(is_same_kind) {
            Some(known) => {
                known.size = known.size.max(self.size);
                known.traces = known.traces.max(self.traces);
            }
            None => all.push(self),
        }
    }

    pub(super) fn with_unit(self, info: &TraceInfo) -> Self {
        let is_ratio = matches!(self.signature, TraceSignature::Spread | TraceSignature::Gain);
        Self { unit: if is_ratio { Some(RATIO.into()) } else { info.unit.clone() }, ..self }
    }
}
