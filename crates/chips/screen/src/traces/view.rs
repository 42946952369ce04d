//! The stretches of a trace that are judged, each by itself: an overview of all of it and, if that has to average
//! samples, details that cover it at full resolution. Where traces lie far apart in time, aligning them would smear
//! whatever keeps time with the trigger, so further details show what the template leaves of them as they were recorded.

use std::ops::Range;

use laocoon_core::vectorised;
use laocoon_traces::Aligner;

use super::features::Features;
use super::template::{Alignment, Template};
use super::vectors::{add_scaled, binned, centre, dot, narrowed, overlap, total, widened};

/// The most cells in a view.
const MAX_CELLS: usize = 1 << 14;
/// Delayed copies of the shape span any small change of delay or bandwidth. Where traces cannot be aligned
/// one by one, their jitter blurs the mean further.
const DELAYS: [usize; 5] = [1, 2, 3, 5, 8];
const NEAR_DELAYS: usize = 3;
/// The most that a bench adds of each of those copies. What a far copy of a smooth shape has that the nearer ones lack is
/// faint and arbitrary, and without a bound it would swallow any tone of that frequency.
const MOST_OF_COPY: [f64; 5] = [f64::INFINITY, 0.5, 0.2, 0.12, 0.12];

struct Axis {
    direction: Vec<f32>,
    /// The furthest that a bench moves a trace along it, as a share of the trace's length along the shape.
    reach: f32,
}

pub(super) struct View<'a> {
    /// Its first sample, and the samples in a cell.
    pub start: usize,
    pub bin: usize,
    /// Whether it is of residuals in the trigger's time, which have no shape.
    pub is_by_trigger: bool,
    pub features: &'a Features,
    /// The template, cell by cell, about zero.
    pub shape: Vec<f32>,
    /// Orthonormal: a constant, the shape, its delayed copies and a slight stretch.
    basis: Vec<Axis>,
    /// The cells at each end that the delayed copies cannot reach.
    margin: usize,
}

pub(super) struct Views {
    samples: usize,
    /// The details in the template's time, and in the trigger's.
    aligned: usize,
    by_trigger: usize,
    overview: Features,
    detail: Option<Features>,
}

impl Views {
    pub fn new(template: &Template) -> Self {
        let samples = template.shape.len();
        let parts = samples.div_ceil(MAX_CELLS);
        let aligned = if parts > 1 { parts } else { 0 };
        let by_trigger = if template.is_scattered { parts } else { 0 };
        // The overview and the details share the false alarms equally.
        let (share, detail) = match aligned + by_trigger {
            0 => (1.0, None),
            details => (0.5, Some(Features::new(samples.min(MAX_CELLS), 0.5 / details as f64, false))),
        };
        Self { samples, aligned, by_trigger, overview: Features::new(samples / parts, share, true), detail }
    }

    pub fn overview(&self, template: &Template) -> View<'_> {
        View::new(Some(template), 0, self.samples.div_ceil(MAX_CELLS), &self.overview)
    }

    pub fn details(&self) -> usize {
        self.aligned + self.by_trigger
    }

    /// Details overlap a little, so that all are of one length.
    pub fn detail(&self, number: usize, template: &Template) -> View<'_> {
        let features = self.detail.as_ref().expect("there are details");
        let parts = self.samples.div_ceil(MAX_CELLS);
        let start = number % parts * (self.samples - features.cells) / (parts - 1).max(1);
        View::new(if number < self.aligned { Some(template) } else { None }, start, 1, features)
    }
}

impl<'a> View<'a> {
    /// With no template, it is in the trigger's time.
    fn new(template: Option<&Template>, start: usize, bin: usize, features: &'a Features) -> Self {
        let part = |template: &Template| binned(&template.shape[start..][..features.cells * bin], bin);
        let mut shape = template.map_or(vec![0.0; features.cells], part);
        centre(&mut shape);
        let count = match template.map(|template| template.alignment) {
            None | Some(Alignment::None) => 0,
            Some(Alignment::ByCapture) => DELAYS.len(),
            Some(Alignment::ByTrace | Alignment::Elastic) => NEAR_DELAYS,
        };
        let delays = &DELAYS[..DELAYS[..count].partition_point(|delay| 16 * delay <= shape.len())];
        let basis = basis(&widened(&shape, 1.0), delays);
        Self {
            start,
            bin,
            is_by_trigger: template.is_none(),
            features,
            shape,
            basis,
            margin: delays.last().copied().unwrap_or(0),
        }
    }

    pub fn samples(&self) -> Range<usize> {
        self.in_samples(0..self.features.cells)
    }

    pub fn in_samples(&self, cells: Range<usize>) -> Range<usize> {
        self.start + cells.start * self.bin..self.start + cells.end * self.bin
    }

    /// The cells that can be compared, of a capture that has these samples.
    pub fn real_cells(&self, samples: &Range<usize>) -> Range<usize> {
        if self.is_by_trigger {
            return 0..self.features.cells;
        }
        let samples = overlap(samples, &self.samples());
        let start = ((samples.start - self.start).div_ceil(self.bin) + self.margin).min(self.features.cells);
        start..((samples.end - self.start) / self.bin).saturating_sub(self.margin).max(start)
    }

    /// Leaves what no gain, offset, small delay or stretch, or change of bandwidth explains.
    pub fn remove_bench(&self, cells: &mut [f32]) {
        self.remove(cells, true);
    }

    /// The same of a difference between traces, whose own gain says nothing.
    pub fn remove_bench_from_difference(&self, cells: &mut [f32]) {
        self.remove(cells, false);
    }

    fn remove(&self, cells: &mut [f32], is_bounded: bool) {
        let mut along_shape = f32::INFINITY;
        vectorised!(for (number, Axis { direction, reach }) in self.basis.iter().enumerate() {
            let found = total(direction, cells, |direction, value| direction * value);
            let along = found.abs().min(reach * along_shape).copysign(found);
            if number == 1 && is_bounded {
                along_shape = along.abs();
            }
            cells.iter_mut().zip(direction).for_each(|(value, direction)| *value -= along * direction);
        });
    }
}

fn basis(shape: &[f64], delays: &[usize]) -> Vec<Axis> {
    let delayed = |lag| {
        let mut copy = shape.to_vec();
        Aligner::shift(&mut copy, lag);
        copy
    };
    let mut axes = vec![(vec![1.0; shape.len()], f64::INFINITY), (shape.to_vec(), f64::INFINITY)];
    for (&delay, most) in delays.iter().zip(MOST_OF_COPY) {
        axes.extend([(delayed(delay as isize), most), (delayed(-(delay as isize)), most)]);
    }
    if !delays.is_empty() {
        let slopes = axes[2].0.iter().zip(&axes[3].0).map(|(later, earlier)| later - earlier);
        let stretch = slopes.enumerate().map(|(cell, slope)| slope * (cell as f64 / shape.len() as f64 - 0.5));
        axes.push((stretch.collect(), f64::INFINITY));
    }
    let mut directions: Vec<Vec<f64>> = Vec::new();
    let mut basis = Vec::new();
    for (mut axis, most) in axes {
        let before = dot(&axis, &axis);
        project_out(&directions, &mut axis);
        let left = dot(&axis, &axis);
        if left > 1e-10 * before {
            axis.iter_mut().for_each(|value| *value /= left.sqrt());
            basis.push(Axis { direction: narrowed(&axis), reach: (most * (left / before).sqrt()) as f32 });
            directions.push(axis);
        }
    }
    basis
}

/// Takes out of `values` all that lies along an orthonormal basis.
pub(super) fn project_out(basis: &[Vec<f64>], values: &mut [f64]) {
    for axis in basis {
        add_scaled(values, -vectorised!(dot(axis, values)), axis);
    }
}
