//! A signal's mean over the die is high.

use crate::population::Allowance;
use crate::rings::default::die_wide::DieWide;
use crate::rings::default::maps::SignalMaps;
use crate::rings::default::ring_test::{Outcome, RingTest, TestId, describe_change};
use crate::signature::{RingSignature, Signal};

pub(super) const TEST: RingTest = RingTest { code: "level", signals: &Signal::ALL, run, describe };

pub const SLOWING: TestId = TestId { code: TEST.code, signal: Signal::Slowing, width: None };
pub const JITTER: TestId = TestId { signal: Signal::Jitter, ..SLOWING };
/// The weight that all others are relative to.
pub const SLOWING_WEIGHT: f64 = 1.0;

fn run(maps: &SignalMaps) -> Outcome {
    let mut figure = DieWide::timing(maps);
    if maps.signal == Signal::Slowing {
        let min_spread = maps.error / (maps.die.ring_count() as f64).sqrt();
        figure.weight = SLOWING_WEIGHT;
        figure.allowance = Allowance { min_spread, max_degrees_of_freedom: f64::INFINITY };
        figure.run_to_run = maps.drift;
        figure.within_run_share = 0.05;
    } else if maps.signal == Signal::NeighbourCorrelation {
        // A disturbed bench moves many rings at once.
        figure.allowance.max_degrees_of_freedom = 4.0;
        figure.run_to_run = 1.0;
    }
    let result = figure.test(&maps.levels, maps);
    let mut outcome = Outcome::from(result.statistics);
    // With the level in it, a map shows a die-wide effect too; but speed varies far more by chip than by ring.
    if maps.signal == Signal::Slowing {
        outcome.slow_half = result.high_half;
    } else {
        outcome.map_offsets = Some(result.excess);
    }
    outcome
}

fn describe(seen: &RingSignature) -> String {
    describe_change(seen.signal, seen.effect, "across the die")
}
