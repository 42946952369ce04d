//! A timing signal's mean over the die is low.

use crate::rings::default::die_wide::DieWide;
use crate::rings::default::maps::SignalMaps;
use crate::rings::default::ring_test::{Outcome, RingTest, describe_change, minor_weight};
use crate::signature::{RingSignature, Signal};

pub(super) const TEST: RingTest =
    RingTest { code: "lowered", signals: &[Signal::Jitter, Signal::Autocorrelation], run, describe };

fn run(maps: &SignalMaps) -> Outcome {
    let figure = DieWide { weight: minor_weight(maps.die) / 4.0, ..DieWide::timing(maps) };
    figure.test(&-&maps.levels, maps).statistics.into()
}

fn describe(seen: &RingSignature) -> String {
    describe_change(seen.signal, -seen.effect, "across the die")
}
