//! The default method: each signature of a Trojan is a calibrated test, and the tests share the false alarms.

mod compare;
mod conclusion;
mod covariance;
mod crowd;
mod cue;
mod filters;
mod patches;
mod peak_chance;

use itertools::Itertools;
use laocoon_tables::stats::{mean, median};
use ndarray::Array1;
use rayon::prelude::*;

use self::compare::{Compared, Comparer, Test};
use self::cue::Cue;
pub(super) use self::cue::percent_slower;
use self::patches::Reference;
use super::checks::{Checked, CheckedChip, list_of};
use super::finding::Findings;
use super::portrait::{MIN_TIMELINE, Portrait, Signal};
use super::{Setting, Settings};
use crate::population::{Comparison, MIN_REFERENCE};
use crate::tail::combine;

/// With fewer golden chips than this, a much larger lot is also compared with itself.
const FEW_GOLDEN: usize = 12;
/// A golden chip is distrusted when a clean set would hold one so odd with less than this chance.
const ODD_GOLDEN_CHANCE: f64 = 0.001;

const BLIND_SPOT: &str = "With no reference, chips are compared only with each other: a lot that is infected throughout, or in a large share of its chips, cannot be seen. Pass --golden or --baseline to rule that out.";
const SLOW_TRAIL: &str = "it is one of many that trail off on the slow side of the lot, further than one process spreads chips: Trojans of several sizes or mixed wafer runs do that; pass --golden or --baseline";

/// What is known of one chip so far.
#[derive(Clone, Default)]
struct Case {
    tests: Vec<Test>,
    departures: Vec<(Signal, Array1<f64>)>,
    /// Whether some comparison had enough chips to clear it.
    well_compared: bool,
    in_slow_half: bool,
    doubt: Option<String>,
    /// Why it is one of many that are slow together. Its own baseline settles that.
    crowd: Option<String>,
}

struct Trial<'a> {
    checked: &'a Checked,
    comparer: Comparer<'a>,
    settings: &'a Settings,
    cases: Vec<Case>,
    findings: Findings,
    visible: Vec<(Cue, f64, compare::Visible)>,
}

pub(super) fn judge(checked: &Checked, settings: &Settings) -> Findings {
    let comparer = Comparer::new(&checked.die, settings.drift.in_log_frequency());
    let cases = vec![Case::default(); checked.lot.len()];
    let mut trial = Trial { checked, comparer, settings, cases, findings: Findings::default(), visible: Vec::new() };
    let lengths = [&checked.lot, &checked.golden, &checked.baseline]
        .map(|chips| median(chips.iter().map(|chip| chip.readings.nrows() as f64)));
    let window = (lengths.into_iter().fold(f64::INFINITY, f64::min) as usize).max(MIN_TIMELINE);
    let draw = |chips: &[CheckedChip], max_windows: usize| -> Vec<Portrait> {
        chips
            .par_iter()
            .map(|chip| {
                Portrait::new(chip.readings.view(), &chip.means, &checked.die, window, max_windows, checked.step)
            })
            .collect()
    };
    // A reference averaged over more windows than the lot would look steadier than clean chips are.
    let lot_windows = (lengths[0] as usize / window).max(1);
    // The calibration runs on one thread, so it starts beside the portraits.
    let calibrate = || checked.golden.is_empty().then(|| Comparison::prepare_among(checked.lot.len()));
    let (_, lot) = rayon::join(calibrate, || draw(&checked.lot, usize::MAX));
    let (golden, baseline) = (draw(&checked.golden, lot_windows), draw(&checked.baseline, usize::MAX));
    let golden = trial.trusted(&golden);
    trial.findings.golden_chips = golden.len();
    let is_faster = golden.len() >= 2 && trial.against_golden(&lot, &golden);
    if !baseline.is_empty() {
        trial.against_baseline(&lot, &baseline);
    } else if is_faster {
        // A Trojan could hide in the lead that the lot has over the golden chips.
        trial.among_peers(&lot, &[]);
    } else if golden.len() < MIN_REFERENCE || golden.len() < FEW_GOLDEN && lot.len() > 2 * golden.len() {
        trial.among_peers(&lot, &golden);
        if golden.len() < MIN_REFERENCE && trial.findings.settings.contains(&Setting::Peers) {
            trial.findings.warnings.push(match golden.len() {
                0 => BLIND_SPOT.to_owned(),
                count => format!("{count} golden chips are too few to judge by ({MIN_REFERENCE} are needed), so the chips are compared mainly with each other: a lot that is infected throughout may not be seen."),
            });
        }
    }
    trial.conclude()
}

/// Each chip's place and die-wide slowing, unless that alone makes a lot of this size suspect.
fn modest_slowings(tests: &[Vec<Test>], false_alarm: f64) -> Vec<(usize, f64)> {
    let modest =
        |test: &&Test| test.cue == Cue::DieWide(Signal::Slowing) && test.p_value * tests.len() as f64 > false_alarm;
    tests.iter().enumerate().filter_map(|(chip, tests)| Some((chip, tests.iter().find(modest)?.effect))).collect()
}

fn values(slowings: &[(usize, f64)]) -> Vec<f64> {
    slowings.iter().map(|&(_, slowing)| slowing).collect()
}

fn joint_p_value(tests: &[Test]) -> Option<(f64, usize)> {
    combine(tests.iter().map(|test| (test.p_value, test.weight)))
}

impl Trial<'_> {
    /// An infected golden chip would widen what counts as clean.
    fn trusted<'p>(&mut self, golden: &'p [Portrait]) -> Vec<&'p Portrait> {
        let compared = self.comparer.run(&golden.iter().collect_vec(), golden.len(), Reference::Peers);
        let is_odd = |chip: usize| {
            joint_p_value(&compared.tests[chip]).is_some_and(|(p, _)| p * (golden.len() as f64) < ODD_GOLDEN_CHANCE)
        };
        let (odd, trusted): (Vec<usize>, Vec<usize>) =
            (0..golden.len()).partition(|&chip| is_odd(chip) && !compared.in_slow_half.contains(&chip));
        if !odd.is_empty() {
            let ids = list_of(odd.iter().map(|&chip| &self.checked.golden[chip].id));
            self.findings
                .warnings
                .push(format!("Left out of the golden set, as they look infected beside the others: {ids}."));
        }
        trusted.into_iter().map(|chip| &golden[chip]).collect()
    }

    /// Returns whether the lot is faster than the golden chips.
    fn against_golden(&mut self, lot: &[Portrait], golden: &[&Portrait]) -> bool {
        let chips = lot.iter().chain(golden.iter().copied()).collect_vec();
        let compared = self.comparer.run(&chips, chips.len(), Reference::From(lot.len()));
        let (ours, theirs) = compared.tests.split_at(lot.len());
        let slowings = modest_slowings(ours, self.settings.false_alarm.get());
        let shift = crowd::shift(&values(&slowings), &values(&modest_slowings(theirs, 0.0)));
        let shift = shift.filter(|_| golden.len() >= MIN_REFERENCE);
        let is_faster = shift.is_some_and(|shift| shift < 0.0);
        if let Some(shift) = shift.filter(|_| !is_faster || lot.len() <= MIN_REFERENCE) {
            let doubt = format!(
                "the lot as a whole is {:.1}% {}",
                percent_slower(shift).abs(),
                match is_faster {
                    true =>
                        "faster than the golden chips, which could hide a Trojan, and too small to compare with itself",
                    false =>
                        "slower than the golden chips: small Trojans in many chips, or another wafer run, temperature or supply",
                }
            );
            let doubted = slowings.iter().filter(|&&(_, slowing)| is_faster || slowing > 0.0);
            doubted.for_each(|&(chip, _)| self.cases[chip].crowd = Some(doubt.clone()));
        }
        if is_faster {
            self.findings.warnings.push("The lot is faster than the golden chips, so they cannot show a Trojan that all of it shares. Check that both were made and measured alike.".to_owned());
        } else if lot.len() >= 3 && (shift.is_some() || 2 * slowings.len() < lot.len()) {
            self.findings.warnings.push("Most of the lot is slower than the golden chips. Another wafer run, temperature or supply would do that too: check that both were made and measured alike.".to_owned());
        }
        self.add(Setting::Golden, compared, 0..lot.len(), golden.len() >= MIN_REFERENCE);
        is_faster
    }

    fn among_peers(&mut self, lot: &[Portrait], golden: &[&Portrait]) {
        // A copy would count its chip twice.
        let originals = self.checked.lot.iter().positions(|chip| chip.copy_of.is_none()).collect_vec();
        let chips = originals.iter().map(|&chip| &lot[chip]).chain(golden.iter().copied()).collect_vec();
        if chips.len() <= MIN_REFERENCE {
            return;
        }
        let compared = self.comparer.run(&chips, originals.len(), Reference::Peers);
        let slowings = modest_slowings(&compared.tests, self.settings.false_alarm.get());
        let total: f64 = compared.visible.iter().map(|&(_, weight, _)| weight).sum();
        let share = Cue::DieWide(Signal::Slowing).weight(&self.checked.die) / total;
        // Where a chip of ordinary speed is plainly suspect, this lot's Trojan shows in other ways than by speed.
        let is_plainly_suspect = |chip: usize| {
            let joint = joint_p_value(&compared.tests[chip]);
            joint.is_some_and(|(p_value, _)| p_value * originals.len() as f64 <= self.settings.false_alarm.get())
        };
        let trail = crowd::slow_trail(&values(&slowings), share).filter(|&core_end| {
            golden.len() < MIN_REFERENCE
                && !slowings.iter().any(|&(chip, slowing)| slowing <= core_end && is_plainly_suspect(chip))
        });
        if let Some(core_end) = trail {
            for &(chip, _) in slowings.iter().filter(|&&(_, slowing)| slowing > core_end) {
                self.cases[originals[chip]].crowd = Some(SLOW_TRAIL.to_owned());
            }
        }
        self.add(Setting::Peers, compared, originals.into_iter(), true);
        for (place, chip) in self.checked.lot.iter().enumerate() {
            chip.copy_of.inspect(|&original| self.cases[place] = self.cases[original].clone());
        }
    }

    fn against_baseline(&mut self, lot: &[Portrait], baseline: &[Portrait]) {
        let pairs =
            self.checked.lot.iter().enumerate().filter_map(|(place, chip)| Some((place, chip.baseline?))).collect_vec();
        let changes = pairs.iter().map(|&(chip, earlier)| lot[chip].since(&baseline[earlier])).collect_vec();
        let compared = self.comparer.run(&changes.iter().collect_vec(), changes.len(), Reference::Zero);
        let (drift, allowed) = (self.settings.drift.in_log_frequency(), self.settings.drift.percent());
        let slowings = changes.iter().map(|change| mean(change.map(Signal::Slowing).iter().copied())).collect_vec();
        for ((&(chip, _), change), &slowing) in pairs.iter().zip(&changes).zip(&slowings) {
            let (noise, percent) = (5.0 * change.error, percent_slower(slowing).abs());
            if slowing > (drift / 4.0).max(noise) {
                self.cases[chip].doubt = Some(format!(
                    "{percent:.2}% slower than its baseline, which a Trojan or test conditions could cause (--drift {allowed})"
                ));
            } else if -slowing > drift.max(noise) {
                self.cases[chip].doubt = Some(format!(
                    "{percent:.2}% faster than its baseline: the test conditions differ, or the baseline was not clean"
                ));
            }
        }
        if slowings.iter().all(|&slowing| slowing > drift) && !slowings.is_empty() {
            self.findings.warnings.push(format!("Every chip is more than {allowed}% slower than its baseline. A much warmer room or a lower supply would do that too: measure a trusted chip again to rule it out."));
        }
        self.add(Setting::Baseline, compared, pairs.iter().map(|pair| pair.0), true);
    }

    fn add(&mut self, setting: Setting, compared: Compared, chips: impl Iterator<Item = usize>, well_compared: bool) {
        for (place, ((chip, tests), departures)) in chips.zip(compared.tests).zip(compared.departures).enumerate() {
            let case = &mut self.cases[chip];
            case.tests.extend(tests);
            case.departures.splice(..0, departures);
            case.well_compared |= well_compared;
            case.in_slow_half |= compared.in_slow_half.binary_search(&place).is_ok();
        }
        self.visible.extend(compared.visible);
        self.findings.settings.push(setting);
    }
}
