//! A step made ready for traces of a known length.

use std::f64::consts::PI;
use std::ops::Range;

use super::align::{Aligner, mean};
use super::fourier::Fourier;
use super::step::Step;
use crate::{SampleType, Scale, TraceInfo};

#[derive(Clone)]
pub(super) enum Stage {
    Crop(Range<usize>),
    Average(usize),
    /// A gain for each bin, and the share of samples kept afterwards.
    Filter {
        fourier: Fourier,
        gains: Vec<f64>,
        keep_every: usize,
    },
    Normalise,
    Spectrum(Fourier),
    Align(Aligner),
}

/// A fourth-order Butterworth filter run forwards and backwards, as SciPy's `filtfilt` gives.
fn low_pass_gain(frequency: f64, edge: f64) -> f64 {
    1.0 / (1.0 + ((PI * frequency).tan() / (PI * edge).tan()).powi(8))
}

impl Stage {
    /// Changes `info` to describe the stage's output.
    pub fn new(step: &Step, info: &mut TraceInfo) -> Result<Self, String> {
        let length = info.samples;
        info.sample_type = SampleType::Float64;
        info.scale = Scale::default();
        let filter = |low: Option<f64>, high: Option<f64>, keep_every| {
            // The trace is mirrored at its end, so that the transform sees no step there.
            let gain = |bin: usize| {
                let frequency = bin as f64 / (2 * length) as f64;
                low.map_or(1.0, |low| 1.0 - low_pass_gain(frequency, low))
                    * high.map_or(1.0, |high| low_pass_gain(frequency, high))
            };
            Self::Filter { fourier: Fourier::new(2 * length), gains: (0..=length).map(gain).collect(), keep_every }
        };
        Ok(match *step {
            Step::Crop { start, end } => {
                let end = end.unwrap_or(length);
                if start >= end || end > length {
                    return Err(format!("the traces have the samples 0:{length}"));
                }
                info.samples = end - start;
                info.start_s = info.sample_period_s.map(|period| info.start_s.unwrap_or(0.0) + start as f64 * period);
                Self::Crop(start..end)
            }
            Step::Average { traces } => Self::Average(traces.max(1)),
            Step::Decimate { factor } if factor == 0 || factor > length => {
                return Err(format!("the traces have {length} samples"));
            }
            Step::Decimate { factor } => {
                info.samples = length.div_ceil(factor);
                info.sample_period_s = info.sample_period_s.map(|period| period * factor as f64);
                let edge = if factor > 1 { Some(0.4 / factor as f64) } else { None };
                filter(None, edge, factor)
            }
            Step::Filter { low, high } => {
                let share = |edge: Option<f64>| edge.map(|edge| share_of_rate(edge, info.sample_period_s)).transpose();
                let low = share(low)?;
                let high = share(high)?;
                if low.zip(high).is_some_and(|(low, high)| low >= high) {
                    return Err("the band's lower edge must come first".into());
                }
                filter(low, high, 1)
            }
            Step::Normalise => {
                info.unit = None;
                Self::Normalise
            }
            Step::Spectrum => {
                info.samples = length / 2 + 1;
                info.sample_period_s = None;
                info.start_s = None;
                Self::Spectrum(Fourier::new(length))
            }
            Step::Align { ref reference, .. } if reference.len() != length => {
                return Err("its reference does not fit the traces".into());
            }
            Step::Align { max_shift, ref reference } => {
                Self::Align(Aligner::new(reference, max_shift.unwrap_or(length / 10)))
            }
        })
    }

    pub fn apply(&mut self, trace: &mut Vec<f64>) {
        let length = trace.len();
        match self {
            Self::Crop(kept) => {
                trace.truncate(kept.end);
                trace.drain(..kept.start);
            }
            Self::Average(_) => {}
            Self::Filter { fourier, gains, keep_every } => {
                let bins = fourier.forward(trace.iter().chain(trace.iter().rev()).copied());
                bins.iter_mut().zip(gains).for_each(|(bin, gain)| *bin *= *gain);
                trace.clear();
                trace.extend(fourier.inverse()[..length].iter().step_by(*keep_every));
            }
            Self::Normalise => {
                // About the first sample, so that a constant trace gives exact zeros.
                let first = trace[0];
                trace.iter_mut().for_each(|value| *value -= first);
                let level = mean(trace);
                let deviation = (trace.iter().map(|value| (value - level).powi(2)).sum::<f64>() / length as f64).sqrt();
                trace
                    .iter_mut()
                    .for_each(|value| *value = if deviation > 0.0 { (*value - level) / deviation } else { 0.0 });
            }
            Self::Spectrum(fourier) => {
                let bins = fourier.forward(trace.drain(..));
                trace.extend(bins.iter().map(|bin| bin.norm() / length as f64));
            }
            Self::Align(aligner) => {
                let lag = aligner.lag(trace);
                Aligner::shift(trace, lag);
            }
        }
    }
}

pub(super) fn share_of_rate(edge: f64, sample_period_s: Option<f64>) -> Result<f64, String> {
    match sample_period_s {
        _ if edge > 0.0 && edge < 0.5 => Ok(edge),
        Some(period) if edge > 0.0 && edge * period < 0.5 => Ok(edge * period),
        Some(period) => Err(format!("{edge} Hz is not below half the sample rate, {} Hz", 0.5 / period)),
        None => Err("the sample rate is unknown; give the edge as a share of it, below 0.5".into()),
    }
}
