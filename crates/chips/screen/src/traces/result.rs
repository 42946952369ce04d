//! What a screening of traces gives back.

use std::ops::Range;

use laocoon_traces::TraceInfo;
use serde::Serialize;

use crate::Screening;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Cue {
    /// The mean trace differs in a window.
    Mean,
    /// The mean trace differs at one frequency.
    Line,
    /// The traces vary more in a window.
    Spread,
    /// The traces carry more noise near one frequency.
    Tone,
    /// A few traces stand out from the chip's others.
    Burst,
}

/// Where a chip differs. Samples count from 0, and `end` is past the last; a frequency spans them all.
#[derive(Clone, Debug, Serialize)]
pub struct Window {
    pub cue: Cue,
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

impl Cue {
    pub(super) fn about(self) -> &'static str {
        match self {
            Self::Mean => "its mean trace differs in a window of time",
            Self::Line => "its mean trace differs at one frequency",
            Self::Spread => "its traces vary more in a window of time",
            Self::Tone => "its traces carry a tone of their own",
            Self::Burst => "a few of its traces stand out from the rest",
        }
    }
}

impl Window {
    pub(super) fn new(cue: Cue, cells: Range<usize>, size: f64) -> Self {
        Self {
            cue,
            start: cells.start,
            end: cells.end,
            seconds: None,
            cycles_per_sample: None,
            size,
            traces: Vec::new(),
        }
    }

    pub(super) fn in_samples(self, info: &TraceInfo, bin: usize) -> Self {
        let (start, end) = (self.start * bin, self.end * bin);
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
