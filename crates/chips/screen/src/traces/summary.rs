//! What is kept of a capture in one view, and how such summaries are made comparable.

use std::ops::Range;

use itertools::{Itertools, izip};
use laocoon_tables::stats::median;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::bursts::Bursts;
use super::features::Features;
use super::stimuli::Workload;
use super::vectors::{add_scaled, centred, dot, overlap};

/// When the usual profile is fitted to a capture's, nothing counts for more than this many times the median ratio.
const MOST_PULL: f64 = 4.0;
/// A tone is what stands as far above the median of this many bands.
const BROAD_BANDS: usize = 16;

/// What holds of a capture in every view.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Facts {
    pub chip: String,
    pub batch: Option<String>,
    /// Those that were used, and those that were constant.
    pub traces: usize,
    pub constant_traces: usize,
    /// Whether the traces have the template's shape at all.
    pub matches: bool,
    /// In the traces' own unit: what 1 in a summary stands for, their mean, and their standard deviation about it.
    pub scale: f64,
    pub level: f64,
    pub swing: f64,
    /// By how much they take longer than the template.
    pub stretch: f64,
    pub workload: Workload,
}

/// All is at the template's gain.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Summary {
    pub facts: Facts,
    /// The mean of the aligned traces, and the power of their noise in each bin.
    pub mean: Vec<f64>,
    pub power: Vec<f64>,
    /// What the template leaves of the mean.
    pub residual: Vec<f64>,
    /// The features of variance and of noise bands, in any unit.
    pub profile: Vec<f64>,
    /// For every feature: the variance of its value, and its variance between the capture's periods if it has any.
    pub noise: Vec<f64>,
    pub drift: Vec<f64>,
    pub noise_freedom: f64,
    pub bursts: Bursts,
    /// The cells that most traces had, before they were aligned.
    pub real: Range<usize>,
}

impl Summary {
    pub fn curves(&mut self) -> [&mut Vec<f64>; 6] {
        [&mut self.mean, &mut self.power, &mut self.residual, &mut self.profile, &mut self.noise, &mut self.drift]
    }

    /// Whether the two were made from the same traces.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        self.facts.level == other.facts.level && self.mean == other.mean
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
    /// stretched and raised to fit, as another noise level would, but for what stands out of its `broad` course.
    fn normalise(&mut self, features: Range<usize>, first: usize, usual: &[f64], broad: &[f64]) {
        let own = &mut self.profile[features.start - first..features.end - first];
        let inverse = broad.iter().map(|broad| 1.0 / broad).collect_vec();
        let mut ratios = own.iter().zip(usual).map(|(own, usual)| own / usual).collect_vec();
        let most = MOST_PULL * median(ratios.iter().copied());
        ratios.iter_mut().for_each(|ratio| *ratio = ratio.min(most));
        let spread = centred(&inverse);
        let raised = dot(&ratios, &spread) / dot(&spread, &spread).max(f64::MIN_POSITIVE);
        let stretched = (ratios.iter().sum::<f64>() - raised * inverse.iter().sum::<f64>()) / usual.len() as f64;
        let floor = 0.1 * median(own.iter().copied());
        for (own, usual, inverse, feature) in izip!(own, usual, inverse, features) {
            let value = own.max(floor);
            let to_logarithm = if floor > 0.0 { value.powi(-2) } else { 0.0 };
            *own = if floor > 0.0 { (value / (usual * (stretched + raised * inverse)).max(floor)).ln() } else { 0.0 };
            self.noise[feature] = if floor > 0.0 { self.noise[feature] * to_logarithm } else { 1.0 };
            if let Some(drift) = self.drift.get_mut(feature) {
                *drift *= to_logarithm;
            }
        }
    }
}

/// Blanks the ends that alignment took from any capture, and normalises the profiles by those of the first
/// `models`. Returns the cells that are left.
pub(super) fn make_comparable(summaries: &mut [Summary], models: usize, features: &Features) -> Range<usize> {
    let matching = summaries.iter().filter(|summary| summary.facts.matches);
    let real = matching.fold(0..features.cells, |all, own| overlap(&own.real, &all));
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
        // A tone that most captures have must not be fitted away in one that lacks it.
        let bands = if range.start == features.spreads { BROAD_BANDS } else { 1 };
        let course = |part: &[f64]| std::iter::repeat_n(median(part.iter().copied()), part.len());
        let without_tone = |(course, &usual): (f64, &f64)| if usual > MOST_PULL * course { course } else { usual };
        let broad = usual.chunks(bands).flat_map(course).zip(&usual).map(without_tone).collect_vec();
        summaries.par_iter_mut().for_each(|summary| summary.normalise(range.clone(), features.linear, &usual, &broad));
    }
    for summary in summaries {
        (0..real.start).chain(real.end..features.cells).for_each(|cell| summary.residual[cell] = 0.0);
        let windows = summary.profile.iter_mut().zip(&features.spans[features.linear..features.spreads]);
        windows.filter(|(_, span)| span.start < real.start || span.end > real.end).for_each(|(value, _)| *value = 0.0);
    }
    real
}

pub(super) fn chips(captures: &[&Summary]) -> usize {
    captures.iter().map(|capture| &capture.facts.chip).unique().count()
}
