//! The shape that clean traces share, learned from a pilot sample of them.

use itertools::Itertools;
use laocoon_tables::ReadError;
use laocoon_tables::stats::median;
use laocoon_traces::{Capture, Fourier};
use serde::{Deserialize, Serialize};

use super::loader::Loader;
use super::timing::{Matcher, Timing, Warp, width};
use super::vectors::{add_scaled, centre, mean_of, product};

/// The pilot: its most captures, its fewest and most traces, and its most samples.
const PILOT_CAPTURES: usize = 32;
const PILOT_TRACES: [usize; 2] = [4, 256];
const PILOT_SAMPLES: usize = 1 << 24;
/// The most traces that show a capture's clock, and that show whether traces can be aligned one by one.
pub(super) const GUIDES: usize = 8;
const TRIAL_TRACES: usize = 64;
/// Traces are scattered if one usually lies this many times the shape's width from the next.
const SCATTERED_WIDTHS: f64 = 3.0;
/// A frequency belongs to the shape if its power is this many times its noise, and there is a shape if
/// those frequencies together pass the second figure.
const CLEAR_LINE: f64 = 12.0;
const CLEAR_SHAPE: f64 = 100.0;
/// The noise at a frequency is measured on at least this many values, from its neighbours if need be.
const NOISE_VALUES: usize = 64;
/// A longer shape is filtered in parts of this length.
const FILTERED_SAMPLES: usize = 1 << 17;
/// A capture has the shape if its energy along it is this many times what noise gives.
const CLEAR_MATCH: f64 = 16.0;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Alignment {
    /// The traces are flat.
    None,
    ByCapture,
    ByTrace,
    /// Each trace keeps a time of its own, which may jump.
    Elastic,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Template {
    /// What 1 in the shape stands for, in the traces' own unit.
    pub unit: f64,
    /// About zero; all zeros for flat traces.
    pub shape: Vec<f32>,
    pub alignment: Alignment,
    /// Whether the traces of a capture lie far apart in time.
    pub is_scattered: bool,
}

/// The traces of each of some captures.
type Pilot = Vec<Vec<Vec<f32>>>;

pub(super) fn slices(traces: &[Vec<f32>]) -> Vec<&[f32]> {
    traces.iter().map(Vec::as_slice).collect()
}

/// Every capture's first trace, then every capture's second.
fn in_turns(pilot: &Pilot) -> Vec<&[f32]> {
    let longest = pilot.iter().map(Vec::len).max().unwrap_or(0);
    (0..longest).flat_map(|turn| pilot.iter().filter_map(move |traces| traces.get(turn).map(Vec::as_slice))).collect()
}

impl Template {
    pub fn learn(captures: &[Capture], samples: usize) -> Result<Self, ReadError> {
        let budget = (PILOT_SAMPLES / samples).clamp(PILOT_TRACES[0], PILOT_TRACES[1]);
        let chosen = captures.iter().step_by(captures.len().div_ceil(PILOT_CAPTURES.min(budget))).collect_vec();
        let mut pilot = Pilot::new();
        let mut units = Vec::new();
        for capture in &chosen {
            let mut loader = Loader::new(&capture.traces);
            pilot.push(loader.first(budget / chosen.len())?);
            units.extend(loader.unit());
        }
        let rough = rough_shape(&in_turns(&pilot));
        let lags_scatter = rough.as_ref().is_some_and(|rough| lags_scatter(&pilot, rough));
        let alignment = align(&mut pilot, rough);
        let is_scattered = lags_scatter || alignment == Alignment::Elastic;
        let unit = if units.is_empty() { 1.0 } else { median(units) };
        Ok(match denoised_mean(&in_turns(&pilot)) {
            Some(shape) => Self { unit, shape, alignment, is_scattered },
            None => Self { unit, shape: vec![0.0; samples], alignment: Alignment::None, is_scattered: false },
        })
    }

    /// The gain of a capture's mean trace, if it has this shape. `energy` is that of one trace.
    pub fn gain(&self, mean: &[f32], energy: f64, traces: usize) -> Option<f64> {
        let own = f64::from(product(mean, mean));
        let noise = (energy - own).max(0.0);
        let shape = f64::from(product(&self.shape, &self.shape));
        let gain = f64::from(product(mean, &self.shape)) / shape;
        // Noise that is aligned trace by trace takes on some of the shape, however many traces there are.
        let averaged = if self.alignment == Alignment::ByCapture { traces as f64 } else { 1.0 };
        let by_chance = CLEAR_MATCH * noise / mean.len() as f64 / averaged;
        let has_shape = gain > 0.0 && gain * gain * shape > by_chance.max(0.3 * (own - noise / traces as f64));
        if has_shape { Some(gain) } else { None }
    }
}

fn lags_scatter(pilot: &Pilot, shape: &[f32]) -> bool {
    let mut matcher = Matcher::new(shape, 0.0);
    let steps = pilot.iter().flat_map(|traces| traces.windows(2)).take(2 * GUIDES);
    median(steps.map(|pair| matcher.lag(&pair[0]).abs_diff(matcher.lag(&pair[1])) as f64))
        > SCATTERED_WIDTHS * width(shape)
}

/// Aligns the pilot's traces with each other, and says how. There is a `rough` shape if single traces show it.
fn align(pilot: &mut Pilot, rough: Option<Vec<f32>>) -> Alignment {
    let traces = in_turns(pilot);
    let seed = rough.as_ref().map_or(traces[0], |rough| most_punctual(&traces, rough));
    if Timing::differs(seed, &traces) {
        let seed = seed.to_vec();
        return align_clocks(pilot, seed, Alignment::ByTrace);
    }
    let alignment = if rough.is_some() { Alignment::ByTrace } else { Alignment::ByCapture };
    if let Some(rough) = rough {
        let mut matcher = Matcher::new(&rough, 0.0);
        for trace in pilot.iter_mut().flatten() {
            *trace = shifted(trace, matcher.lag(trace), &rough);
        }
    // Noise aligned with itself would make a shape where there is none.
    } else if denoised_mean(&traces).is_some() {
        let means = pilot.iter().map(|traces| mean_of(traces)).collect_vec();
        let rough = aligned_mean(&slices(&means), mean_of(&means));
        let mut matcher = Matcher::new(&rough, 0.0);
        for (traces, mean) in pilot.iter_mut().zip(&means) {
            let lag = matcher.lag(mean);
            traces.iter_mut().for_each(|trace| *trace = shifted(trace, lag, &rough));
        }
    }
    // Clocks that differ by too little to show in single traces may show in the captures' means.
    let mut means = pilot.iter().take(GUIDES).map(|traces| mean_of(traces)).collect_vec();
    if Timing::differs(&means[0], &slices(&means[1..])) {
        return align_clocks(pilot, means.swap_remove(0), alignment);
    }
    alignment
}

/// Puts the pilot's traces on the clock of `seed`, and then once more on that of their mean.
fn align_clocks(pilot: &mut Pilot, seed: Vec<f32>, mut alignment: Alignment) -> Alignment {
    let needs_paths = |traces: &&Vec<Vec<f32>>| {
        let guides = slices(&traces[..traces.len().min(GUIDES)]);
        Timing::fit(&seed, &guides, false).needs_paths(&guides)
    };
    if alignment == Alignment::ByTrace && 3 * pilot.iter().filter(needs_paths).count() > pilot.len() {
        alignment = Alignment::Elastic;
    }
    let aligned = |traces: &[Vec<f32>], shape: &[f32]| {
        let mean = mean_of(traces);
        let by_capture = alignment == Alignment::ByCapture;
        let guides = if by_capture { vec![mean.as_slice()] } else { slices(&traces[..traces.len().min(GUIDES)]) };
        let mut timing = Timing::fit(shape, &guides, alignment == Alignment::Elastic);
        let warps = traces.iter().map(|trace| timing.warp(if by_capture { &mean } else { trace }));
        warps.zip(traces).map(|(warp, trace)| warped(trace, &warp, shape)).collect_vec()
    };
    let mut shape = vec![0.0; seed.len()];
    for trace in pilot.iter().flat_map(|traces| aligned(traces, &seed)) {
        add_scaled(&mut shape, 1.0, &trace);
    }
    centre(&mut shape);
    for traces in pilot {
        *traces = aligned(traces, &shape);
    }
    alignment
}

fn warped(trace: &[f32], warp: &Warp, shape: &[f32]) -> Vec<f32> {
    let mut aligned = vec![0.0; trace.len()];
    warp.apply(trace, shape, 0, &mut aligned);
    aligned
}

fn shifted(trace: &[f32], lag: isize, shape: &[f32]) -> Vec<f32> {
    warped(trace, &Warp::straight(lag as f64, 0.0, trace.len()), shape)
}

/// Of the first few traces, the one that is neither early nor late.
fn most_punctual<'a>(traces: &[&'a [f32]], shape: &[f32]) -> &'a [f32] {
    let mut matcher = Matcher::new(shape, 0.0);
    traces.iter().take(2 * GUIDES).min_by_key(|trace| matcher.lag(trace).abs()).expect("the pilot has traces")
}

/// The mean of traces that are aligned with `seed`, and then with their mean.
fn aligned_mean(traces: &[&[f32]], seed: Vec<f32>) -> Vec<f32> {
    (0..2).fold(seed, |shape, _| {
        let mut matcher = Matcher::new(&shape, 0.0);
        let lags = traces.iter().map(|trace| matcher.lag(trace)).collect_vec();
        // Centred on the usual lag, so that the mean does not take after one early or late trace.
        let usual = *lags.clone().select_nth_unstable(traces.len() / 2).1;
        let moved = shifted(&shape, -usual, &vec![0.0; shape.len()]);
        let mut mean = vec![0.0; shape.len()];
        for (trace, lag) in traces.iter().zip(lags) {
            add_scaled(&mut mean, 1.0 / traces.len() as f32, &shifted(trace, lag - usual, &moved));
        }
        centre(&mut mean);
        mean
    })
}

/// A shape made of half of the traces, if the others match it well enough to be aligned with it one by one.
fn rough_shape(traces: &[&[f32]]) -> Option<Vec<f32>> {
    let traces = &traces[..traces.len().min(TRIAL_TRACES)];
    let (makers, testers) = traces.split_at(traces.len() / 2);
    let with_correlation = |seed: Vec<f32>| {
        let shape = aligned_mean(makers, seed);
        let mut matcher = Matcher::new(&shape, 0.0);
        let blank = vec![0.0; shape.len()];
        let correlation = median(testers.iter().map(|trace| {
            let trace = shifted(trace, matcher.lag(trace), &blank);
            f64::from(product(&trace, &shape) / product(&trace, &trace).sqrt() / product(&shape, &shape).sqrt())
        }));
        (shape, correlation)
    };
    let first = makers.first()?;
    // The plain mean is the better seed in noise, and one trace where the lags are long.
    let mut best = with_correlation(mean_of(makers));
    if best.1 < 0.95 {
        best = std::cmp::max_by(best, with_correlation(first.to_vec()), |a, b| a.1.total_cmp(&b.1));
    }
    if best.1 > (8.0 / (first.len() as f64).sqrt()).clamp(0.3, 0.9) { Some(best.0) } else { None }
}

/// The traces' mean through a Wiener filter; `None` if it is all noise.
fn denoised_mean(traces: &[&[f32]]) -> Option<Vec<f32>> {
    let mut mean: Vec<f32> = mean_of(traces);
    let count = traces.len() as f64;
    let length = mean.len().min(FILTERED_SAMPLES);
    let clear_line = CLEAR_LINE.max(1.3 * (mean.len() as f64).ln());
    let neighbours = NOISE_VALUES.div_ceil(traces.len());
    let mut fourier = Fourier::single(length);
    let mut clear = 0.0;
    for (part, mean) in mean.chunks_mut(length).enumerate() {
        let mut noise = vec![0.0; length / 2 + 1];
        for trace in traces {
            let bins = fourier.forward(trace[part * length..].iter().zip(&*mean).map(|(value, mean)| value - mean));
            noise.iter_mut().zip(bins).for_each(|(noise, bin)| *noise += bin.norm_sqr());
        }
        for (bins, noise) in fourier.forward_at(0, mean)[1..].chunks_mut(neighbours).zip(noise[1..].chunks(neighbours))
        {
            let noise = f64::from(noise.iter().sum::<f32>()) / noise.len() as f64 / count / (count - 1.0).max(1.0);
            for bin in bins.iter_mut().filter(|bin| bin.norm_sqr() > 0.0) {
                let ratio = f64::from(bin.norm_sqr()) / noise;
                clear += if ratio > clear_line { ratio } else { 0.0 };
                *bin *= (1.0 - 2.0 / ratio).max(0.0) as f32;
            }
        }
        mean.copy_from_slice(&fourier.inverse()[..mean.len()]);
    }
    centre(&mut mean);
    if clear > CLEAR_SHAPE { Some(mean) } else { None }
}
