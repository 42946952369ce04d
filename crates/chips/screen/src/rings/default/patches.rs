//! Looks for a place on the die where a signal rises more than it does on clean chips.

use itertools::{Itertools, izip};
use laocoon_tables::stats::{mean, median};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

use super::covariance::Covariance;
use super::filters::{Bumps, Filters};
use super::peak_chance::{EmpiricalTail, RandomField};
use crate::population::{Allowance, robust_estimate};
use crate::rings::die::Die;
use crate::rings::finding::LOCATIONS;
use crate::rings::pattern::Pattern;
use crate::tail::{Tail, normal_score, solve_decreasing};

/// How many rings' worth of trust the reference's roughness gets against a chip's own.
const ROUGHNESS_TRUST: f64 = 50.0;
/// A chip with more than this times a sound reference's variance is not rough, but has many peaks.
const MAX_ROUGHNESS: f64 = 1.7;
/// A peak this many normal scores above clean ones keeps its chip out of the reference.
const SET_ASIDE_SCORE: f64 = 2.8;
/// Few Trojans make rings faster, so that takes more.
const SET_ASIDE_TROUGH_SCORE: f64 = 3.8;
/// Noise alone lifts peaks by no more than this over the model's; more is a change from the baseline.
const MAX_BASELINE_SHIFT: f64 = 2.0;
/// Outlying rings are pulled in to this many standard deviations.
const CLIP: f64 = 3.0;
const MAX_PASSES: usize = 4;

/// Which rows say what clean looks like.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CleanRows {
    /// The rows from this one on.
    From(usize),
    /// Those that do not stand out.
    Peers,
    /// The rows are changes since a baseline, and clean is zero.
    Zero,
}

pub(super) struct Search<'a> {
    pub die: &'a Die,
    /// The first is the single ring.
    pub bumps: &'a [Bumps],
    pub allowance: Allowance,
    /// For speeds it learns how neighbouring rings vary together, and looks for a fall as well as a rise.
    pub is_speed: bool,
}

/// A chip's highest filter output at one width.
#[derive(Clone, Default)]
pub(super) struct Peak {
    pub p_value: f64,
    /// The estimated height of the bump.
    pub height: f64,
    /// The highest rings and their standard scores.
    pub rings: Vec<(usize, f64)>,
    /// The p-value under the normal model, as a normal score.
    score: f64,
}

pub(super) struct Peaks {
    /// One for each row.
    pub chips: Vec<Peak>,
    pub model: PeakModel,
}

/// How high the peaks of clean chips are.
#[derive(Clone, Copy)]
pub(super) struct PeakModel {
    /// The standard error of a bump's height at a usual centre.
    error: f64,
    tail: Tail,
    field: RandomField,
    empirical: EmpiricalTail,
}

impl PeakModel {
    /// The height that gives nine chips in ten a p-value below `p`.
    pub fn visible_height(&self, p: f64) -> f64 {
        let threshold =
            solve_decreasing(|peak| self.empirical.correct(self.field.p_value(peak, self.tail)), p, 1.0, 1e6);
        (threshold + normal_score(0.1)) * self.error
    }
}

pub(super) struct SearchResult {
    /// One for each width.
    pub peaks: Vec<Peaks>,
    /// The same of the maps turned over, for speeds.
    pub troughs: Vec<Peaks>,
    /// Each chip's map, less the clean pattern and its own level.
    pub residuals: Array2<f64>,
}

impl Search<'_> {
    /// `maps` has a row for each chip, with at least one value.
    pub fn run(&self, maps: ArrayView2<f64>, clean_rows: CleanRows) -> SearchResult {
        let count = maps.nrows();
        if let CleanRows::From(first) = clean_rows {
            return self.pass(maps, &(0..count).map(|row| row >= first).collect_vec(), clean_rows);
        }
        let mut clean = if clean_rows == CleanRows::Peers { self.initial_reference(maps) } else { vec![false; count] };
        for pass in 1.. {
            let found = self.pass(maps, &clean, clean_rows);
            let mut next = vec![true; count];
            let rises = found.peaks.iter().map(|peaks| (peaks, SET_ASIDE_SCORE));
            for (peaks, limit) in rises.chain(found.troughs.iter().map(|peaks| (peaks, SET_ASIDE_TROUGH_SCORE))) {
                let scores = peaks.chips.iter().map(|peak| peak.score).sorted_by(f64::total_cmp).collect_vec();
                // The lower quartile shows how far clean peaks exceed the model, even if most chips are infected.
                let shift = (scores[count / 4] + normal_score(0.25)).max(0.0);
                let shift = if clean_rows == CleanRows::Zero { shift.min(MAX_BASELINE_SHIFT) } else { shift };
                next.iter_mut().zip(&peaks.chips).for_each(|(clean, peak)| *clean &= peak.score < shift + limit);
            }
            let too_few = clean_rows == CleanRows::Peers && next.iter().filter(|&&clean| clean).count() < 3;
            if next == clean || pass == MAX_PASSES || too_few {
                return found;
            }
            clean = next;
        }
        unreachable!("the loop returns at MAX_PASSES")
    }

    /// A first reference that holds few Trojans, even if half of the chips have one at the same place.
    fn initial_reference(&self, maps: ArrayView2<f64>) -> Vec<bool> {
        let filters = self.bumps.iter().take(2).map(|bumps| Filters::new(bumps, None, self.die)).collect_vec();
        let outputs = |pattern: Pattern| {
            let residuals = self.filled(pattern.residuals(maps));
            let outputs = filters.iter().map(|filters| filters.apply(residuals.view(), self.die)).collect_vec();
            ndarray::concatenate(Axis(1), &outputs.iter().map(|part| part.view()).collect_vec())
                .expect("a row for each chip")
        };
        let lowest = |figures: ArrayView1<f64>| {
            let order = (0..figures.len()).sorted_by(|&a, &b| figures[a].total_cmp(&figures[b]));
            order.take((figures.len() * 2 / 5).max(3)).collect_vec()
        };
        // The chips nearest a start's pattern, and how near they are.
        let nearest = |rows: &[usize]| {
            let outputs = outputs(Pattern::median(maps.select(Axis(0), rows).view()));
            let peaks = outputs.map_axis(Axis(1), |row| row.fold(0.0, |peak: f64, &output| peak.max(output.abs())));
            let rows = lowest(peaks.view());
            (peaks.select(Axis(0), &rows).sum(), rows)
        };
        // A shared Trojan pulls the median halfway, but the chips then vary most just where it sits.
        let first = outputs(Pattern::median(maps));
        let busiest =
            first.columns().into_iter().max_by(|a, b| a.dot(a).total_cmp(&b.dot(b))).expect("a die has rings");
        let [(spread, mixed), (one_sided_spread, one_sided)] =
            [(0..maps.nrows()).collect(), lowest(busiest)].map(|start| nearest(&nearest(&start).1));
        // Two tight groups may both be there, and the one that is low at that place is the clean one.
        let rows = if one_sided_spread < 1.5 * spread { one_sided } else { mixed };
        let mut clean = vec![false; maps.nrows()];
        rows.into_iter().for_each(|row| clean[row] = true);
        clean
    }

    /// A missing ring takes its neighbours' value, so that it makes no bump of its own.
    fn filled(&self, mut residuals: Array2<f64>) -> Array2<f64> {
        for mut row in residuals.rows_mut().into_iter().filter(|row| row.sum().is_nan()) {
            let known = row.to_owned();
            for (ring, value) in row.iter_mut().enumerate().filter(|(_, value)| value.is_nan()) {
                *value = Some(mean(self.die.neighbours[ring].iter().map(|&other| known[other])))
                    .filter(|mean| !mean.is_nan())
                    .unwrap_or(0.0);
            }
        }
        residuals
    }

    /// A ring that stands out downwards would make its neighbours look high.
    fn clip_low_rings(&self, residuals: &mut Array2<f64>) {
        let estimates = residuals.map_axis(Axis(1), robust_estimate);
        let usual = median(estimates.iter().map(|estimate| estimate.1)).max(self.allowance.min_spread);
        for (mut row, (centre, spread)) in residuals.rows_mut().into_iter().zip(estimates) {
            row.mapv_inplace(|value| value.max(centre - CLIP * spread.max(usual)));
        }
    }

    fn pass(&self, maps: ArrayView2<f64>, clean: &[bool], clean_rows: CleanRows) -> SearchResult {
        let rows = clean.iter().positions(|&clean| clean).collect_vec();
        let members = rows.len() as f64;
        let residuals = match clean_rows {
            CleanRows::Zero => Pattern::flat(maps.ncols()).residuals(maps),
            _ => Pattern::mean(maps.select(Axis(0), &rows).view()).residuals(maps),
        };
        // A chip lies closer to a mean that it is part of, and further from one that it is not.
        let mut standard = self.filled(residuals.clone());
        if clean_rows != CleanRows::Zero {
            for (mut row, &clean) in standard.rows_mut().into_iter().zip(clean) {
                row /= (1.0 + if clean { -1.0 } else { 1.0 } / members).sqrt();
            }
        }
        let turned_over = if self.is_speed { Some(-&standard) } else { None };
        self.clip_low_rings(&mut standard);
        let covariance =
            if self.is_speed { Covariance::fit(standard.select(Axis(0), &rows).view(), self.die) } else { None };
        let precisions: Option<Vec<_>> = covariance
            .and_then(|covariance| self.die.blocks.iter().map(|rings| covariance.precision(rings, self.die)).collect());
        let filters = self.bumps.iter().map(|bumps| Filters::new(bumps, precisions.as_deref(), self.die)).collect_vec();
        let pool = Pool { clean, lost: f64::from(clean_rows != CleanRows::Zero) };
        let search = |standard: &Array2<f64>| {
            let outputs = filters.iter().map(|filters| filters.apply(standard.view(), self.die)).collect_vec();
            // A chip's squared length once its rings are made independent; the single-ring filters do that.
            let energies = (standard * &outputs[0]).dot(&filters[0].gains);
            let widths = izip!(self.bumps, &filters, &outputs);
            widths
                .map(|(bumps, filters, outputs)| self.peaks(bumps, filters, outputs.view(), &energies, &pool))
                .collect()
        };
        let troughs = turned_over.map_or(Vec::new(), |mut turned_over| {
            self.clip_low_rings(&mut turned_over);
            search(&turned_over)
        });
        SearchResult { peaks: search(&standard), troughs, residuals }
    }

    fn peaks(
        &self,
        bumps: &Bumps,
        filters: &Filters,
        outputs: ArrayView2<f64>,
        energies: &Array1<f64>,
        pool: &Pool,
    ) -> Peaks {
        let centres = outputs.ncols() as f64;
        let freedom = centres - self.die.blocks.len() as f64;
        let floor = self.allowance.min_spread.powi(2);
        let variances = energies / freedom;
        // Filters also pass whatever smooth variation the covariance missed, so their scale is measured too.
        let excess = izip!(outputs.rows(), &variances)
            .map(|(row, variance)| row.dot(&row) / centres / variance.max(floor))
            .collect();
        let independent = (centres / bumps.area() - 1.0).max(1.0);
        let spread_of =
            |(row, &energy, (pooled, chips), (excess, _)): (ArrayView1<f64>, &f64, (f64, f64), (f64, f64))| {
                // The chip's own roughness leaves its peak out, so that a Trojan does not raise the bar that it must clear.
                let own = (energy - row.fold(0.0, |peak: f64, &output| peak.max(output)).powi(2)).max(0.0);
                let trust = 1.0 / (1.0 / ROUGHNESS_TRUST + 1.0 / (chips * freedom));
                let weight = (trust + freedom - 1.0).max(1.0);
                let most =
                    if trust > freedom.min(ROUGHNESS_TRUST / 2.0) { MAX_ROUGHNESS * pooled } else { f64::INFINITY };
                let variance = ((trust * pooled + own) / weight).min(most).max(floor);
                let scale_weight = chips * independent + ROUGHNESS_TRUST / 5.0;
                let excess = (1.0 + (excess - 1.0) * chips * independent / scale_weight).max(1.0);
                let freedom = if bumps.width == 0.0 { weight } else { 1.0 / (1.0 / weight + 1.0 / scale_weight) };
                ((variance * excess).sqrt(), Tail::student(freedom))
            };
        let spreads =
            izip!(outputs.rows(), energies, pool.others(&variances), pool.others(&excess)).map(spread_of).collect_vec();
        let field = RandomField { sides: self.die.sides(), overlap: filters.overlap };
        let peak = |(row, &(spread, tail)): (ArrayView1<f64>, &(f64, Tail))| {
            let rings = row.iter().map(|output| output / spread).enumerate();
            let rings = rings.k_smallest_by(LOCATIONS, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0))).collect_vec();
            let p_value = field.p_value(rings[0].1, tail);
            Peak { p_value, height: row[rings[0].0] / filters.gains[rings[0].0], rings, score: normal_score(p_value) }
        };
        let mut chips = outputs.rows().into_iter().zip(&spreads).map(peak).collect_vec();
        let depths: Array1<f64> = chips.iter().map(|peak| EmpiricalTail::depth(peak.p_value)).collect();
        let empirical = izip!(pool.others(&depths.mapv(|depth| f64::from(depth > 0.0))), pool.others(&depths));
        let empirical = empirical
            .map(|((share, chips), (depth, _))| EmpiricalTail::new(chips, share, depth, self.allowance))
            .collect_vec();
        chips.iter_mut().zip(&empirical).for_each(|(peak, empirical)| peak.p_value = empirical.correct(peak.p_value));
        let error = median(spreads.iter().map(|spread| spread.0)) / median(filters.gains.iter().copied());
        Peaks { chips, model: PeakModel { error, tail: spreads[0].1, field, empirical: empirical[0] } }
    }
}

/// The reference chips.
struct Pool<'a> {
    clean: &'a [bool],
    /// Chips' worth of information spent on the mean pattern.
    lost: f64,
}

impl Pool<'_> {
    /// For each chip, the mean of a figure over the other reference chips, and their weight in chips.
    fn others(&self, figures: &Array1<f64>) -> Vec<(f64, f64)> {
        let members = || figures.iter().zip(self.clean).filter(|(_, clean)| **clean).map(|(figure, _)| figure);
        let sum = members().sum::<f64>();
        let count = members().count() as f64;
        let without = |(&figure, &clean): (&f64, &bool)| {
            let (sum, count) = if clean { (sum - figure, count - 1.0) } else { (sum, count) };
            (sum / count.max(1.0), (count - self.lost).max(0.0))
        };
        figures.iter().zip(self.clean).map(without).collect()
    }
}
