//! The rings' speeds depart from the design's pattern in no one place: a wide slope, or many sites.

use crate::rings::default::die_wide::DieWide;
use crate::rings::default::maps::SignalMaps;
use crate::rings::default::patches::CleanRows;
use crate::rings::default::ring_test::{Outcome, RingTest};
use crate::signature::{RingSignature, Signal};

pub(super) const TEST: RingTest = RingTest { code: "unevenness", signals: &[Signal::Slowing], run, describe };

fn run(maps: &SignalMaps) -> Outcome {
    let rings = maps.die.ring_count();
    if maps.clean_rows == CleanRows::Zero || rings <= 2 {
        return Outcome::default();
    }
    let mut figure = DieWide::timing(maps);
    figure.allowance.min_spread = (2.0 * rings as f64).sqrt().recip();
    figure.test(&maps.roughness.mapv(|spread| spread.max(maps.error).ln()), maps).statistics.into()
}

fn describe(seen: &RingSignature) -> String {
    format!("ring speeds are {:.1} times as uneven as on clean chips", seen.effect.exp())
}
