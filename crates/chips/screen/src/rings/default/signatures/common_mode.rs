//! The whole die's speed jumps between readings.

use crate::population::Allowance;
use crate::rings::default::die_wide::DieWide;
use crate::rings::default::maps::SignalMaps;
use crate::rings::default::ring_test::{Outcome, RingTest};
use crate::signature::{RingSignature, Signal};

pub(super) const TEST: RingTest = RingTest { code: "common-mode", signals: &[Signal::Jitter], run, describe };

fn run(maps: &SignalMaps) -> Outcome {
    let figure = DieWide {
        allowance: Allowance { min_spread: 0.3, max_degrees_of_freedom: 12.0 },
        run_to_run: 8_f64.ln(),
        is_hard_bound: true,
        ..DieWide::timing(maps)
    };
    figure.test(&maps.chips.iter().map(|chip| chip.common_mode_jitter).collect(), maps).statistics.into()
}

fn describe(seen: &RingSignature) -> String {
    format!("the whole die's speed jumps {:.1} times as much between readings", seen.effect.exp())
}
