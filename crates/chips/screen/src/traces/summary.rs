//! One pass over a capture, in memory that does not grow with its traces.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::{Itertools, izip};
use laocoon_core::Moments;
use laocoon_tables::stats::median;
use laocoon_tables::{Progress, ReadError};
use laocoon_traces::{Aligner, Capture, Fourier, TraceSource};
use rayon::prelude::*;

use super::bursts::{BurstFinder, Bursts};
use super::features::Features;
use super::template::{Alignment, Template, add_scaled, dot, for_each_binned, mean_of, vectorised};

/// The first traces are held in memory, to learn the capture's own mean and noise.
const HEAD_TRACES: usize = 128;
/// Noise is measured between blocks of consecutive traces, which allows for slow disturbances.
const BLOCKS: usize = 64;
const PERIODS: usize = 4;
/// The F ratio between a capture's periods that noise alone passes about one time in a hundred.
const DRIFT_RATIO: f64 = 4.5;

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct Summary {
    pub chip: String,
    pub batch: Option<String>,
    pub traces: usize,
    /// Whether the traces have the template's shape at all.
    pub matches: bool,
    /// The mean of the aligned traces, and their power in each bin, as they were recorded.
    pub mean: Vec<f64>,
    pub power: Vec<f64>,
    /// What the template leaves of the mean, at the template's gain.
    pub residual: Vec<f64>,
    pub gain: f64,
    /// The features of variance and of noise bands.
    pub profile: Vec<f64>,
    /// For every feature: the variance of its value, and its variance between the capture's periods.
    pub noise: Vec<f64>,
    pub drift: Vec<f64>,
    pub noise_freedom: f64,
    pub bursts: Bursts,
    /// The cells that nearly every trace had, before it was shifted.
    pub real: Range<usize>,
}

/// Sums over the traces of one block, and then over the blocks.
struct Pass<'a> {
    features: &'a Features,
    fourier: Fourier,
    centre: Vec<f64>,
    finder: BurstFinder<'a>,
    traces: usize,
    seen: usize,
    in_block: usize,
    /// The deviations from `centre`, their squares and their power: in this block, and in those before.
    block: [Vec<f64>; 3],
    total: [Vec<f64>; 3],
    periods: Vec<Vec<Moments>>,
}

impl Pass<'_> {
    fn blocks(&self) -> usize {
        self.traces.min(BLOCKS)
    }

    fn push(&mut self, residual: &mut [f64]) {
        let [sum, squares, power] = &mut self.block;
        vectorised(
            #[inline(always)]
            || {
                for (value, centre, sum, square) in izip!(&mut *residual, &self.centre, sum, squares) {
                    *value -= centre;
                    *sum += *value;
                    *square += *value * *value;
                }
                for (power, bin) in power.iter_mut().zip(self.fourier.forward(residual.iter().copied())) {
                    *power += bin.norm_sqr();
                }
            },
        );
        self.finder.push(self.seen, residual);
        let block = self.seen * self.blocks() / self.traces;
        self.seen += 1;
        self.in_block += 1;
        if self.seen * self.blocks() / self.traces > block {
            self.close(block);
        }
    }

    fn close(&mut self, block: usize) {
        let [sum, squares, power] = &self.block;
        let values =
            self.features.of_mean(sum, &mut self.fourier).into_iter().chain(self.features.of_noise(squares, power));
        let period = block * self.periods.len() / self.blocks();
        let share = 1.0 / self.in_block as f64;
        self.periods[period].iter_mut().zip(values).for_each(|(moments, value)| moments.push(value * share));
        for (total, block) in self.total.iter_mut().zip(&mut self.block) {
            add_scaled(total, 1.0 / self.traces as f64, block);
            block.fill(0.0);
        }
        self.in_block = 0;
    }

    /// A feature's variance in the mean of all blocks, and between periods if that is clear of the noise.
    fn variances(&self, feature: usize) -> (f64, f64) {
        let blocks = self.blocks() as f64;
        let periods = self.periods.len() as f64;
        let parts = || self.periods.iter().map(|period| (period[feature].count() as f64, &period[feature]));
        let mean = parts().map(|(count, part)| count * part.mean()).sum::<f64>() / blocks;
        let between: f64 = parts().map(|(count, part)| count * (part.mean() - mean).powi(2)).sum();
        let within: f64 =
            parts().filter(|(count, _)| *count > 1.0).map(|(count, part)| (count - 1.0) * part.variance()).sum();
        let between_square = between / (periods - 1.0);
        let within_square = within / (blocks - periods);
        let drifts = periods > 1.0 && between_square > DRIFT_RATIO * within_square;
        let drift = if drifts { (between_square - within_square) * periods / blocks } else { 0.0 };
        ((between + within) / (blocks - 1.0).max(1.0) / blocks, drift)
    }
}

/// Aligns traces and takes the template out of them, keeping their mean.
struct Cleaner<'a> {
    template: &'a Template,
    aligner: Aligner,
    common_lag: isize,
    lags: Moments,
    sum: Vec<f64>,
}

impl Cleaner<'_> {
    fn clean(&mut self, trace: &mut [f64]) {
        let lag = if self.template.alignment == Alignment::ByTrace { self.aligner.lag(trace) } else { self.common_lag };
        self.lags.push(lag as f64);
        self.template.shift(trace, lag);
        add_scaled(&mut self.sum, 1.0, trace);
        self.template.remove(trace);
    }

    fn real_cells(&self) -> Range<usize> {
        let reach = 2.5 * self.lags.variance().max(0.0).sqrt();
        let lost = |lag: f64| ((lag + reach).ceil().max(0.0) as usize).min(self.sum.len() / 10) + self.template.margin;
        lost(-self.lags.mean())..self.sum.len() - lost(self.lags.mean())
    }
}

impl Summary {
    pub fn read_all(
        captures: &[Capture],
        template: &Template,
        features: &Features,
        progress: Progress,
    ) -> Result<Vec<Self>, ReadError> {
        let total = captures.iter().map(|capture| capture.traces.info().traces).sum();
        let done = AtomicUsize::new(0);
        let advance = |traces| progress(done.fetch_add(traces, Ordering::Relaxed) + traces, total);
        let read = |capture| Self::read(capture, template, features, &advance);
        // Collected first, so that the error reported is the first capture's at any thread count.
        let summaries: Vec<_> = captures.par_iter().with_max_len(1).map(read).collect();
        summaries.into_iter().collect()
    }

    pub fn read(
        capture: &Capture,
        template: &Template,
        features: &Features,
        advance: &dyn Fn(usize),
    ) -> Result<Self, ReadError> {
        let traces = capture.traces.info().traces;
        let cells = features.cells;
        let mut head = Vec::new();
        for_each_binned(capture, 0..traces.min(HEAD_TRACES), template.bin, |trace| head.push(trace.to_vec()))?;
        let mut aligner = template.aligner();
        let common_lag = if template.alignment == Alignment::ByCapture { aligner.lag(&mean_of(&head)) } else { 0 };
        let mut cleaner = Cleaner { template, aligner, common_lag, lags: Moments::default(), sum: vec![0.0; cells] };
        head.iter_mut().for_each(|trace| cleaner.clean(trace));
        let centre = mean_of(&head);
        let zeros = [cells, cells, cells / 2 + 1].map(|length| vec![0.0; length]);
        let mut pass = Pass {
            finder: BurstFinder::new(features, &head, &centre),
            periods: vec![
                vec![Moments::default(); features.spans.len()];
                if traces < 4 * PERIODS { 1 } else { PERIODS }
            ],
            fourier: features.fourier(),
            block: zeros.clone(),
            total: zeros,
            seen: 0,
            in_block: 0,
            features,
            centre,
            traces,
        };
        head.into_iter().for_each(|mut residual| pass.push(&mut residual));
        advance(pass.seen);
        for_each_binned(capture, pass.seen..traces, template.bin, |trace| {
            cleaner.clean(trace);
            pass.push(trace);
            advance(1);
        })?;
        Ok(Self::of(capture, pass, &cleaner))
    }

    fn of(capture: &Capture, mut pass: Pass, cleaner: &Cleaner) -> Self {
        let features = pass.features;
        let traces = pass.traces;
        let (mut noise, mut drift): (Vec<f64>, Vec<f64>) =
            (0..features.spans.len()).map(|feature| pass.variances(feature)).unzip();
        let noise_freedom = pass.blocks() as f64 - 1.0;
        let [deviation, squares, mut power] = pass.total;
        let mean = cleaner.sum.iter().map(|sum| sum / traces as f64).collect_vec();
        let found_gain = cleaner.template.gain(&mean, squares.iter().sum(), traces);
        let gain = found_gain.unwrap_or(1.0);
        [&mut noise, &mut drift]
            .into_iter()
            .flat_map(|all| &mut all[..features.linear])
            .for_each(|variance| *variance /= gain * gain);
        let profile = features.of_noise(&squares, &power);
        power
            .iter_mut()
            .zip(pass.fourier.forward(mean.iter().copied()))
            .for_each(|(power, bin)| *power += bin.norm_sqr());
        Self {
            chip: capture.chip.clone(),
            batch: capture.batch.clone(),
            // A flat line is a dead channel, which matches anything flat and shows nothing.
            matches: found_gain.is_some() && !(mean.iter().all_equal() && squares.iter().all(|&square| square == 0.0)),
            residual: deviation
                .iter()
                .zip(&pass.centre)
                .map(|(deviation, centre)| (deviation + centre) / gain)
                .collect(),
            bursts: pass.finder.finish(),
            real: cleaner.real_cells(),
            gain,
            traces,
            mean,
            power,
            profile,
            noise,
            drift,
            noise_freedom,
        }
    }

    /// How this capture differs from an earlier one of the same chip.
    pub fn change_since(&self, earlier: &Self) -> Self {
        let mut change = Self {
            bursts: Bursts::default(),
            noise_freedom: self.noise_freedom.min(earlier.noise_freedom),
            ..self.clone()
        };
        add_scaled(&mut change.residual, -1.0, &earlier.residual);
        add_scaled(&mut change.profile, -1.0, &earlier.profile);
        add_scaled(&mut change.noise, 1.0, &earlier.noise);
        change
    }

    /// Turns some features of the profile into logarithms of their ratio to the usual profile. That is first
    /// stretched and raised to fit, as another noise level would.
    fn normalise(&mut self, features: Range<usize>, first: usize, usual: &[f64]) {
        let own = &mut self.profile[features.start - first..features.end - first];
        let inverse = usual.iter().map(|usual| 1.0 / usual).collect_vec();
        let ratios = own.iter().zip(usual).map(|(own, usual)| own / usual).collect_vec();
        let spread = super::template::centred(&inverse);
        let raised = dot(&ratios, &spread) / dot(&spread, &spread).max(f64::MIN_POSITIVE);
        let stretched = (ratios.iter().sum::<f64>() - raised * inverse.iter().sum::<f64>()) / usual.len() as f64;
        let floor = 0.1 * median(own.iter().copied());
        for (own, usual, noise, drift) in
            izip!(own, usual, &mut self.noise[features.clone()], &mut self.drift[features])
        {
            let value = own.max(floor);
            let fitted = (raised + stretched * usual).max(floor);
            (*own, *noise, *drift) = if floor > 0.0 {
                ((value / fitted).ln(), *noise / value / value, *drift / value / value)
            } else {
                (0.0, 1.0, 0.0)
            };
        }
    }
}

/// Blanks the ends that shifting took from any capture, and normalises the profiles by those of the first
/// `models`. Returns the cells that are left.
pub(super) fn make_comparable(summaries: &mut [Summary], models: usize, features: &Features) -> Range<usize> {
    let real = summaries
        .iter()
        .filter(|summary| summary.matches)
        .fold(0..features.cells, |all, own| all.start.max(own.real.start)..all.end.min(own.real.end));
    for range in [features.linear..features.spreads, features.spreads..features.spans.len()] {
        let place = |feature: usize| feature - features.linear;
        let levels = summaries[..models]
            .iter()
            .map(|summary| median(range.clone().map(|feature| summary.profile[place(feature)])))
            .collect_vec();
        let relative = |feature| {
            summaries.iter().zip(&levels).map(move |(summary, level)| summary.profile[place(feature)] / level)
        };
        let usual = range
            .clone()
            .map(|feature| median(relative(feature).filter(|ratio| ratio.is_finite())).max(0.1))
            .collect_vec();
        summaries.iter_mut().for_each(|summary| summary.normalise(range.clone(), features.linear, &usual));
    }
    for summary in summaries {
        (0..real.start).chain(real.end..features.cells).for_each(|cell| summary.residual[cell] = 0.0);
        let windows = summary.profile.iter_mut().zip(&features.spans[features.linear..features.spreads]);
        windows.filter(|(_, span)| span.start < real.start || span.end > real.end).for_each(|(value, _)| *value = 0.0);
    }
    real
}
