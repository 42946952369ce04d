//! A map from the template's time to a trace's, and resampling along it.

use std::ops::Range;

use laocoon_core::vectorised;

use crate::traces::vectors::{overlap, total};

/// Interpolation reads this many samples on each side.
const TAPS: usize = 3;

/// From `start` up to the next leg, the trace runs `lag` samples late, and `slope` more with each sample.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leg {
    pub start: usize,
    pub lag: f64,
    pub slope: f64,
}

#[derive(Clone, Debug)]
pub(in crate::traces) struct Warp(pub(super) Vec<Leg>);

/// Places whose lag rounds to the same whole number of samples.
struct Run {
    places: Range<usize>,
    /// Those for which the trace has a sample.
    real: Range<usize>,
    whole: isize,
    leg: Leg,
}

impl Leg {
    fn lag_at(&self, place: usize) -> f64 {
        self.lag + self.slope * (place - self.start) as f64
    }
}

/// The value at `x` samples from the middle one, by Stirling's formula.
#[inline(always)]
fn interpolate(near: &[f32], x: f32) -> f32 {
    let middle = near[TAPS];
    let odd = [0.5 * (near[4] - near[2]), 0.5 * (near[5] - near[1]), 0.5 * (near[6] - near[0])];
    let even = [near[4] + near[2] - 2.0 * middle, near[5] + near[1] - 2.0 * middle, near[6] + near[0] - 2.0 * middle];
    let low = odd[0] + x * even[0] * 0.5;
    let medium = odd[1] - 2.0 * odd[0] + x * (even[1] - 4.0 * even[0]) * 0.25;
    let high = odd[2] - 4.0 * odd[1] + 5.0 * odd[0] + x * (even[2] - 6.0 * even[1] + 15.0 * even[0]) * (1.0 / 6.0);
    middle + x * (low + (x * x - 1.0) * (1.0 / 6.0) * (medium + (x * x - 4.0) * 0.05 * high))
}

/// The shape at a place between its samples; zero beyond its ends.
pub(super) fn value_at(shape: &[f32], place: f64) -> f32 {
    let nearest = place.round();
    if nearest < 0.0 || nearest >= shape.len() as f64 {
        return 0.0;
    }
    let near = (nearest as usize).checked_sub(TAPS).and_then(|first| shape.get(first..=first + 2 * TAPS));
    near.map_or(shape[nearest as usize], |near| interpolate(near, (place - nearest) as f32))
}

impl Warp {
    /// `lag` is that of the middle sample.
    pub fn straight(lag: f64, stretch: f64, samples: usize) -> Self {
        Self(vec![Leg { start: 0, lag: lag - stretch * (samples / 2) as f64, slope: stretch }])
    }

    fn runs(&self, within: &Range<usize>, samples: usize) -> Vec<Run> {
        let mut runs = Vec::new();
        for (number, &leg) in self.0.iter().enumerate() {
            let mut left = overlap(&(leg.start..self.0.get(number + 1).map_or(samples, |next| next.start)), within);
            while !left.is_empty() {
                let lag = leg.lag_at(left.start);
                let whole = lag.round();
                let room = (0.5 - (lag - whole) * leg.slope.signum()) / leg.slope.abs();
                let length = if leg.slope == 0.0 { left.len() } else { (room.ceil() as usize).clamp(1, left.len()) };
                let places = left.start..left.start + length;
                let whole = whole as isize;
                let recorded = 0_usize.saturating_add_signed(-whole)..samples.saturating_add_signed(-whole);
                runs.push(Run { real: overlap(&recorded, &places), places, whole, leg });
                left.start += length;
            }
        }
        runs
    }

    /// Lays a trace over the places of `shape` from `first` on, as many as `aligned` holds. Where the trace has no
    /// sample, the shape stands in at the trace's gain and offset. Returns the places from its first sample to its last.
    pub fn apply(&self, trace: &[f32], shape: &[f32], first: usize, aligned: &mut [f32]) -> Range<usize> {
        let within = first..first + aligned.len();
        let runs = self.runs(&within, trace.len());
        let local = |places: &Range<usize>| places.start - first..places.end - first;
        let real_runs = || runs.iter().filter(|run| !run.real.is_empty());
        for run in real_runs() {
            let from = run.real.start.saturating_add_signed(run.whole);
            aligned[local(&run.real)].copy_from_slice(&trace[from..][..run.real.len()]);
            let inner = overlap(&(from..from + run.real.len()), &(TAPS..trace.len() - TAPS));
            if !inner.is_empty() && (run.leg.slope != 0.0 || run.leg.lag != run.whole as f64) {
                let start = run.real.start + (inner.start - from);
                let fraction = (run.leg.lag_at(start) - run.whole as f64) as f32;
                let resampled = &mut aligned[start - first..][..inner.len()];
                resample(&trace[inner.start - TAPS..], fraction, run.leg.slope as f32, resampled);
            }
        }
        let start = real_runs().next().map_or(first, |run| run.real.start);
        let end = real_runs().next_back().map_or(first, |run| run.real.end);
        // A trace's outermost samples cannot be resampled.
        let lost = if self.0.iter().all(|leg| leg.slope == 0.0 && leg.lag.fract() == 0.0) { 0 } else { TAPS };
        let real = (start + lost).min(end)..end.saturating_sub(lost).max((start + lost).min(end));
        if runs.iter().all(|run| run.real == run.places) {
            return real;
        }
        let (gain, offset) =
            gain_and_offset(real_runs().map(|run| (&shape[run.real.clone()], &aligned[local(&run.real)])));
        for place in runs.iter().flat_map(|run| (run.places.start..run.real.start).chain(run.real.end..run.places.end))
        {
            aligned[place - first] = offset + gain * shape[place];
        }
        real
    }

    /// What the shape leaves of a trace, in the trace's own time; zero where the shape does not reach.
    pub fn residual(&self, trace: &[f32], shape: &[f32]) -> Vec<f32> {
        let mut aligned = vec![0.0; shape.len()];
        self.apply(trace, shape, 0, &mut aligned);
        let (gain, offset) = gain_and_offset(std::iter::once((shape, &aligned[..])));
        let mut residual = vec![0.0; trace.len()];
        for run in self.runs(&(0..shape.len()), trace.len()) {
            for place in run.real {
                residual[place.saturating_add_signed(run.whole)] = aligned[place] - offset - gain * shape[place];
            }
        }
        residual
    }
}

/// The values `fraction` after each of the trace's samples from its fourth on, and `slope` more with each.
fn resample(trace: &[f32], fraction: f32, slope: f32, resampled: &mut [f32]) {
    let trace = &trace[..resampled.len() + 2 * TAPS];
    vectorised!(for (step, sample) in resampled.iter_mut().enumerate() {
        *sample = interpolate(&trace[step..step + 2 * TAPS + 1], fraction + slope * step as i32 as f32);
    });
}

/// The straight line that best turns each part of a shape into the samples beside it.
pub(super) fn gain_and_offset<'a>(parts: impl Iterator<Item = (&'a [f32], &'a [f32])>) -> (f32, f32) {
    let mut count = 0.0;
    let mut sums = [0.0; 4];
    for (shape, seen) in parts {
        count += shape.len() as f64;
        let own = vectorised!([
            total(shape, shape, |shape, _| shape),
            total(seen, seen, |seen, _| seen),
            total(shape, shape, |shape, _| shape * shape),
            total(shape, seen, |shape, seen| shape * seen),
        ]);
        sums.iter_mut().zip(own).for_each(|(sum, own)| *sum += f64::from(own));
    }
    let [shape, seen, squares, products] = sums.map(|sum| sum / f64::max(count, 1.0));
    let variance = squares - shape * shape;
    let gain = if variance > 1e-6 * squares { (products - shape * seen) / variance } else { 0.0 };
    (gain as f32, (seen - gain * shape) as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trace_on_another_clock_comes_to_lie_on_the_shape() {
        let wave = |time: f64| ((0.7 * time).sin() + (0.13 * time).cos()) as f32;
        let shape: Vec<f32> = (0..400).map(|sample| wave(f64::from(sample))).collect();
        for stretch in [-0.02, 0.0, 0.001, 0.02] {
            let shape_time = |sample: i32| 200.0 + (f64::from(sample) - 205.3) / (1.0 + stretch);
            let trace: Vec<f32> = (0..400).map(|sample| 3.0 * wave(shape_time(sample))).collect();
            let mut aligned = vec![0.0; 400];
            let real = Warp::straight(5.3, stretch, 400).apply(&trace, &shape, 0, &mut aligned);
            let worst = real.clone().map(|place| (aligned[place] - 3.0 * shape[place]).abs()).fold(0.0, f32::max);
            // The nearest samples alone are out by 1.
            assert!(real.len() > 380 && worst < 0.003, "{stretch}: {worst}");
        }
    }
}
