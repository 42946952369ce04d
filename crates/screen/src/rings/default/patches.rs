//! Looks for a place on the die where a signal rises more than it does on clean chips.

use itertools::{Itertools, izip};
use laocoon_measure::stats::{mean, median};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

use super::covariance::Covariance;
use super::filters::{Bumps, Filters, Precision};
use crate::rings::die::Die;
use crate::rings::pattern::Pattern;
use crate::tail::{Tail, in_any_of, normal_score, normal_tail};

/// Rings listed for each chip.
const LOCATIONS: usize = 8;
/// How many rings' worth of trust the reference's roughness gets against a chip's own.
const ROUGHNESS_TRUST: f64 = 50.0;
/// How many chips' worth of trust the normal model of the peak gets against the peaks seen.
const MODEL_TRUST: f64 = 6.0;
/// A peak this many normal scores above clean ones keeps its chip out of the reference.
const SET_ASIDE_SCORE: f64 = 2.8;
/// Noise alone lifts peaks by no more than this over the model's; more is a change from the baseline.
const MAX_BASELINE_SHIFT: f64 = 2.0;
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
    /// Clean rings differ by at least this.
    pub min_spread: f64,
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
    tries: f64,
    seen: Seen,
}

impl Peaks {
    /// The height that gives nine chips in ten a p-value below `p`.
    pub fn visible_height(&self, p: f64) -> f64 {
        let by_model = p.min(normal_tail(self.seen.centre + self.seen.tail.threshold(p)));
        (self.tail.threshold(by_model / self.tries) + normal_score(0.1)) * self.error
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
        let covariance =
            self.correlated.then(|| Covariance::fit(standard.select(Axis(0), &rows).view(), self.die)).flatten();
        let precision = covariance.and_then(|covariance| Precision::new(&covariance, self.die));
        let filters = self.bumps.iter().map(|bumps| Filters::new(bumps, precision.as_ref(), self.die)).collect_vec();
        let outputs = filters.iter().map(|filters| filters.apply(standard.view(), self.die)).collect_vec();
        let pool = Pool { clean, lost: f64::from(reference != Reference::Zero) };
        let roughness = self.roughness(outputs[0].view(), &pool);
        let widths = izip!(self.bumps, &filters, &outputs)
            .map(|(bumps, filters, outputs)| self.peaks(bumps, filters, outputs.view(), &roughness, &pool));
        Found { widths: widths.collect(), residuals }
    }

    /// Each chip's ring-to-ring variance and its degrees of freedom: its own, steadied by the reference's.
    fn roughness(&self, single_rings: ArrayView2<f64>, pool: &Pool) -> Vec<(f64, f64)> {
        let freedom = (single_rings.ncols() - 1) as f64;
        let floor = self.min_spread.powi(2);
        let pooled = pool.others(&single_rings.map_axis(Axis(1), |row| row.dot(&row) / row.len() as f64));
        let blend = |(row, (pooled, chips)): (ArrayView1<f64>, (f64, f64))| {
            let trust = 1.0 / (1.0 / ROUGHNESS_TRUST + 1.0 / (chips * freedom));
            // Clipped, so that a Trojan does not raise the bar that it must clear.
            let centre = median(row.iter().copied());
            let rough = (1.4826 * median(row.iter().map(|value| (value - centre).abs()))).powi(2);
            let limit = 9.0 * rough.max(pooled).max(floor);
            let own = row.iter().map(|value| (value - centre).powi(2).min(limit)).sum::<f64>() / row.len() as f64;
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
        // Wide filters pass whatever smooth variation the covariance missed, so their scale is measured too.
        let excess =
            izip!(outputs.rows(), roughness).map(|(row, (variance, _))| row.dot(&row) / tries / variance).collect();
        let spread_of = |((variance, freedom), (excess, chips)): (&(f64, f64), (f64, f64))| match bumps.width == 0.0 {
            true => (variance.sqrt(), Tail::student(*freedom)),
            false => {
                let weight = chips * independent + ROUGHNESS_TRUST / 5.0;
                let excess = (1.0 + (excess - 1.0) * chips * independent / weight).max(1.0);
                ((variance * excess).sqrt(), Tail::student(1.0 / (1.0 / freedom + 1.0 / weight)))
            }
        };
        let spreads = roughness.iter().zip(pool.others(&excess)).map(spread_of).collect_vec();
        let peak = |(row, &(spread, tail)): (ArrayView1<f64>, &(f64, Tail))| {
            let rings = row.iter().map(|output| output / spread).enumerate();
            let rings = rings.k_smallest_by(LOCATIONS, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0))).collect_vec();
            let p_value = in_any_of(tries, tail.beyond(rings[0].1));
            Peak { p_value, height: row[rings[0].0] / filters.gains[rings[0].0], rings, score: normal_score(p_value) }
        };
        let mut chips = outputs.rows().into_iter().zip(&spreads).map(peak).collect_vec();
        let scores: Array1<f64> = chips.iter().map(|peak| peak.score).collect();
        let seen = izip!(pool.others(&scores), pool.others(&scores.pow2()))
            .map(|((mean, chips), (square, _))| Seen::new(mean, square, chips))
            .collect_vec();
        for (peak, seen) in chips.iter_mut().zip(&seen) {
            // Real peaks may only make a p-value larger: they are too few to vouch for a smaller one.
            peak.p_value = peak.p_value.max(seen.tail.beyond(peak.score - seen.centre));
        }
        let error = median(spreads.iter().map(|spread| spread.0)) / median(filters.gains.iter().copied());
        Peaks { chips, error, tail: spreads[0].1, tries, seen: seen[0] }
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

/// The distribution of peak scores on the reference chips, steadied by the model's standard normal.
#[derive(Clone, Copy)]
struct Seen {
    centre: f64,
    tail: Tail,
}

impl Seen {
    fn new(mean: f64, mean_square: f64, chips: f64) -> Self {
        let weight = chips + MODEL_TRUST;
        let centre = mean * chips / (chips + 1.0);
        let variance = (MODEL_TRUST + chips * (mean_square - mean * mean).max(0.0)) / weight;
        Self {
            centre,
            tail: Tail { scale: (variance * (1.0 + 1.0 / weight)).sqrt(), degrees_of_freedom: weight + MODEL_TRUST },
        }
    }
}
