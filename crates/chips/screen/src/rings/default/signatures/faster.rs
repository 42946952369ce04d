//! Rings are faster around one place: logic that was taken out, rerouted or given a stronger supply.

use super::local::{self, FASTER_SHARE};
use crate::assumptions::DISTURBED_BASELINE;
use crate::rings::default::maps::SignalMaps;
use crate::rings::default::patches::CleanRows;
use crate::rings::default::ring_test::{Outcome, RingTest, local_weight};
use crate::signature::{RingSignature, Signal};

pub const CODE: &str = "faster";
pub(super) const TEST: RingTest = RingTest { code: CODE, signals: &[Signal::Slowing], run, describe };

fn run(maps: &SignalMaps) -> Outcome {
    let mut statistics = local::statistics(&maps.troughs, FASTER_SHARE * local_weight(maps.die), maps.die);
    if maps.clean_rows == CleanRows::Zero {
        for score in statistics.iter_mut().flat_map(|statistic| &mut statistic.scores) {
            if score.effect < DISTURBED_BASELINE * maps.drift {
                score.p_value = 1.0;
            }
        }
    }
    statistics.into()
}

fn describe(seen: &RingSignature) -> String {
    format!("{:.2}% fast {}", 100.0 * seen.effect.exp_m1(), local::place(seen))
}
