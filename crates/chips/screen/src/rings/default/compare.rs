//! Runs every test on some chips, against one kind of reference.

use itertools::Itertools;
use ndarray::Array1;
use rayon::prelude::*;

use super::filters::{Bumps, WIDTHS};
use super::maps::SignalMaps;
use super::patches::CleanRows;
use super::ring_test::{DetectableEffect, Score, TestId};
use super::signatures::TESTS;
use crate::population::MIN_REFERENCE;
use crate::rings::die::Die;
use crate::rings::inputs::Drift;
use crate::rings::signals::ChipSignals;
use crate::signature::{RingSignature, Signal};
use crate::tail::combine;

/// One test's result for one chip.
#[derive(Clone)]
pub(super) struct TestResult {
    pub id: TestId,
    pub weight: f64,
    pub score: Score,
    pub describe: fn(&RingSignature) -> String,
}

/// The p-value of all the tests together, and the place of the one that set it.
pub(super) fn joint_p_value(results: &[TestResult]) -> Option<(f64, usize)> {
    combine(results.iter().map(|result| (result.score.p_value, result.weight)))
}

/// What a test could have shown.
pub(super) struct TestPower {
    pub id: TestId,
    pub weight: f64,
    pub detectable: DetectableEffect,
}

#[derive(Clone, Default)]
pub(super) struct ChipResults {
    pub tests: Vec<TestResult>,
    /// For each signal that it has, the map less what a clean chip would show.
    pub departures: Vec<(Signal, Array1<f64>)>,
    /// Whether it is in a slow group too large to be called the odd ones out.
    pub in_slow_half: bool,
}

pub(super) struct Compared {
    pub chips: Vec<ChipResults>,
    pub powers: Vec<TestPower>,
}

impl Compared {
    fn untested(chips: usize) -> Self {
        Self { chips: vec![ChipResults::default(); chips], powers: Vec::new() }
    }
}

pub(in crate::rings) struct Comparer {
    die: Die,
    bumps: Vec<Bumps>,
    pub(super) drift: Drift,
}

impl Comparer {
    pub fn new(die: Die, drift: Drift) -> Self {
        // A bump that covers most of the die is the die-wide test again.
        let distinct = |bumps: &Bumps| bumps.area() < 0.6 * die.ring_count() as f64;
        let bumps = WIDTHS.iter().map(|&width| Bumps::new(width, &die)).take_while(distinct).collect();
        Self { die, bumps, drift }
    }

    /// Tests the first `judged` chips.
    pub(super) fn run(&self, chips: &[&ChipSignals], judged: usize, clean_rows: CleanRows) -> Compared {
        let parts: Vec<_> = Signal::ALL.par_iter().map(|&signal| self.test_signal(signal, chips, clean_rows)).collect();
        let mut all = Compared::untested(judged);
        for part in parts {
            for (chip, more) in all.chips.iter_mut().zip(part.chips) {
                chip.tests.extend(more.tests);
                chip.departures.extend(more.departures);
                chip.in_slow_half |= more.in_slow_half;
            }
            all.powers.extend(part.powers);
        }
        all
    }

    pub(super) fn test_signal(&self, signal: Signal, chips: &[&ChipSignals], mut clean_rows: CleanRows) -> Compared {
        let mut compared = Compared::untested(chips.len());
        let rows = chips.iter().positions(|chip| chip.map(signal).iter().any(|value| !value.is_nan())).collect_vec();
        if let CleanRows::From(first) = &mut clean_rows {
            *first = rows.partition_point(|row| row < first);
        }
        let has_enough_chips = match clean_rows {
            CleanRows::From(first) => rows.len() - first >= 2,
            CleanRows::Peers => rows.len() > MIN_REFERENCE,
            CleanRows::Zero => !rows.is_empty(),
        };
        if !has_enough_chips {
            return compared;
        }
        let having = rows.iter().map(|&row| chips[row]).collect();
        let maps = SignalMaps::new(signal, having, clean_rows, &self.die, &self.bumps, self.drift.in_log_frequency());
        let mut offsets = Array1::zeros(rows.len());
        for test in TESTS.iter().filter(|test| test.signals.contains(&signal)) {
            let outcome = (test.run)(&maps);
            for statistic in outcome.statistics {
                let id = TestId { code: test.code, signal, width: statistic.width };
                let weight = statistic.weight;
                for (&row, score) in rows.iter().zip(statistic.scores) {
                    if !score.p_value.is_nan() {
                        compared.chips[row].tests.push(TestResult { id, weight, score, describe: test.describe });
                    }
                }
                compared.powers.push(TestPower { id, weight, detectable: statistic.detectable });
            }
            for place in outcome.slow_half {
                compared.chips[rows[place]].in_slow_half = true;
            }
            if let Some(more) = outcome.map_offsets {
                offsets += &more;
            }
        }
        for (place, &row) in rows.iter().enumerate() {
            compared.chips[row].departures.push((signal, &maps.residuals.row(place) + offsets[place]));
        }
        compared
    }
}
