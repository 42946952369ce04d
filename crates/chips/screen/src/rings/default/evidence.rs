//! From a chip's tests to its finding.

use super::compare::{ChipResults, TestPower, TestResult, joint_p_value};
use super::ring_test::TestId;
use super::signatures::{faster, level, local};
use crate::ChipReason;
use crate::rings::checks::{Checked, CheckedChip};
use crate::rings::finding::Finding;
use crate::rings::result::{DieMap, Sensitivity};
use crate::signature::{RingSignature, Signal, percent_slower};

/// A local test with a p-value below this names a place, even where another test flagged the chip.
const CLEAR_PLACE: f64 = 0.005;

/// What is known of one chip so far.
#[derive(Clone, Default)]
pub(super) struct ChipEvidence {
    results: ChipResults,
    /// Whether some comparison had enough chips to clear it.
    pub well_compared: bool,
    /// Why it cannot be cleared.
    pub caveat: Option<ChipReason>,
    /// The same, as one of many that differ together. Its own baseline settles that.
    pub lot_caveat: Option<ChipReason>,
}

/// The local test that best says where a signature is. Correlations level off near a strong Trojan
/// and jitter does not, so jitter places any timing signature where it can.
fn best_place(tests: &[TestResult], TestId { code, signal, .. }: TestId) -> Option<&TestResult> {
    let is_same_way = |test: &&TestResult| (test.id.code == faster::CODE) == (code == faster::CODE);
    let highest = |signal: Signal| {
        let local =
            tests.iter().filter(|test| !test.score.rings.is_empty() && test.id.signal == signal).filter(is_same_way);
        local.max_by(|a, b| a.score.rings[0].1.total_cmp(&b.score.rings[0].1))
    };
    match highest(Signal::Jitter) {
        Some(jitter) if signal != Signal::Slowing && jitter.score.p_value < CLEAR_PLACE => Some(jitter),
        _ => highest(signal),
    }
}

/// Whether conditions that may change single rings by `leeway` could give this result. Die-wide slowing has already
/// been allowed for.
fn is_explained(test: &TestResult, leeway: f64) -> bool {
    match (test.id.signal, test.id.width) {
        _ if test.id == level::SLOWING => false,
        (Signal::Slowing, Some(_)) => test.score.effect <= leeway,
        _ => leeway > 0.0,
    }
}

impl ChipEvidence {
    pub fn add(&mut self, results: ChipResults, well_compared: bool) {
        self.results.tests.extend(results.tests);
        // The latest comparison's map is the one shown.
        self.results.departures.splice(..0, results.departures);
        self.results.in_slow_half |= results.in_slow_half;
        self.well_compared |= well_compared;
    }

    pub fn is_tested(&self) -> bool {
        !self.results.tests.is_empty()
    }

    pub fn has_timing_tests(&self) -> bool {
        self.results.tests.iter().any(|test| test.id.signal == Signal::Jitter)
    }

    pub fn finding(&self, chip: &CheckedChip, checked: &Checked, false_alarm: f64) -> Finding {
        let mut tests = self.results.tests.clone();
        let in_slow_half =
            self.results.in_slow_half && joint_p_value(&tests).is_some_and(|(p_value, _)| p_value <= false_alarm);
        if in_slow_half {
            tests.retain(|test| test.id != level::SLOWING);
        }
        let mut caveat = self.weightiest_caveat(chip, checked, in_slow_half);
        if let Some(doubt) = &chip.doubt {
            let was_flagged = joint_p_value(&tests).is_some_and(|(p_value, _)| p_value <= false_alarm);
            tests.iter_mut().filter(|test| is_explained(test, doubt.leeway)).for_each(|test| test.score.p_value = 1.0);
            if doubt.withholds_clear || was_flagged {
                caveat = Some(doubt.reason.clone());
            }
        }
        Finding { caveat, ..self.of_tests(&tests, checked, false_alarm) }
    }

    /// Of all its tests so far; 1 if there are none.
    pub fn p_value(&self) -> f64 {
        joint_p_value(&self.results.tests).map_or(1.0, |(p_value, _)| p_value)
    }

    /// What the tests say, with no caveat.
    pub fn strongest(&self, checked: &Checked, false_alarm: f64) -> Finding {
        self.of_tests(&self.results.tests, checked, false_alarm)
    }

    fn of_tests(&self, tests: &[TestResult], checked: &Checked, false_alarm: f64) -> Finding {
        let Some((p_value, decisive)) = joint_p_value(tests) else { return Finding::untested() };
        let decisive = &tests[decisive];
        let TestId { code, signal, width } = decisive.id;
        let effect = decisive.score.effect;
        let place = best_place(tests, decisive.id);
        let rings = place.map_or(Vec::new(), |test| test.score.rings.clone());
        let is_local = width.is_some() || place.is_some_and(|test| test.score.p_value < CLEAR_PLACE);
        let ring = width.and(rings.first()).map(|&(ring, _)| checked.rings[ring].clone());
        let signature = RingSignature { test: code, signal, effect, width, ring, describe: decisive.describe };
        let flagged = p_value <= false_alarm;
        let map = match place {
            _ if !flagged => None,
            Some(place) if is_local => self.map(place.id.signal, 0.0),
            _ if decisive.id == level::SLOWING => self.map(signal, effect),
            _ => self.map(signal, 0.0),
        };
        Finding {
            p_value,
            flagged,
            evidence: Some(ChipReason::RingSignature(signature)),
            rings,
            is_local,
            map,
            caveat: None,
        }
    }

    fn weightiest_caveat(&self, chip: &CheckedChip, checked: &Checked, in_slow_half: bool) -> Option<ChipReason> {
        let has_own_baseline = chip.baseline.is_some();
        if !self.well_compared && !checked.baseline.is_empty() && !has_own_baseline {
            Some(ChipReason::NotInBaseline)
        } else if !self.well_compared {
            Some(ChipReason::TooFewChips)
        } else if in_slow_half {
            Some(ChipReason::InSlowHalf)
        } else if self.caveat.is_some() || has_own_baseline {
            self.caveat.clone()
        } else {
            self.lot_caveat.clone()
        }
    }

    fn map(&self, signal: Signal, level: f64) -> Option<DieMap> {
        let (_, departures) = self.results.departures.iter().find(|(other, _)| *other == signal)?;
        Some(DieMap::of(signal, &(departures + level)))
    }
}

/// `placed` if the rings have positions.
pub(super) fn sensitivity(powers: &[TestPower], false_alarm: f64, placed: bool) -> Sensitivity {
    let total_weight: f64 = powers.iter().map(|power| power.weight).sum();
    let detectable = |id: TestId| {
        let tests = powers.iter().filter(|power| power.id == id);
        tests.map(|power| (power.detectable)(false_alarm * power.weight / total_weight)).reduce(f64::min)
    };
    let slowing = |id| detectable(id).map(percent_slower);
    Sensitivity {
        die_wide_slowing_percent: slowing(level::SLOWING),
        one_ring_slowing_percent: slowing(local::ONE_RING_SLOWING),
        patch_slowing_percent: if placed { slowing(local::PATCH_SLOWING) } else { None },
        jitter_factor: detectable(level::JITTER).map(f64::exp),
    }
}
