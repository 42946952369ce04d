//! The places where captures are compared: windows of every width, and frequencies.

use std::ops::Range;

use itertools::Itertools;
use laocoon_core::vectorised;
use laocoon_traces::Fourier;

use super::vectors::{narrowed, widened};
use crate::TraceSignature;

/// Each signature's share of the false alarms.
const MEAN_SHARE: f64 = 0.6;
const LINE_SHARE: f64 = 0.15;
const SPREAD_SHARE: f64 = 0.05;
const TONE_SHARE: f64 = 0.05;
pub(super) const BURST_SHARE: f64 = 0.14;
pub(super) const LEVELS_SHARE: f64 = 0.01;
/// Wide windows are made of whole groups of this many cells. A variance needs as many before its logarithm is near normal.
const GROUP: usize = 8;
pub(super) const TONE_BINS: usize = 4;

/// Features of one signature and one width.
pub(super) struct Family {
    pub signature: TraceSignature,
    pub features: Range<usize>,
    pub share: f64,
}

/// In order: window means from the widest to single cells, the two parts of each spectral line, window variances,
/// bands of noise.
pub(super) struct Features {
    pub cells: usize,
    /// The view's share of the false alarms.
    pub share: f64,
    /// Whether the view is of whole traces.
    pub is_overview: bool,
    /// Each feature's cells, or its bins.
    pub spans: Vec<Range<usize>>,
    pub families: Vec<Family>,
    /// Where the windows wider than a group, all window means, the lines and the window variances end.
    pub wide: usize,
    pub windows: usize,
    pub linear: usize,
    pub spreads: usize,
    fourier: Fourier<f32>,
}

/// Works out features, in memory of its own.
pub(super) struct Meter<'a> {
    features: &'a Features,
    pub fourier: Fourier<f32>,
    /// The sums of each two, four and eight cells, and the running sum of the last.
    sums: [Vec<f32>; 3],
    running: Vec<f64>,
}

/// Spans that overlap by half and reach both ends.
fn spans(all: Range<usize>, width: usize) -> impl Iterator<Item = Range<usize>> {
    let room = all.len().saturating_sub(width);
    let steps = room.div_ceil(width.div_ceil(2));
    (0..=steps)
        .map(move |step| all.start + step * room / steps.max(1))
        .map(move |start| start..all.end.min(start + width))
}

/// The windows of each width, the widest first.
fn windows(cells: usize) -> Vec<Vec<Range<usize>>> {
    let groups = cells / GROUP;
    let widths =
        std::iter::successors(Some(groups / 2), |width| Some(width.div_ceil(2))).take_while(|&width| width > 1);
    let wide = widths.map(|width| spans(0..groups, width).map(|span| span.start * GROUP..span.end * GROUP).collect());
    let narrow = [GROUP, 4, 2, 1]
        .map(|width| (0..=cells - width).step_by(width.div_ceil(2)).map(|start| start..start + width).collect());
    wide.chain(narrow).collect()
}

impl Features {
    pub fn new(cells: usize, share: f64, is_overview: bool) -> Self {
        let mut all = Vec::new();
        let mut families = Vec::new();
        let mut add = |signature, share: f64, groups: &[Vec<Range<usize>>]| {
            // Harmonic shares: wide windows are few, and gain more from theirs than narrow ones lose.
            let total: f64 = (1..=groups.len()).map(|rank| 1.0 / rank as f64).sum();
            for (group, rank) in groups.iter().zip(1..) {
                let features = all.len()..all.len() + group.len();
                families.push(Family { signature, features, share: share / total / f64::from(rank) });
                all.extend_from_slice(group);
            }
            all.len()
        };
        let by_width = windows(cells);
        let lines = (1..cells.div_ceil(2)).flat_map(|bin| [bin..bin + 1, bin..bin + 1]).collect();
        let windows = add(TraceSignature::Mean, MEAN_SHARE, &by_width);
        let linear = add(TraceSignature::Line, LINE_SHARE, &[lines]);
        let spreads = add(TraceSignature::Spread, SPREAD_SHARE, &by_width[..by_width.len() - 3]);
        add(TraceSignature::Tone, TONE_SHARE, &[spans(1..cells / 2 + 1, TONE_BINS).collect()]);
        let wide = all.iter().take_while(|span| span.len() > GROUP).count();
        let fourier = Fourier::single(cells);
        Self { cells, share, is_overview, spans: all, families, wide, windows, linear, spreads, fourier }
    }

    pub fn meter(&self) -> Meter<'_> {
        Meter {
            features: self,
            fourier: self.fourier.clone(),
            sums: [2, 4, GROUP].map(|width| vec![0.0; self.cells / width]),
            running: vec![0.0; self.cells / GROUP + 1],
        }
    }

    pub fn window_families(&self) -> impl DoubleEndedIterator<Item = &Family> {
        self.families.iter().filter(|family| family.signature == TraceSignature::Mean)
    }

    pub fn single_cells(&self) -> Range<usize> {
        self.windows - self.cells..self.windows
    }

    pub fn of_windows(&self, cells: &[f64]) -> Vec<f64> {
        let mut values = vec![0.0; self.windows];
        self.meter().windows(&narrowed(cells), &mut values);
        widened(&values, 1.0)
    }

    /// The window means and the lines' amplitudes.
    pub fn of_mean(&self, cells: &[f64]) -> Vec<f64> {
        let mut values = vec![0.0; self.linear];
        self.meter().linear(&narrowed(cells), &mut values);
        widened(&values, 1.0)
    }

    /// For each feature, the square of how far it moves when the parts of a chip change by 100%, up to a factor
    /// that is measured or assumed. Where a trace is large, chips differ more.
    pub fn leverage(&self, shape: &[f32]) -> Vec<f64> {
        let shape = widened(shape, 1.0);
        let energy = shape.iter().map(|value| value * value).sum::<f64>() / self.cells as f64;
        if energy == 0.0 {
            return vec![1.0; self.spans.len()];
        }
        let mut leverage = self.of_windows(&shape.iter().map(|value| energy.midpoint(value * value)).collect_vec());
        let lines = self.of_mean(&shape).split_off(self.windows);
        let power = lines.iter().tuples().flat_map(|(a, b)| [a * a + b * b; 2]).collect_vec();
        let mut running = vec![0.0];
        power.iter().enumerate().for_each(|(line, power)| running.push(running[line] + power));
        for (line, own) in power.iter().enumerate() {
            let nearby = line.saturating_sub(power.len() / 16)..power.len().min(line + power.len() / 16 + 1);
            leverage.push(own + (running[nearby.end] - running[nearby.start]) / nearby.len() as f64);
        }
        leverage.resize(self.spans.len(), 1.0);
        leverage
    }
}

#[inline(always)]
fn add_pairs(values: &[f32], sums: &mut [f32]) {
    sums.iter_mut().zip(values.as_chunks().0).for_each(|(sum, [a, b])| *sum = a + b);
}

/// Fills the start of `means` with each two neighbouring sums over `width`, and returns the rest.
#[inline(always)]
fn join_neighbours<'a>(sums: &[f32], width: f32, means: &'a mut [f32]) -> &'a mut [f32] {
    let (own, rest) = means.split_at_mut((sums.len() - 1).min(means.len()));
    own.iter_mut().zip(sums.iter().zip(&sums[1..])).for_each(|(mean, (a, b))| *mean = (a + b) * width.recip());
    rest
}

impl Meter<'_> {
    /// As many of the window means as `means` holds.
    pub fn windows(&mut self, cells: &[f32], means: &mut [f32]) {
        let [twos, fours, eights] = &mut self.sums;
        let (wide, narrow) = means.split_at_mut(self.features.wide);
        vectorised!({
            add_pairs(cells, twos);
            add_pairs(twos, fours);
            add_pairs(fours, eights);
            let rest = join_neighbours(fours, 8.0, narrow);
            let rest = join_neighbours(twos, 4.0, rest);
            let rest = join_neighbours(cells, 2.0, rest);
            rest.copy_from_slice(&cells[..rest.len()]);
        });
        let mut total = 0.0;
        for (running, &sum) in self.running[1..].iter_mut().zip(&*eights) {
            total += f64::from(sum);
            *running = total;
        }
        for (mean, span) in wide.iter_mut().zip(&self.features.spans) {
            *mean = (self.running[span.end / GROUP] - self.running[span.start / GROUP]) as f32 / span.len() as f32;
        }
    }

    /// The window means and the lines' amplitudes.
    pub fn linear(&mut self, cells: &[f32], values: &mut [f32]) {
        let (windows, lines) = values.split_at_mut(self.features.windows);
        self.windows(cells, windows);
        let scale = 2.0 / cells.len() as f32;
        for (parts, bin) in lines.as_chunks_mut().0.iter_mut().zip(&self.fourier.forward_at(0, cells)[1..]) {
            *parts = [scale * bin.re, scale * bin.im];
        }
    }

    /// The other features, from each cell's variance and each bin's power.
    pub fn profile(&mut self, squares: &[f32], power: &[f32], values: &mut [f32]) {
        let (spreads, tones) = values.split_at_mut(self.features.spreads - self.features.linear);
        self.windows(squares, spreads);
        for (tone, band) in tones.iter_mut().zip(&self.features.spans[self.features.spreads..]) {
            *tone = power[band.start..][..TONE_BINS].iter().sum::<f32>() / TONE_BINS as f32;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_window_is_the_mean_of_its_span() {
        for cells in [16, 17, 31, 47, 240, 1001] {
            let features = Features::new(cells, 1.0, true);
            let trace = (0..cells).map(|cell| (cell * cell % 23) as f64).collect_vec();
            for (mean, span) in features.of_windows(&trace).iter().zip(&features.spans) {
                let plain = trace[span.clone()].iter().sum::<f64>() / span.len() as f64;
                assert!((mean - plain).abs() < 1e-5, "{span:?} of {cells}");
            }
        }
    }
}
