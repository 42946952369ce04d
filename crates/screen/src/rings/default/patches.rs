//! Looks for a place on the die where a signal rises more than it does on clean chips.

use itertools::{Itertools, izip};
use laocoon_measure::stats::{mean, median};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

use super::covariance::Covariance;
use super::filters::{Bumps, Filters};
use super::peak_chance::{Field, Seen};
use crate::population::Allowance;
use crate::rings::die::Die;
use crate::rings::pattern::{Pattern, robust_estimate};
use crate::tail::{Tail, normal_score, solve_decreasing};

/// Rings listed for each chip.
const LOCATIONS: usize = 8;
/// How many rings' worth of trust the reference's roughness gets against a chip's own.
const ROUGHNESS_TRUST: f64 = 50.0;
/// A peak this many normal scores above clean ones keeps its chip out of the reference.
const SET_ASIDE_SCORE: f64 = 2.8;
/// Noise alone lifts peaks by no more than this over the model's; more is a change from the baseline.
const MAX_BASELINE_SHIFT: f64 = 2.0;
/// Outlying rings are pulled in to this many standard deviations.
const CLIP: f64 = 3.0;
const MAX_PASSES: usize = 4;

/// Which rows say what clean looks like.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reference {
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
    /// Whether to learn how neighbouring rings vary together.
    pub correlated: bool,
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
    /// The standard error of a bump's height at a usual centre.
    error: f64,
    tail: Tail,
    field: Field,
    seen: Seen,
}

impl Peaks {
    /// The height that gives nine chips in ten a p-value below `p`.
    pub fn visible_height(&self, p: f64) -> f64 {
        let threshold = solve_decreasing(|peak| self.seen.correct(self.field.p_value(peak, self.tail)), p, 1.0, 1e6);
        (threshold + normal_score(0.1)) * self.error
    }
}

pub(super) struct Found {
    /// One for each width.
    pub widths: Vec<Peaks>,
    /// Each chip's map, less the clean pattern and its own level.
    pub residuals: Array2<f64>,
}

impl Search<'_> {
    /// `maps` has a row for each chip, with at least one value.
    pub fn run(&self, maps: ArrayView2<f64>, reference: Reference) -> Found {
        let count = maps.nrows();
        if let Reference::From(first) = reference {
            return self.pass(maps, &(0..count).map(|row| row >= first).collect_vec(), reference);
        }
        let mut clean = if reference == Reference::Peers { self.calmer_half(maps) } else { vec![false; count] };
        for pass in 1.. {
            let found = self.pass(maps, &clean, reference);
            let mut next = vec![true; count];
            for peaks in &found.widths {
                let scores = peaks.chips.iter().map(|peak| peak.score).sorted_by(f64::total_cmp).collect_vec();
                // The lower quartile shows how far clean peaks exceed the model, even if most chips are infected.
                let shift = (scores[count / 4] + normal_score(0.25)).max(0.0);
                let shift = if reference == Reference::Zero { shift.min(MAX_BASELINE_SHIFT) } else { shift };
                next.iter_mut()
                    .zip(&peaks.chips)
                    .for_each(|(clean, peak)| *clean &= peak.score < shift + SET_ASIDE_SCORE);
            }
            let too_few = reference == Reference::Peers && next.iter().filter(|&&clean| clean).count() < 3;
            if next == clean || pass == MAX_PASSES || too_few {
                return found;
            }
            clean = next;
        }
        unreachable!("the loop returns at MAX_PASSES")
    }

    /// A first reference that holds few Trojans, even if many chips have one at the same place.
    fn calmer_half(&self, maps: ArrayView2<f64>) -> Vec<bool> {
        let residuals = self.filled(Pattern::median(maps).residuals(maps));
        let filters = self.bumps.iter().take(2).map(|bumps| Filters::new(bumps, None, self.die));
        let highest =
            |outputs: Array2<f64>| outputs.map_axis(Axis(1), |row| row.fold(0.0, |high: f64, &value| high.max(value)));
        let peaks = filters.fold(Array1::<f64>::zeros(maps.nrows()), |sum, filters| {
            sum + highest(filters.apply(residuals.view(), self.die))
        });
        let mut calm = vec![false; peaks.len()];
        let order = (0..peaks.len()).sorted_by(|&a, &b| peaks[a].total_cmp(&peaks[b]));
        order.take((peaks.len() * 2 / 5).max(3)).for_each(|row| calm[row] = true);
        calm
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

    /// No Trojan makes a ring stand out downwards, and one that does would make its neighbours look high.
    fn clip_low_rings(&self, residuals: &mut Array2<f64>) {
        let estimates = residuals.map_axis(Axis(1), robust_estimate);
        let usual = median(estimates.iter().map(|estimate| estimate.1)).max(self.allowance.min_spread);
        for (mut row, (centre, spread)) in residuals.rows_mut().into_iter().zip(estimates) {
            row.mapv_inplace(|value| value.max(centre - CLIP * spread.max(usual)));
        }
    }

    fn pass(&self, maps: ArrayView2<f64>, clean: &[bool], reference: Reference) -> Found {
        let rows = clean.iter().positions(|&clean| clean).collect_vec();
        let members = rows.len() as f64;
        let residuals = match reference {
            Reference::Zero => Pattern::flat(maps.ncols()).residuals(maps),
            _ => Pattern::mean(maps.select(Axis(0), &rows).view()).residuals(maps),
        };
        // A chip lies closer to a mean that it is part of, and further from one that it is not.
        let mut standard = self.filled(residuals.clone());
        if reference != Reference::Zero {
            for (mut row, &clean) in standard.rows_mut().into_iter().zip(clean) {
                row /= (1.0 + if clean { -1.0 } else { 1.0 } / members).sqrt();
            }
        }
        self.clip_low_rings(&mut standard);
        let covariance =
            self.correlated.then(|| Covariance::fit(standard.select(Axis(0), &rows).view(), self.die)).flatten();
        let precisions: Option<Vec<_>> = covariance
            .and_then(|covariance| self.die.blocks.iter().map(|rings| covariance.precision(rings, self.die)).collect());
        let filters = self.bumps.iter().map(|bumps| Filters::new(bumps, precisions.as_deref(), self.die)).collect_vec();
        let outputs = filters.iter().map(|filters| filters.apply(standard.view(), self.die)).collect_vec();
        let pool = Pool { clean, lost: f64::from(reference != Reference::Zero) };
        let roughness = self.roughness(outputs[0].view(), &pool);
        let widths = izip!(self.bumps, &filters, &outputs)
            .map(|(bumps, filters, outputs)| self.peaks(bumps, filters, outputs.view(), &roughness, &pool));
        Found { widths: widths.collect(), residuals }
    }

    /// Each chip's ring-to-ring variance and its degrees of freedom: its own, steadied by the reference's.
    /// Steps between neighbours, clipped, so that a Trojan does not raise the bar that it must clear.
    fn roughness(&self, single_rings: ArrayView2<f64>, pool: &Pool) -> Vec<(f64, f64)> {
        let rings = single_rings.ncols();
        let pairs =
            (0..rings).flat_map(|ring| self.die.neighbours[ring].iter().map(move |&other| (ring, other))).collect_vec();
        let steps = |row: ArrayView1<f64>| {
            pairs.iter().map(|&(a, b)| (row[a] - row[b]) / 2_f64.sqrt()).collect::<Array1<f64>>()
        };
        let (freedom, floor) = (0.8 * (rings - 1) as f64, self.allowance.min_spread.powi(2));
        let pooled = pool.others(&single_rings.map_axis(Axis(1), |row| mean(steps(row).pow2())));
        let blend = |(row, (pooled, chips)): (ArrayView1<f64>, (f64, f64))| {
            let trust = 1.0 / (1.0 / ROUGHNESS_TRUST + 1.0 / (chips * freedom));
            let limit = CLIP.powi(2) * robust_estimate(row).1.powi(2).max(pooled).max(floor);
            let own = mean(steps(row).iter().map(|step| (step * step).min(limit)));
            (((trust * pooled + freedom * own) / (trust + freedom)).max(floor), trust + freedom)
        };
        single_rings.rows().into_iter().zip(pooled).map(blend).collect()
    }

    fn peaks(
        &self,
        bumps: &Bumps,
        filters: &Filters,
        outputs: ArrayView2<f64>,
        roughness: &[(f64, f64)],
        pool: &Pool,
    ) -> Peaks {
        let tries = outputs.ncols() as f64;
        let independent = (tries / bumps.area() - 1.0).max(1.0);
        // Filters also pass whatever smooth variation the covariance missed, so their scale is measured too.
        let excess =
            izip!(outputs.rows(), roughness).map(|(row, (variance, _))| row.dot(&row) / tries / variance).collect();
        let spread_of = |((variance, freedom), (excess, chips)): (&(f64, f64), (f64, f64))| {
            let weight = chips * independent + ROUGHNESS_TRUST / 5.0;
            let excess = (1.0 + (excess - 1.0) * chips * independent / weight).max(1.0);
            let freedom = if bumps.width == 0.0 { *freedom } else { 1.0 / (1.0 / freedom + 1.0 / weight) };
            ((variance * excess).sqrt(), Tail::student(freedom))
        };
        let spreads = roughness.iter().zip(pool.others(&excess)).map(spread_of).collect_vec();
        let field = Field { sides: self.die.sides(), overlap: filters.overlap };
        let peak = |(row, &(spread, tail)): (ArrayView1<f64>, &(f64, Tail))| {
            let rings = row.iter().map(|output| output / spread).enumerate();
            let rings = rings.k_smallest_by(LOCATIONS, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0))).collect_vec();
            let p_value = field.p_value(rings[0].1, tail);
            Peak { p_value, height: row[rings[0].0] / filters.gains[rings[0].0], rings, score: normal_score(p_value) }
        };
        let mut chips = outputs.rows().into_iter().zip(&spreads).map(peak).collect_vec();
        let depths: Array1<f64> = chips.iter().map(|peak| Seen::depth(peak.p_value)).collect();
        let seen = izip!(pool.others(&depths.mapv(|depth| f64::from(depth > 0.0))), pool.others(&depths));
        let seen =
            seen.map(|((share, chips), (depth, _))| Seen::new(chips, share, depth, self.allowance)).collect_vec();
        chips.iter_mut().zip(&seen).for_each(|(peak, seen)| peak.p_value = seen.correct(peak.p_value));
        let error = median(spreads.iter().map(|spread| spread.0)) / median(filters.gains.iter().copied());
        Peaks { chips, error, tail: spreads[0].1, field, seen: seen[0] }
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
        let (sum, count) = (members().sum::<f64>(), members().count() as f64);
        let without = |(&figure, &clean): (&f64, &bool)| {
            let (sum, count) = if clean { (sum - figure, count - 1.0) } else { (sum, count) };
            (sum / count.max(1.0), (count - self.lost).max(0.0))
        };
        figures.iter().zip(self.clean).map(without).collect()
    }
}
