//! The shape that clean traces share, and what a bench can do to it.

use std::ops::Range;

use itertools::Itertools;
use laocoon_tables::ReadError;
use laocoon_tables::stats::median;
use laocoon_traces::{Aligner, Capture, Fourier, TraceSource, for_each_trace};
use ndarray::aview1;

use crate::lanes::sum;
pub(super) use crate::lanes::{dot, vectorised};

/// Longer traces are averaged down to this many cells.
const MAX_CELLS: usize = 1 << 14;
const PILOT_CAPTURES: usize = 32;
const PILOT_TRACES: usize = 256;
/// A frequency belongs to the shape if its power is this many times its noise, and there is a shape if
/// those frequencies together pass the second figure.
const CLEAR_LINE: f64 = 12.0;
const CLEAR_SHAPE: f64 = 100.0;
/// A capture has the shape if its energy along it is this many times what noise gives.
const CLEAR_MATCH: f64 = 16.0;
/// Delayed copies of the shape span any small change of delay or bandwidth. Where traces cannot be aligned
/// one by one, their jitter blurs the mean further.
const DELAYS: [usize; 5] = [1, 2, 3, 5, 8];
const NEAR_DELAYS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(super) enum Alignment {
    /// The traces are flat.
    None,
    ByCapture,
    ByTrace,
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct Template {
    /// Samples in a cell.
    pub bin: usize,
    /// About zero; all zeros for flat traces.
    pub shape: Vec<f64>,
    pub alignment: Alignment,
    /// Orthonormal: a constant, the shape and its delayed copies.
    basis: Vec<Vec<f64>>,
    /// The cells at each end that the delayed copies cannot reach.
    pub margin: usize,
}

#[inline(always)]
pub(super) fn add_scaled(sum: &mut [f64], factor: f64, values: &[f64]) {
    for (sum, value) in sum.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

pub(super) fn centred(values: &[f64]) -> Vec<f64> {
    let level = aview1(values).sum() / values.len() as f64;
    values.iter().map(|value| value - level).collect()
}

pub(super) fn mean_of<R: AsRef<[f64]>>(rows: &[R]) -> Vec<f64> {
    let mut mean = vec![0.0; rows[0].as_ref().len()];
    rows.iter().for_each(|row| add_scaled(&mut mean, 1.0 / rows.len() as f64, row.as_ref()));
    mean
}

/// Takes out of `values` all that lies along an orthonormal basis.
pub(super) fn project_out(basis: &[Vec<f64>], values: &mut [f64]) {
    vectorised(
        #[inline(always)]
        || {
            for axis in basis {
                add_scaled(values, -dot(axis, values), axis);
            }
        },
    );
}

/// Hands over each trace of a capture, averaged into cells.
pub(super) fn for_each_binned(
    capture: &Capture,
    traces: Range<usize>,
    bin: usize,
    mut each: impl FnMut(&mut [f64]),
) -> Result<(), ReadError> {
    for_each_trace(&capture.traces, traces, |_, trace| {
        let cells = trace.len() / bin;
        if bin > 1 {
            (0..cells).for_each(|cell| trace[cell] = trace[cell * bin..][..bin].iter().sum::<f64>() / bin as f64);
        }
        each(&mut trace[..cells]);
    })
}

impl Template {
    pub fn learn(captures: &[&Capture], samples: usize) -> Result<Self, ReadError> {
        let bin = samples.div_ceil(MAX_CELLS);
        let chosen = captures.iter().step_by(captures.len().div_ceil(PILOT_CAPTURES)).collect_vec();
        let mut pilot = vec![Vec::new(); chosen.len()];
        for (capture, traces) in chosen.iter().zip(&mut pilot) {
            let count = capture.traces.info().traces.min(PILOT_TRACES / chosen.len());
            for_each_binned(capture, 0..count, bin, |trace| traces.push(centred(trace)))?;
        }
        let max_shift = samples / bin / 10;
        let alignment = if can_align(&pilot.concat(), max_shift) { Alignment::ByTrace } else { Alignment::ByCapture };
        if alignment == Alignment::ByTrace {
            pilot = pilot.into_iter().flatten().map(|trace| vec![trace]).collect();
        }
        let means = pilot.iter().map(|traces| mean_of(traces)).collect_vec();
        // Noise aligned with itself would make a shape where there is none.
        if alignment == Alignment::ByTrace || denoised_mean(&pilot.concat()).is_some() {
            let mut aligner = Aligner::new(&Aligner::template(&means, max_shift), max_shift);
            for (traces, mean) in pilot.iter_mut().zip(&means) {
                let lag = aligner.lag(mean);
                traces.iter_mut().for_each(|trace| _ = Aligner::shift(trace, lag));
            }
        }
        Ok(match denoised_mean(&pilot.concat()) {
            Some(shape) => Self::of(bin, shape, alignment),
            None => Self::of(bin, vec![0.0; samples / bin], Alignment::None),
        })
    }

    fn of(bin: usize, shape: Vec<f64>, alignment: Alignment) -> Self {
        let count = match alignment {
            Alignment::None => 0,
            Alignment::ByCapture => DELAYS.len(),
            Alignment::ByTrace => NEAR_DELAYS,
        };
        let delays = DELAYS[..count].iter().copied().filter(|delay| 16 * delay <= shape.len()).collect_vec();
        let delayed = |lag| {
            let mut copy = shape.clone();
            Aligner::shift(&mut copy, lag);
            copy
        };
        let lags = std::iter::once(0).chain(delays.iter().flat_map(|&delay| [delay as isize, -(delay as isize)]));
        let mut basis = Vec::new();
        for mut axis in std::iter::once(vec![1.0; shape.len()]).chain(lags.map(delayed)) {
            let before = dot(&axis, &axis);
            project_out(&basis, &mut axis);
            let left = dot(&axis, &axis);
            if left > 1e-10 * before {
                basis.push(axis.iter().map(|value| value / left.sqrt()).collect());
            }
        }
        Self { bin, margin: delays.last().copied().unwrap_or(0), shape, alignment, basis }
    }

    pub fn aligner(&self) -> Aligner {
        Aligner::new(&self.shape, self.shape.len() / 10)
    }

    /// Shifts a trace, and fills the gap with the shape at the trace's own gain and offset.
    pub fn shift(&self, trace: &mut [f64], lag: isize) {
        let real = Aligner::shift(trace, lag);
        if lag != 0 {
            let shape = &self.shape[real.clone()];
            let seen = &trace[real.clone()];
            let (gain, offset) = vectorised(
                #[inline(always)]
                || {
                    let level = sum(shape, shape, |shape, _| shape) / real.len() as f64;
                    let energy = sum(shape, shape, |shape, _| (shape - level) * (shape - level));
                    let gain = sum(shape, seen, |shape, seen| (shape - level) * seen) / energy.max(f64::MIN_POSITIVE);
                    (gain, sum(shape, seen, |shape, seen| seen - gain * shape) / real.len() as f64)
                },
            );
            (0..real.start)
                .chain(real.end..trace.len())
                .for_each(|cell| trace[cell] = offset + gain * self.shape[cell]);
        }
    }

    /// Leaves what no gain, offset, small delay or change of bandwidth explains.
    pub fn remove(&self, trace: &mut [f64]) {
        // First exactly, so that a constant trace leaves zeros.
        let first = trace[0];
        trace.iter_mut().for_each(|value| *value -= first);
        project_out(&self.basis, trace);
    }

    /// The gain of a capture's mean trace, if it has this shape. `noise` is the energy of one trace's.
    pub fn gain(&self, mean: &[f64], noise: f64, traces: usize) -> Option<f64> {
        if self.alignment == Alignment::None {
            return Some(1.0);
        }
        let mean = centred(mean);
        let energy = dot(&self.shape, &self.shape);
        let gain = dot(&mean, &self.shape) / energy;
        // Noise that is aligned trace by trace takes on some of the shape, however many traces there are.
        let averaged = if self.alignment == Alignment::ByTrace { 1.0 } else { traces as f64 };
        let by_chance = CLEAR_MATCH * noise / mean.len() as f64 / averaged;
        let has_shape =
            gain > 0.0 && gain * gain * energy > by_chance.max(0.3 * (dot(&mean, &mean) - noise / traces as f64));
        if has_shape { Some(gain) } else { None }
    }
}

/// Whether single traces match a template made of others well enough to be aligned with it.
fn can_align(traces: &[Vec<f64>], max_shift: usize) -> bool {
    let (makers, testers): (Vec<_>, Vec<_>) = traces.iter().take(128).cloned().tuples().unzip();
    if makers.is_empty() {
        return false;
    }
    let template = centred(&Aligner::template(&makers, max_shift));
    let mut aligner = Aligner::new(&template, max_shift);
    let correlation = median(testers.into_iter().map(|mut trace: Vec<f64>| {
        let lag = aligner.lag(&trace);
        Aligner::shift(&mut trace, lag);
        dot(&trace, &template) / dot(&trace, &trace).sqrt() / dot(&template, &template).sqrt()
    }));
    correlation > (8.0 / (template.len() as f64).sqrt()).clamp(0.3, 0.9)
}

/// The traces' mean through a Wiener filter; `None` if it is all noise.
fn denoised_mean(traces: &[Vec<f64>]) -> Option<Vec<f64>> {
    let mean = mean_of(traces);
    let count = traces.len() as f64;
    let mut fourier = Fourier::new(mean.len());
    let mut noise = vec![0.0; mean.len() / 2 + 1];
    for trace in traces {
        let bins = fourier.forward(trace.iter().zip(&mean).map(|(value, mean)| value - mean));
        noise.iter_mut().zip(bins).for_each(|(noise, bin)| *noise += bin.norm_sqr() / count / (count - 1.0).max(1.0));
    }
    let bins = fourier.forward(mean);
    let mut clear = 0.0;
    for (bin, noise) in bins.iter_mut().zip(noise).skip(1).filter(|(bin, _)| bin.norm_sqr() > 0.0) {
        let ratio = bin.norm_sqr() / noise;
        clear += if ratio > CLEAR_LINE { ratio } else { 0.0 };
        *bin *= (1.0 - 2.0 / ratio).max(0.0);
    }
    if clear > CLEAR_SHAPE { Some(centred(fourier.inverse())) } else { None }
}
