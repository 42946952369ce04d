//! The second step: the lot against the reference, against its baseline, or against itself.

use itertools::Itertools;
use laocoon_tables::stats::mean;

use super::compare::{ChipResults, Compared, Comparer, TestPower, TestResult, joint_p_value};
use super::evidence::{ChipEvidence, sensitivity};
use super::patches::CleanRows;
use super::reference::{Reference, signals_of};
use super::signatures::level;
use super::{lot_shift, shared};
use crate::population::{Comparison, MIN_REFERENCE};
use crate::rings::checks::Checked;
use crate::rings::finding::{Finding, Findings};
use crate::rings::result::Basis;
use crate::rings::signals::ChipSignals;
use crate::signature::{Signal, percent_slower};
use crate::{ChipReason, FalseAlarmRate, ScreenError, Warning};

/// With fewer golden chips than this, a much larger lot is also compared with itself.
const FEW_GOLDEN: usize = 12;

/// From this many rings on, knowing their places finds a patch much sooner.
const MANY_RINGS: usize = 16;

/// The comparisons made so far.
struct Comparisons<'a> {
    checked: &'a Checked,
    comparer: &'a Comparer,
    false_alarm: f64,
    /// For each chip of the lot.
    evidence: Vec<ChipEvidence>,
    powers: Vec<TestPower>,
    findings: Findings,
}

pub(in crate::rings) fn judge(
    checked: &Checked,
    reference: &Reference,
    comparer: &Comparer,
    false_alarm: FalseAlarmRate,
) -> Result<Findings, ScreenError> {
    if reference.rings != checked.rings {
        return Err(ScreenError::ReferenceMismatch);
    }
    let golden = &reference.chips[..];
    let mut findings = Findings { golden_chips: golden.len(), ..Findings::default() };
    if !reference.outliers.is_empty() {
        findings.warnings.push(Warning::GoldenChipsLeftOut { chips: reference.outliers.clone() });
    }
    // The calibration runs on one thread, so it starts beside the signals.
    let calibrate = || {
        if golden.is_empty() {
            Comparison::prepare_among(checked.lot.len());
        }
    };
    let ((), lot) = rayon::join(calibrate, || signals_of(&checked.lot, checked, reference.window, usize::MAX));
    let evidence = vec![ChipEvidence::default(); lot.len()];
    let mut comparisons =
        Comparisons { checked, comparer, false_alarm: false_alarm.get(), evidence, powers: Vec::new(), findings };
    let is_faster = golden.len() >= 2 && comparisons.against_golden(&lot, golden);
    if !checked.baseline.is_empty() {
        comparisons.against_baseline(&lot, &signals_of(&checked.baseline, checked, reference.window, usize::MAX));
    } else if is_faster {
        // A Trojan could hide in the lead that the lot has over the golden chips.
        comparisons.among_peers(&lot, &[]);
    } else if golden.len() < MIN_REFERENCE || golden.len() < FEW_GOLDEN && lot.len() > 2 * golden.len() {
        comparisons.among_peers(&lot, golden);
        if golden.len() < MIN_REFERENCE && comparisons.findings.compared_with.contains(&Basis::Peers) {
            comparisons.findings.warnings.push(match golden.len() {
                0 => Warning::NoReference,
                chips => Warning::FewGoldenChips { chips },
            });
        }
    }
    Ok(comparisons.conclude())
}

/// Each chip's place and die-wide slowing, unless that alone makes a lot of this size suspect.
fn modest_slowings(chips: &[ChipResults], false_alarm: f64) -> Vec<(usize, f64)> {
    let is_modest =
        |test: &&TestResult| test.id == level::SLOWING && test.score.p_value * chips.len() as f64 > false_alarm;
    let slowing = |(place, chip): (usize, &ChipResults)| Some((place, chip.tests.iter().find(is_modest)?.score.effect));
    chips.iter().enumerate().filter_map(slowing).collect()
}

fn values(slowings: &[(usize, f64)]) -> Vec<f64> {
    slowings.iter().map(|&(_, slowing)| slowing).collect()
}

impl Comparisons<'_> {
    /// Returns whether the lot is faster than the golden chips.
    fn against_golden(&mut self, lot: &[ChipSignals], golden: &[ChipSignals]) -> bool {
        let chips = lot.iter().chain(golden).collect_vec();
        let compared = self.comparer.run(&chips, chips.len(), CleanRows::From(lot.len()));
        let (of_lot, of_golden) = compared.chips.split_at(lot.len());
        let slowings = modest_slowings(of_lot, self.false_alarm);
        let has_enough_golden = golden.len() >= MIN_REFERENCE;
        let shift = if has_enough_golden {
            lot_shift::against_golden(
                &values(&slowings),
                &values(&modest_slowings(of_golden, 0.0)),
                self.checked.extra_leverage,
            )
        } else {
            None
        };
        let is_faster = shift.is_some_and(|shift| shift < 0.0);
        if let Some(shift) = shift {
            let percent = percent_slower(shift).abs();
            for &(chip, slowing) in &slowings {
                if is_faster && lot.len() <= MIN_REFERENCE {
                    self.evidence[chip].lot_caveat = Some(ChipReason::LotFasterThanGolden { percent });
                } else if !is_faster && slowing > 0.0 {
                    self.evidence[chip].lot_caveat = Some(ChipReason::LotSlowerThanGolden { percent });
                }
            }
        }
        if is_faster {
            self.findings.warnings.push(Warning::LotFasterThanGolden);
        } else if lot.len() >= 3 && (shift.is_some() || 2 * slowings.len() < lot.len()) {
            self.findings.warnings.push(Warning::LotSlowerThanGolden);
        }
        self.add(Basis::Golden, compared, 0..lot.len(), has_enough_golden);
        if has_enough_golden {
            self.look_for_shared_difference(lot, golden);
        }
        is_faster
    }

    /// Chips that are plainly suspect by themselves are left out, so that a few cannot pass for all.
    fn look_for_shared_difference(&mut self, lot: &[ChipSignals], golden: &[ChipSignals]) {
        let checked = self.checked;
        let is_ordinary = |&chip: &usize| {
            checked.lot[chip].copy_of.is_none() && self.evidence[chip].p_value() * lot.len() as f64 > self.false_alarm
        };
        let ordinary = (0..lot.len()).filter(is_ordinary).collect_vec();
        if ordinary.len() < 3 {
            return;
        }
        let chips = ordinary.iter().map(|&chip| &lot[chip]).collect_vec();
        let Some(mut shared) = shared::test(&chips, golden, checked.extra_leverage, self.comparer) else { return };
        let leeway =
            mean(ordinary.iter().map(|&chip| checked.lot[chip].doubt.as_ref().map_or(0.0, |doubt| doubt.leeway)));
        let decisive = joint_p_value(&shared.results.tests).map(|(_, place)| &shared.results.tests[place]);
        if shared.p_value > self.false_alarm || decisive.is_none_or(|test| test.score.effect <= leeway) {
            return;
        }
        let mut evidence = ChipEvidence::default();
        evidence.add(std::mem::take(&mut shared.results), true);
        let finding = Finding { p_value: shared.p_value, ..evidence.strongest(checked, self.false_alarm) };
        self.evidence.iter_mut().for_each(|evidence| evidence.caveat = Some(ChipReason::SharesLotDifference));
        self.findings.shared = Some(finding);
    }

    fn among_peers(&mut self, lot: &[ChipSignals], golden: &[ChipSignals]) {
        // A copy would count its chip twice.
        let originals = self.checked.lot.iter().positions(|chip| chip.copy_of.is_none()).collect_vec();
        let chips = originals.iter().map(|&chip| &lot[chip]).chain(golden).collect_vec();
        if chips.len() <= MIN_REFERENCE {
            return;
        }
        let compared = self.comparer.run(&chips, originals.len(), CleanRows::Peers);
        if golden.len() < MIN_REFERENCE {
            for chip in self.slow_tail(&compared) {
                self.evidence[originals[chip]].lot_caveat = Some(ChipReason::InSlowTail);
            }
        }
        self.add(Basis::Peers, compared, originals.into_iter(), true);
        for (place, chip) in self.checked.lot.iter().enumerate() {
            if let Some(original) = chip.copy_of {
                self.evidence[place] = self.evidence[original].clone();
            }
        }
    }

    /// The chips that trail off on the slow side, further than one process spreads them.
    fn slow_tail(&self, compared: &Compared) -> Vec<usize> {
        let slowings = modest_slowings(&compared.chips, self.false_alarm);
        let total_weight: f64 = compared.powers.iter().map(|power| power.weight).sum();
        let Some(core_end) = lot_shift::slow_trail(&values(&slowings), level::SLOWING_WEIGHT / total_weight) else {
            return Vec::new();
        };
        // Where a chip of ordinary speed is plainly suspect, this lot's Trojan shows in other ways than by speed.
        let is_plainly_suspect = |chip: usize| {
            let joint = joint_p_value(&compared.chips[chip].tests);
            joint.is_some_and(|(p_value, _)| p_value * compared.chips.len() as f64 <= self.false_alarm)
        };
        if slowings.iter().any(|&(chip, slowing)| slowing <= core_end && is_plainly_suspect(chip)) {
            return Vec::new();
        }
        slowings.iter().filter(|&&(_, slowing)| slowing > core_end).map(|&(chip, _)| chip).collect()
    }

    fn against_baseline(&mut self, lot: &[ChipSignals], baseline: &[ChipSignals]) {
        let pairs =
            self.checked.lot.iter().enumerate().filter_map(|(place, chip)| Some((place, chip.baseline?))).collect_vec();
        let change = |&(chip, earlier): &(usize, usize)| {
            lot[chip].since(&baseline[earlier], self.checked.lot[chip].slowing_since_baseline.as_ref())
        };
        let changes = pairs.iter().map(change).collect_vec();
        let compared = self.comparer.run(&changes.iter().collect_vec(), changes.len(), CleanRows::Zero);
        let drift = self.comparer.drift.in_log_frequency();
        let drift_percent = self.comparer.drift.percent();
        let slowings = changes.iter().map(|change| mean(change.map(Signal::Slowing).iter().copied())).collect_vec();
        for ((&(chip, _), change), &slowing) in pairs.iter().zip(&changes).zip(&slowings) {
            let noise = 5.0 * change.error;
            let percent = percent_slower(slowing).abs();
            if slowing > (drift / 4.0).max(noise) {
                self.evidence[chip].caveat = Some(ChipReason::SlowerThanBaseline { percent, drift_percent });
            } else if -slowing > drift.max(noise) {
                self.evidence[chip].caveat = Some(ChipReason::FasterThanBaseline { percent });
            }
        }
        if slowings.iter().all(|&slowing| slowing > drift) && !slowings.is_empty() {
            self.findings.warnings.push(Warning::AllSlowerThanBaseline { drift_percent });
        }
        self.add(Basis::Baseline, compared, pairs.iter().map(|pair| pair.0), true);
    }

    fn add(&mut self, basis: Basis, compared: Compared, chips: impl Iterator<Item = usize>, well_compared: bool) {
        for (chip, results) in chips.zip(compared.chips) {
            self.evidence[chip].add(results, well_compared);
        }
        self.powers.extend(compared.powers);
        self.findings.compared_with.push(basis);
    }

    fn conclude(self) -> Findings {
        let Self { checked, false_alarm, evidence, powers, mut findings, .. } = self;
        let chips = || evidence.iter().zip(&checked.lot);
        let untimed = chips().filter(|(evidence, _)| evidence.is_tested() && !evidence.has_timing_tests());
        let untimed = untimed.map(|(_, chip)| chip.id.clone()).collect_vec();
        if !untimed.is_empty() && evidence.iter().any(ChipEvidence::has_timing_tests) {
            findings.warnings.push(Warning::TooFewReadingsForTiming { chips: untimed });
        }
        if evidence.iter().any(|evidence| evidence.well_compared) {
            findings.sensitivity = Some(sensitivity(&powers, false_alarm, checked.die.placed));
            if !checked.die.placed && checked.rings.len() >= MANY_RINGS {
                findings.warnings.push(Warning::RingsNotPlaced);
            }
        }
        findings.chips = chips().map(|(evidence, chip)| evidence.finding(chip, checked, false_alarm)).collect();
        findings
    }
}
