//! From each chip's tests to its finding.

use itertools::Itertools;

use super::compare::Test;
use super::cue::Cue;
use super::{Case, Trial, joint_p_value, percent_slower};
use crate::population::MIN_REFERENCE;
use crate::rings::checks::{CheckedChip, list_of};
use crate::rings::finding::{DieMap, Finding, Findings, Sensitivity};
use crate::rings::portrait::Signal;

/// A local test with a p-value below this names a place, even where another test flagged the chip.
const CLEAR_PLACE: f64 = 0.005;

/// The local test that best says where a signature is. Correlations level off near a strong Trojan
/// and jitter does not, so jitter places any timing signature where it can.
fn best_place(tests: &[Test], signal: Signal) -> Option<&Test> {
    let highest = |signal: Signal| {
        let local = tests.iter().filter(|test| !test.rings.is_empty() && test.cue.signal() == signal);
        local.max_by(|a, b| a.rings[0].1.total_cmp(&b.rings[0].1))
    };
    highest(Signal::Jitter).filter(|test| signal != Signal::Slowing && test.p_value < CLEAR_PLACE).or(highest(signal))
}

impl Trial<'_> {
    pub(super) fn conclude(mut self) -> Findings {
        let tested = self.cases.iter().zip(&self.checked.lot).filter(|(case, _)| !case.tests.is_empty());
        let (timed, untimed): (Vec<_>, Vec<_>) =
            tested.partition(|(case, _)| case.tests.iter().any(|test| test.cue.signal() == Signal::Jitter));
        if !timed.is_empty() && !untimed.is_empty() {
            let ids = list_of(untimed.iter().map(|(_, chip)| &chip.id));
            self.findings.warnings.push(format!("{ids}: too few readings for the tests of jitter and correlation."));
        }
        self.findings.sensitivity = self.cases.iter().any(|case| case.well_compared).then(|| self.sensitivity());
        self.findings.chips =
            self.cases.iter().zip(&self.checked.lot).map(|(case, chip)| self.finding(case, chip)).collect();
        self.findings
    }

    fn sensitivity(&self) -> Sensitivity {
        let total: f64 = self.visible.iter().map(|(_, weight, _)| weight).sum();
        let visible = |wanted: Cue| {
            let cues = self.visible.iter().filter(|(cue, ..)| *cue == wanted);
            cues.map(|(_, weight, rise)| rise(self.settings.false_alarm.get() * weight / total)).reduce(f64::min)
        };
        let slowing = |cue| visible(cue).map(percent_slower);
        Sensitivity {
            die_wide_slowing_percent: slowing(Cue::DieWide(Signal::Slowing)),
            one_ring_slowing_percent: slowing(Cue::Local(Signal::Slowing, 0)),
            patch_slowing_percent: slowing(Cue::Local(Signal::Slowing, 1)).filter(|_| self.checked.die.placed),
            jitter_factor: visible(Cue::DieWide(Signal::Jitter)).map(f64::exp),
        }
    }

    fn finding(&self, case: &Case, chip: &CheckedChip) -> Finding {
        let lacking = (!case.well_compared).then(|| match (self.checked.baseline.is_empty(), chip.baseline) {
            (false, None) => "no usable chip of the baseline has its id or its pattern of rings".to_owned(),
            _ => format!("too few chips to show how much clean ones differ: it takes {MIN_REFERENCE} golden chips, a lot of {}, or --baseline", MIN_REFERENCE + 1),
        });
        let is_flagged = |p_value| p_value <= self.settings.false_alarm.get();
        let in_slow_half =
            case.in_slow_half && joint_p_value(&case.tests).is_some_and(|(p_value, _)| is_flagged(p_value));
        let halves = in_slow_half.then(|| "the lot falls into a fast and a slow group of similar size, and this chip is slow: a Trojan or a second wafer run could cause that".to_owned());
        let tests = case
            .tests
            .iter()
            .filter(|test| !(in_slow_half && test.cue == Cue::DieWide(Signal::Slowing)))
            .cloned()
            .collect_vec();
        let doubt =
            lacking.or(halves).or(case.doubt.clone()).or(case.crowd.clone().filter(|_| chip.baseline.is_none()));
        let Some((p_value, decisive)) = joint_p_value(&tests) else { return Finding { doubt, ..Finding::untested() } };
        let decisive = &tests[decisive];
        let place = best_place(&tests, decisive.cue.signal());
        let rings = place.map_or(Vec::new(), |test| test.rings.clone());
        let is_local = matches!(decisive.cue, Cue::Local(..)) || place.is_some_and(|test| test.p_value < CLEAR_PLACE);
        let ring = rings.first().map_or("", |&(ring, _)| &self.checked.rings[ring]);
        let flagged = is_flagged(p_value);
        let shown = place.filter(|_| is_local).unwrap_or(decisive).cue.signal();
        let level = if is_local || decisive.cue != Cue::DieWide(Signal::Slowing) { 0.0 } else { decisive.effect };
        let map = case.departures.iter().find(|(signal, _)| *signal == shown).filter(|_| flagged);
        Finding {
            p_value,
            flagged,
            seen: decisive.cue.describe(decisive.effect, ring),
            rings,
            is_local,
            map: map.map(|(signal, values)| DieMap::of(*signal, &(values + level))),
            doubt,
        }
    }
}
