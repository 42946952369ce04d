//! Tests every cue of some chips against one kind of reference.

use itertools::Itertools;
use laocoon_tables::stats::median;
use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;

use super::cue::{Cue, WIDTHS};
use super::filters::Bumps;
use super::patches::{Reference, Search};
use crate::population::{Allowance, Comparison, MIN_REFERENCE};
use crate::rings::die::Die;
use crate::rings::pattern::{Pattern, root_mean_square, stack};
use crate::rings::portrait::{Portrait, SIGNALS, Signal};
use crate::tail::{Tail, normal_score};

/// Rings differ in how they answer to temperature and supply, by about this share of the drift.
const UNEVEN_DRIFT: f64 = 0.025;
/// Chips measured in one run see conditions that differ by about this share of the drift.
const DRIFT_WITHIN_RUN: f64 = 0.05;
/// The same share for timing figures, which each chip's own contact and glitches move.
const TIMING_WITHIN_RUN: f64 = 0.2;

/// One cue's result for one chip.
#[derive(Clone)]
pub(super) struct Test {
    pub cue: Cue,
    pub weight: f64,
    pub p_value: f64,
    /// How far the figure lies above a clean chip's.
    pub effect: f64,
    /// For a local cue, the highest rings and their standard scores.
    pub rings: Vec<(usize, f64)>,
}

/// The rise in a cue that would be seen, given the p-value that it must reach.
pub(super) type Visible = Box<dyn Fn(f64) -> f64 + Send + Sync>;

#[derive(Default)]
pub(super) struct Compared {
    /// For each chip.
    pub tests: Vec<Vec<Test>>,
    /// For each chip and signal that it has, the map less what a clean chip would show.
    pub departures: Vec<Vec<(Signal, Array1<f64>)>>,
    /// Chips in a slow group too large to be called the odd ones out.
    pub in_slow_half: Vec<usize>,
    pub visible: Vec<(Cue, f64, Visible)>,
}

pub(super) struct Comparer<'a> {
    die: &'a Die,
    bumps: Vec<Bumps>,
    /// How much temperature and supply may slow a chip between runs, in log frequency.
    drift: f64,
}

impl<'a> Comparer<'a> {
    pub fn new(die: &'a Die, drift: f64) -> Self {
        // A bump that covers most of the die is the die-wide cue again.
        let distinct = |bumps: &Bumps| bumps.area() < 0.6 * die.ring_count() as f64;
        Self { die, bumps: WIDTHS.iter().map(|&width| Bumps::new(width, die)).take_while(distinct).collect(), drift }
    }

    /// Tests the first `judged` chips.
    pub fn run(&self, chips: &[&Portrait], judged: usize, reference: Reference) -> Compared {
        let parts: Vec<Compared> = SIGNALS.par_iter().map(|&signal| self.signal(signal, chips, reference)).collect();
        let mut all =
            Compared { tests: vec![Vec::new(); judged], departures: vec![Vec::new(); judged], ..Compared::default() };
        for part in parts {
            all.tests.iter_mut().zip(part.tests).for_each(|(tests, more)| tests.extend(more));
            all.departures.iter_mut().zip(part.departures).for_each(|(maps, more)| maps.extend(more));
            all.in_slow_half.extend(part.in_slow_half.into_iter().filter(|&chip| chip < judged));
            all.visible.extend(part.visible);
        }
        all
    }

    fn signal(&self, signal: Signal, chips: &[&Portrait], reference: Reference) -> Compared {
        let rows = chips.iter().positions(|chip| chip.map(signal).iter().any(|value| !value.is_nan())).collect_vec();
        let (reference, enough) = match reference {
            Reference::From(first) => {
                let first = rows.partition_point(|&row| row < first);
                (Reference::From(first), rows.len() - first >= 2)
            }
            Reference::Peers => (reference, rows.len() > MIN_REFERENCE),
            Reference::Zero => (reference, !rows.is_empty()),
        };
        let result = Compared {
            tests: vec![Vec::new(); chips.len()],
            departures: vec![Vec::new(); chips.len()],
            ..Compared::default()
        };
        if !enough {
            return result;
        }
        let error = median(rows.iter().map(|&row| chips[row].error)).max(1e-9);
        let error = if reference == Reference::Zero { error.hypot(UNEVEN_DRIFT * self.drift) } else { error };
        let mut job = Job { comparer: self, rows: &rows, reference, error, result };
        let maps = stack(rows.iter().map(|&row| chips[row].map(signal)), self.die.ring_count());
        let pattern =
            if reference == Reference::Zero { Pattern::flat(maps.ncols()) } else { Pattern::median(maps.view()) };
        let levels = pattern.levels(maps.view());
        let residuals = job.local(signal, &maps);
        let uneven = residuals.map_axis(Axis(1), root_mean_square);
        let level_errors = uneven.mapv(|spread| {
            spread.max(if signal == Signal::Slowing { error } else { 0.02 }) / (maps.ncols() as f64).sqrt()
        });
        let excess = job.die_wide(Cue::DieWide(signal), &levels, &level_errors);
        match signal {
            Signal::Slowing if reference != Reference::Zero && maps.ncols() > 2 => {
                job.die_wide(Cue::Uneven, &uneven.mapv(|spread| spread.max(error).ln()), &level_errors);
            }
            Signal::Slowing | Signal::Coupling => {}
            Signal::Jitter | Signal::Memory => _ = job.die_wide(Cue::Lowered(signal), &-&levels, &level_errors),
        }
        if signal == Signal::Jitter {
            job.die_wide(Cue::Unrest, &rows.iter().map(|&row| chips[row].unrest).collect(), &level_errors);
        }
        // With the level in it, a map shows a die-wide effect too; but speed varies far more by chip than by ring.
        for (place, &row) in rows.iter().enumerate() {
            let level = if signal == Signal::Slowing { 0.0 } else { excess[place] };
            job.result.departures[row].push((signal, &residuals.row(place) + level));
        }
        job.result
    }
}

/// The tests of one signal, on the chips that have it.
struct Job<'a> {
    comparer: &'a Comparer<'a>,
    /// Each such chip's place among all.
    rows: &'a [usize],
    reference: Reference,
    error: f64,
    result: Compared,
}

impl Job<'_> {
    fn record(&mut self, cue: Cue, share: f64, results: impl Iterator<Item = (f64, f64, Vec<(usize, f64)>)>) -> f64 {
        let weight = share * cue.weight(self.comparer.die);
        for (&row, (p_value, effect, rings)) in self.rows.iter().zip(results).filter(|(_, result)| !result.0.is_nan()) {
            self.result.tests[row].push(Test { cue, weight, p_value, effect, rings });
        }
        weight
    }

    /// Returns the residual maps.
    fn local(&mut self, signal: Signal, maps: &Array2<f64>) -> Array2<f64> {
        let Comparer { die, bumps, .. } = self.comparer;
        if bumps.is_empty() {
            return Array2::zeros(maps.dim());
        }
        let allowance = Cue::Local(signal, 0).allowance(self.error, die);
        let found =
            Search { die, bumps, allowance, correlated: signal == Signal::Slowing }.run(maps.view(), self.reference);
        for (width, mut peaks) in found.widths.into_iter().enumerate() {
            let cue = Cue::Local(signal, width);
            let weight =
                self.record(cue, 1.0, peaks.chips.drain(..).map(|peak| (peak.p_value, peak.height, peak.rings)));
            self.result.visible.push((cue, weight, Box::new(move |p| peaks.visible_height(p))));
        }
        found.residuals
    }

    /// Returns each figure's excess over a clean chip's.
    fn die_wide(&mut self, cue: Cue, figures: &Array1<f64>, errors: &Array1<f64>) -> Array1<f64> {
        let values = figures.to_vec();
        let allowance = cue.allowance(self.error, self.comparer.die);
        let comparison = match self.reference {
            Reference::From(first) => Comparison::against(&values[first..], &values, allowance),
            Reference::Peers => Comparison::among(&values, allowance),
            Reference::Zero => {
                self.since_baseline(cue, &values, errors, allowance);
                return figures.clone();
            }
        };
        let Some(mut comparison) = comparison else { return Array1::zeros(values.len()) };
        if cue == Cue::DieWide(Signal::Slowing) && comparison.split {
            self.result.in_slow_half.extend(
                values.iter().positions(|&value| value >= comparison.set_aside_from).map(|place| self.rows[place]),
            );
        }
        let excess = figures - comparison.centre;
        if cue == Cue::Unrest {
            // A few chips cannot vouch for a tail this far out, but no bench adds so much: bursts must not hide there.
            let (bound, tail) = (cue.run_to_run(self.comparer.drift), Tail::student(allowance.max_degrees_of_freedom));
            for (p_value, excess) in comparison.p_values.iter_mut().zip(&excess).filter(|(_, excess)| **excess > bound)
            {
                *p_value = p_value.min(tail.beyond((excess - bound) / comparison.spread));
            }
        }
        self.record_comparison(cue, 1.0, &values, comparison);
        excess
    }

    fn record_comparison(&mut self, cue: Cue, share: f64, values: &[f64], comparison: Comparison) {
        let weight = self.record(
            cue,
            share,
            values.iter().zip(&comparison.p_values).map(|(value, &p)| (p, value - comparison.centre, Vec::new())),
        );
        self.result.visible.push((cue, weight, Box::new(move |p| comparison.visible_rise(p))));
    }

    /// A change counts if test conditions cannot explain it, or if the other chips did not share it.
    fn since_baseline(&mut self, cue: Cue, changes: &[f64], errors: &Array1<f64>, allowance: Allowance) {
        let Comparer { die, drift, .. } = self.comparer;
        let (bound, tail) = (
            cue.run_to_run(*drift),
            Tail::student(allowance.max_degrees_of_freedom.min((die.ring_count() + MIN_REFERENCE) as f64)),
        );
        let within_run =
            bound * if cue == Cue::DieWide(Signal::Slowing) { DRIFT_WITHIN_RUN } else { TIMING_WITHIN_RUN };
        // The bound on unrest is wide enough to hold a glitch, so it needs less margin beyond it.
        let margin = if cue == Cue::Unrest { within_run / 2.0 } else { within_run };
        let errors = errors.mapv(|error| error.max(margin));
        let weight = self.record(
            cue,
            0.5,
            changes
                .iter()
                .zip(&errors)
                .map(|(&change, error)| (tail.beyond((change - bound) / error), change, Vec::new())),
        );
        let error = median(errors.iter().copied());
        self.result.visible.push((
            cue,
            weight,
            Box::new(move |p| bound + (tail.threshold(p) + normal_score(0.1)) * error),
        ));

        let allowance = Allowance {
            min_spread: allowance.min_spread.max(within_run),
            max_degrees_of_freedom: allowance.max_degrees_of_freedom.min(8.0),
        };
        // Two large groups may as well be two test runs.
        if let Some(comparison) = Comparison::among(changes, allowance).filter(|comparison| !comparison.split) {
            self.record_comparison(cue, 0.5, changes, comparison);
        }
    }
}
