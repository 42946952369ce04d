//! What a screening of traces gives back.

use std::ops::Range;

use laocoon_traces::TraceInfo;
use serde::Serialize;

use crate::{Screening, TraceSignature};

/// Where a chip differs. Samples count from 0, and `end` is past the last; a frequency spans them all.
#[derive(Clone, Debug, Serialize)]
pub struct Window {
    #[serde(rename = "cue")]
    pub signature: TraceSignature,
    pub start: usize,
    pub end: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cycles_per_sample: Option<f64>,
    /// In the traces' unit; for `spread` and `tone`, a ratio of variances.
    pub size: f64,
    /// For `burst`, the traces, counting from 1.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub traces: Vec<usize>,
}

/// The step in the mean trace that would be found nine times in ten, at a typical place.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Sensitivity {
    pub samples: usize,
    pub size: f64,
}

/// One chip's curves, a value for each cell or bin. Pairs are the reference's, then the chip's.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// The chip's place in the screening.
    pub chip: usize,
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
    #[serde(skip)]
    pub info: TraceInfo,
    /// The samples in a cell of the evidence.
    #[serde(skip)]
    pub bin: usize,
    #[serde(skip)]
    pub evidence: Vec<Evidence>,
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

impl Window {
    pub(super) fn new(signature: TraceSignature, cells: Range<usize>, size: f64) -> Self {
        Self {
            signature,
            start: cells.start,
            end: cells.end,
            seconds: None,
            cycles_per_sample: None,
            size,
            traces: Vec::new(),
        }
    }

    pub(super) fn in_samples(self, info: &TraceInfo, bin: usize) -> Self {
        let start = self.start * bin;
        let end = self.end * bin;
        let seconds = info
            .sample_period_s
            .map(|period| [start, end].map(|sample| info.start_s.unwrap_or(0.0) + sample as f64 * period));
        Self {
            start,
            end,
            seconds,
            cycles_per_sample: self.cycles_per_sample.map(|cycles| cycles / bin as f64),
            ..self
        }
    }
}
