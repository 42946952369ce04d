//! A signal is high around one ring.

use crate::rings::default::filters::WIDTHS;
use crate::rings::default::maps::SignalMaps;
use crate::rings::default::patches::Peaks;
use crate::rings::default::ring_test::{
    Outcome, RingTest, Score, Statistic, TestId, describe_change, local_weight, minor_weight,
};
use crate::rings::die::Die;
use crate::signature::{RingSignature, Signal};

pub(super) const TEST: RingTest = RingTest { code: "local", signals: &Signal::ALL, run, describe };

pub const ONE_RING_SLOWING: TestId = TestId { code: TEST.code, signal: Signal::Slowing, width: Some(WIDTHS[0]) };
pub const PATCH_SLOWING: TestId = TestId { width: Some(WIDTHS[1]), ..ONE_RING_SLOWING };

/// Of the weight of local changes in speed, what goes to those that are faster.
pub(super) const FASTER_SHARE: f64 = 0.04;

fn run(maps: &SignalMaps) -> Outcome {
    let weight = match maps.signal {
        Signal::Slowing => (1.0 - FASTER_SHARE) * local_weight(maps.die),
        _ => 2.0 * minor_weight(maps.die),
    };
    statistics(&maps.peaks, weight, maps.die).into()
}

/// One for each width, which share the weight.
pub(super) fn statistics(peaks: &[Peaks], weight: f64, die: &Die) -> Vec<Statistic> {
    let width_shares = if die.placed { [0.1, 0.85, 0.05] } else { [0.6, 0.3, 0.1] };
    let mut statistics = Vec::new();
    for (place, &Peaks { ref chips, model }) in peaks.iter().enumerate() {
        let scores =
            chips.iter().map(|peak| Score { p_value: peak.p_value, effect: peak.height, rings: peak.rings.clone() });
        statistics.push(Statistic {
            width: Some(WIDTHS[place]),
            weight: weight * width_shares[place],
            scores: scores.collect(),
            detectable: Box::new(move |p| model.visible_height(p)),
        });
    }
    statistics
}

pub(super) fn place(seen: &RingSignature) -> String {
    let preposition = if seen.width == Some(0.0) { "at" } else { "around" };
    format!("{preposition} {}", seen.ring.as_deref().unwrap_or_default())
}

fn describe(seen: &RingSignature) -> String {
    describe_change(seen.signal, seen.effect, &place(seen))
}
