//! The places where captures are compared: windows of every width, and frequencies.

use std::ops::Range;

use itertools::Itertools;
use laocoon_traces::Fourier;

use crate::TraceSignature;

/// Each signature's share of the false alarms.
const MEAN_SHARE: f64 = 0.6;
const LINE_SHARE: f64 = 0.15;
const SPREAD_SHARE: f64 = 0.05;
const TONE_SHARE: f64 = 0.05;
pub(super) const BURST_SHARE: f64 = 0.15;
/// Variances need this many cells or bins before their logarithm is near normal.
const SPREAD_CELLS: usize = 8;
const TONE_BINS: usize = 4;

/// Features of one signature and one width.
pub(super) struct Family {
    pub signature: TraceSignature,
    pub features: Range<usize>,
    pub share: f64,
}

/// In order: window means, the two parts of each spectral line, window variances, bands of noise.
pub(super) struct Features {
    pub cells: usize,
    /// Each feature's cells, or its bins.
    pub spans: Vec<Range<usize>>,
    pub families: Vec<Family>,
    /// Where the window means, the lines and the window variances end.
    pub windows: usize,
    pub linear: usize,
    pub spreads: usize,
    fourier: Fourier,
}

/// Spans that overlap by half and reach both ends.
fn spans(all: Range<usize>, width: usize) -> impl Iterator<Item = Range<usize>> {
    let room = all.len().saturating_sub(width);
    let steps = room.div_ceil(width.div_ceil(2));
    (0..=steps)
        .map(move |step| all.start + step * room / steps.max(1))
        .map(move |start| start..all.end.min(start + width))
}

/// Appends the mean of `values` over each span.
fn push_means(values: &[f64], spans: &[Range<usize>], means: &mut Vec<f64>) {
    let mut sums = Vec::with_capacity(values.len() + 1);
    sums.push(0.0);
    sums.extend(values.iter().scan(0.0, |sum, value| {
        *sum += value;
        Some(*sum)
    }));
    means.extend(spans.iter().map(|span| (sums[span.end] - sums[span.start]) / span.len() as f64));
}

impl Features {
    pub fn new(cells: usize) -> Self {
        let mut all = Vec::new();
        let mut families = Vec::new();
        let mut add = |signature, share: f64, groups: Vec<Vec<Range<usize>>>| {
            // Harmonic shares: wide windows are few, and gain more from theirs than narrow ones lose.
            let total: f64 = (1..=groups.len()).map(|rank| 1.0 / rank as f64).sum();
            for (group, rank) in groups.into_iter().zip(1..) {
                families.push(Family {
                    signature,
                    features: all.len()..all.len() + group.len(),
                    share: share / total / f64::from(rank),
                });
                all.extend(group);
            }
            all.len()
        };
        let widths = || std::iter::successors(Some(cells / 2), |width| Some(width / 2).filter(|&width| width > 0));
        let windows_from =
            |least| widths().filter(|&width| width >= least).map(|width| spans(0..cells, width).collect()).collect();
        let windows = add(TraceSignature::Mean, MEAN_SHARE, windows_from(1));
        let linear = add(
            TraceSignature::Line,
            LINE_SHARE,
            vec![(1..cells.div_ceil(2)).flat_map(|bin| [bin..bin + 1, bin..bin + 1]).collect()],
        );
        let spreads = add(TraceSignature::Spread, SPREAD_SHARE, windows_from(SPREAD_CELLS));
        add(TraceSignature::Tone, TONE_SHARE, vec![spans(1..cells / 2 + 1, TONE_BINS).collect()]);
        Self { cells, spans: all, families, windows, linear, spreads, fourier: Fourier::new(cells) }
    }

    pub fn fourier(&self) -> Fourier {
        self.fourier.clone()
    }

    pub fn window_families(&self) -> impl DoubleEndedIterator<Item = &Family> {
        self.families.iter().filter(|family| family.signature == TraceSignature::Mean)
    }

    pub fn of_windows(&self, trace: &[f64]) -> Vec<f64> {
        let mut values = Vec::with_capacity(self.windows);
        push_means(trace, &self.spans[..self.windows], &mut values);
        values
    }

    /// The window means and the lines' amplitudes.
    pub fn of_mean(&self, trace: &[f64], fourier: &mut Fourier) -> Vec<f64> {
        let mut values = self.of_windows(trace);
        let bins = &fourier.forward(trace.iter().copied())[1..self.cells.div_ceil(2)];
        values.extend(bins.iter().flat_map(|bin| [bin.re, bin.im]).map(|part| 2.0 * part / self.cells as f64));
        values
    }

    /// The other features, from each cell's variance and each bin's power.
    pub fn of_noise(&self, squares: &[f64], power: &[f64]) -> Vec<f64> {
        let mut values = Vec::new();
        push_means(squares, &self.spans[self.linear..self.spreads], &mut values);
        push_means(power, &self.spans[self.spreads..], &mut values);
        values
    }

    /// For each feature, the square of how far it moves when the parts of a chip change by 100%, up to a factor
    /// that is measured or assumed. Where a trace is large, chips differ more.
    pub fn leverage(&self, shape: &[f64]) -> Vec<f64> {
        let energy = shape.iter().map(|value| value * value).sum::<f64>() / self.cells as f64;
        let local =
            shape.iter().map(|value| if energy > 0.0 { energy.midpoint(value * value) } else { 1.0 }).collect_vec();
        let mut leverage = self.of_windows(&local);
        let lines = self.of_mean(shape, &mut self.fourier()).split_off(self.windows);
        let power = lines.iter().tuples().flat_map(|(a, b)| [a * a + b * b; 2]).collect_vec();
        let nearby = (0..power.len())
            .map(|line| line.saturating_sub(power.len() / 16)..power.len().min(line + power.len() / 16 + 1));
        push_means(&power, &nearby.collect_vec(), &mut leverage);
        leverage[self.windows..]
            .iter_mut()
            .zip(power)
            .for_each(|(nearby, own)| *nearby = if energy > 0.0 { *nearby + own } else { 1.0 });
        leverage.resize(self.spans.len(), 1.0);
        leverage
    }
}
