//! One pass over a capture's traces in one view, in memory that does not grow with their number.

use std::f32::consts::FRAC_1_SQRT_2;
use std::ops::Range;

use itertools::{Itertools, izip};
use laocoon_core::vectorised;

use super::bursts::{BurstFinder, MIN_TRACES};
use super::features::Meter;
use super::summary::{Facts, Summary};
use super::vectors::{add_scaled, mean_of, narrowed};
use super::view::View;

/// The first traces are held in memory, to learn the capture's own mean and noise: in an overview, and in a detail.
const HEAD_TRACES: [usize; 2] = [128, 32];
/// Noise is measured between blocks of consecutive traces, which allows for slow disturbances.
const BLOCKS: usize = 64;
const PERIODS: usize = 4;
/// The F ratio between a capture's periods that noise alone passes about one time in a hundred.
const DRIFT_RATIO: f64 = 4.5;
/// Resampling leaves sidebands beside each line, within this many times the stretch of it. They are this share of the
/// line at low frequencies, and as large as it at half the sample rate.
const SIDEBANDS: f64 = 4.0;
const SIDEBAND_SHARE: f64 = 0.003;

/// Of the traces, of their deviations from the centre, and of those deviations' power.
struct Sums<T> {
    traces: Vec<T>,
    deviations: Vec<T>,
    power: Vec<T>,
}

pub(super) struct Pass<'a> {
    pub view: &'a View<'a>,
    meter: Meter<'a>,
    /// The capture's, of which some may never come.
    traces: usize,
    head: Vec<(usize, Vec<f32>)>,
    /// The mean of the head.
    centre: Vec<f32>,
    finder: Option<BurstFinder<'a>>,
    seen: usize,
    /// The open block's number, and its traces so far.
    open_block: usize,
    in_block: usize,
    block: Sums<f32>,
    /// The squares of the open block's deviations.
    cell_squares: Vec<f32>,
    total: Sums<f64>,
    /// Scratch memory for a block's features.
    values: Vec<f32>,
    /// Of the blocks' features: their count and sums in each period, and the sums of their squares.
    periods: Vec<(f64, Vec<f32>)>,
    squares: Vec<f32>,
}

impl<T: Clone + Default> Sums<T> {
    fn new(cells: usize) -> Self {
        let zeros = |length| vec![T::default(); length];
        Self { traces: zeros(cells), deviations: zeros(cells), power: zeros(cells / 2 + 1) }
    }

    fn each(&mut self) -> [&mut Vec<T>; 3] {
        [&mut self.traces, &mut self.deviations, &mut self.power]
    }
}

impl<'a> Pass<'a> {
    pub fn new(view: &'a View<'a>, traces: usize) -> Self {
        let features = view.features;
        let zeros = vec![0.0; features.spans.len()];
        Self {
            view,
            meter: features.meter(),
            traces,
            head: Vec::new(),
            centre: Vec::new(),
            finder: None,
            seen: 0,
            open_block: 0,
            in_block: 0,
            block: Sums::new(features.cells),
            cell_squares: vec![0.0; features.cells],
            total: Sums::new(features.cells),
            periods: vec![(0.0, zeros.clone()); if traces < 4 * PERIODS { 1 } else { PERIODS }],
            squares: zeros.clone(),
            values: zeros,
        }
    }

    /// With too few traces to tell a burst from a glitch, one odd trace must not make the capture's noise. So each is
    /// measured from the next, and their variances are averaged as fourth roots.
    fn is_few(&self) -> bool {
        self.traces < MIN_TRACES
    }

    /// Takes an aligned trace, cell by cell. Their numbers must rise.
    pub fn push(&mut self, number: usize, cells: &mut [f32]) {
        add_scaled(&mut self.block.traces, 1.0, cells);
        self.view.remove_bench(cells);
        if self.finder.is_some() {
            return self.push_residual(number, cells, None);
        }
        self.head.push((number, cells.to_vec()));
        if self.head.len() == HEAD_TRACES[usize::from(!self.view.features.is_overview)] {
            self.release_head();
        }
    }

    fn release_head(&mut self) {
        let head = std::mem::take(&mut self.head);
        let traces = head.iter().map(|(_, trace)| trace.as_slice()).collect_vec();
        self.centre = mean_of(&traces);
        self.finder = Some(BurstFinder::new(self.view.features, &mut self.meter, &traces, &self.centre));
        for (place, (number, trace)) in head.iter().enumerate() {
            let next = &head[(place + 1) % head.len()].1;
            let step = || trace.iter().zip(next).map(|(own, next)| (own - next) * FRAC_1_SQRT_2).collect_vec();
            let noise = if self.is_few() { Some(step()) } else { None };
            self.push_residual(*number, &mut trace.clone(), noise.as_deref());
        }
    }

    /// `noise` is the trace's, unless that is its deviation from the centre.
    fn push_residual(&mut self, number: usize, residual: &mut [f32], noise: Option<&[f32]>) {
        let block = number * self.traces.min(BLOCKS) / self.traces;
        if block != self.open_block && self.in_block > 0 {
            self.close();
        }
        self.open_block = block;
        self.in_block += 1;
        self.seen += 1;
        let Sums { deviations, power, .. } = &mut self.block;
        let squares = &mut self.cell_squares;
        vectorised!({
            for (value, (centre, sum)) in residual.iter_mut().zip(self.centre.iter().zip(deviations)) {
                *value -= centre;
                *sum += *value;
            }
            let noise = noise.unwrap_or(residual);
            squares.iter_mut().zip(noise).for_each(|(square, noise)| *square += noise * noise);
            for (power, bin) in power.iter_mut().zip(&*self.meter.fourier.forward_at(0, noise)) {
                *power += bin.norm_sqr();
            }
        });
        if let Some(finder) = &mut self.finder {
            finder.push(number, residual, &mut self.meter, &mut self.values);
        }
    }

    fn close(&mut self) {
        let is_few = self.is_few();
        let (linear, profile) = self.values.split_at_mut(self.view.features.linear);
        self.meter.linear(&self.block.deviations, linear);
        self.meter.profile(&self.cell_squares, &self.block.power, profile);
        self.cell_squares.fill(0.0);
        if is_few {
            vectorised!(profile.iter_mut().for_each(|value| *value = value.abs().sqrt().sqrt()));
        }
        let period = self.open_block * self.periods.len() / self.traces.min(BLOCKS);
        let (count, sums) = &mut self.periods[period];
        let share = 1.0 / self.in_block as f32;
        *count += 1.0;
        vectorised!({
            for (value, (sum, square)) in self.values.iter().zip(sums.iter_mut().zip(&mut self.squares)) {
                *sum += value * share;
                *square += (value * share) * (value * share);
            }
            for (total, block) in self.total.each().into_iter().zip(self.block.each()) {
                total.iter_mut().zip(block).for_each(|(total, sum)| *total += f64::from(std::mem::take(sum)));
            }
        });
        self.in_block = 0;
    }

    /// A feature's mean over all blocks, the variance of that, and its variance between periods if that is clear of the
    /// noise.
    fn moments(&self, feature: usize, blocks: f64) -> (f64, f64, f64) {
        let periods = self.periods.len() as f64;
        let mut sum = 0.0;
        let mut of_periods = 0.0;
        for (count, sums) in &self.periods {
            sum += f64::from(sums[feature]);
            of_periods += f64::from(sums[feature]).powi(2) / count;
        }
        let between = (of_periods - sum * sum / blocks).max(0.0);
        let within = (f64::from(self.squares[feature]) - of_periods).max(0.0);
        let between_square = between / (periods - 1.0);
        let within_square = within / (blocks - periods);
        let drifts = periods > 1.0 && between_square > DRIFT_RATIO * within_square;
        let drift = if drifts { (between_square - within_square) * periods / blocks } else { 0.0 };
        (sum / blocks, (between + within) / (blocks - 1.0).max(1.0) / blocks, drift)
    }

    /// `gain` is that of the traces over the template's, and `real` the samples that most of them had.
    pub fn finish(mut self, facts: Facts, gain: f64, real: &Range<usize>) -> Summary {
        let features = self.view.features;
        if self.finder.is_none() {
            if self.head.is_empty() {
                self.head.push((0, vec![0.0; features.cells]));
            }
            self.release_head();
        }
        self.close();
        self.periods.retain(|(count, _)| *count > 0.0);
        let blocks: f64 = self.periods.iter().map(|(count, _)| count).sum();
        let (mut values, mut noise, mut drift): (Vec<f64>, Vec<f64>, Vec<f64>) =
            (0..features.spans.len()).map(|feature| self.moments(feature, blocks)).multiunzip();
        for (noise, drift) in noise[..features.linear].iter_mut().zip(&mut drift) {
            *noise /= gain * gain;
            *drift /= gain * gain;
        }
        for feature in features.linear..features.spans.len() {
            if self.is_few() {
                let slope = 4.0 * values[feature].powi(3);
                values[feature] = values[feature].powi(4);
                noise[feature] *= slope * slope;
                drift[feature] *= slope * slope;
            }
            // Few blocks can agree by chance, but a variance is never surer than that of white noise.
            let parts = if feature < features.spreads { 1 } else { 2 } * features.spans[feature].len();
            noise[feature] =
                noise[feature].max(2.0 * values[feature].powi(2) / (parts * (self.seen.max(2) - 1)) as f64);
        }
        if self.periods.len() == 1 {
            drift.clear();
        }
        let means = |sums: &[f64], scale: f64| sums.iter().map(|sum| sum / self.seen as f64 / scale).collect_vec();
        let mean = means(&self.total.traces, gain);
        if facts.stretch != 0.0 && self.view.bin == 1 {
            allow_for_resampling(&mut self.meter, &mean, facts.stretch, &mut noise[features.windows..features.linear]);
        }
        let residual = izip!(means(&self.total.deviations, gain), &self.centre);
        Summary {
            facts,
            mean,
            power: means(&self.total.power, gain * gain),
            residual: residual.map(|(deviation, &centre)| deviation + f64::from(centre) / gain).collect(),
            profile: values.split_off(features.linear),
            noise,
            drift,
            noise_freedom: blocks - 1.0,
            bursts: self.finder.expect("the head is released").finish(gain),
            real: self.view.real_cells(real),
        }
    }
}

/// Adds to the noise of each line the sidebands that resampling may have left there.
fn allow_for_resampling(meter: &mut Meter, mean: &[f64], stretch: f64, noise: &mut [f64]) {
    let cells = mean.len() as f64;
    let sideband = |bin: usize, power: f32| {
        let share = SIDEBAND_SHARE + (2.0 * bin as f64 / cells).powi(5);
        f64::from(power) * (2.0 / cells * share).powi(2)
    };
    let bins = meter.fourier.forward_at(0, &narrowed(mean));
    let sidebands = bins.iter().enumerate().skip(1).map(|(bin, line)| sideband(bin, line.norm_sqr())).collect_vec();
    let reach = (SIDEBANDS * stretch.abs() * cells) as usize + 2;
    let largest = sidebands.chunks(reach).map(|part| part.iter().copied().fold(0.0, f64::max)).collect_vec();
    for (part, noise) in noise.chunks_mut(2 * reach).enumerate() {
        let near = largest[part.saturating_sub(1)..largest.len().min(part + 2)].iter().copied().fold(0.0, f64::max);
        noise.iter_mut().for_each(|noise| *noise += near);
    }
}
