//! A lot against golden chips, or against itself.

use itertools::Itertools;
use laocoon_tables::{Lot, Purpose};

use super::dies::Standardiser;
use super::lot_wide::{Shift, Standing, Weight};
use super::result::{ParameterScreening, TestLocation};
use super::scoring::{Chips, Peak, Peaks, Scorer};
use super::tails::SetAside;
use super::wild_chips::{SHOW_THEIR_TAILS, WildChips};
use crate::algebra::thinned;
use crate::conditions::Gap;
use crate::population::MIN_REFERENCE;
use crate::rings::Basis;
use crate::{
    ChipReason, ChipReasons, ChipVerdict, FalseAlarmRate, ScreenError, Screening, SharedDifference, Verdict, Warning,
};

/// So many chips of a wafer or batch show where it lies. Fewer than the second say nothing of it as a whole.
const ENOUGH_TO_STAND: usize = 12;
const LEAST_TO_SHARE: usize = 3;
const MOST_TO_STAND: usize = 1000;
/// A chip that lacks a larger share of the tests that most chips have cannot be cleared.
const MAX_MISSING_SHARE: f64 = 0.25;
/// A gap in the conditions that could change speeds by less than this, some 4 degrees, is let pass.
const SMALL_GAP: f64 = 0.01;

type Verdicts = Vec<ChipVerdict<TestLocation>>;

pub(super) fn unjudged(id: &str, reason: ChipReason) -> ChipVerdict<TestLocation> {
    let reason = ChipReasons(vec![reason]).into();
    ChipVerdict { id: id.to_owned(), verdict: Verdict::Inconclusive, p_value: 1.0, reason, locations: Vec::new() }
}

/// Evidence of a Trojan outweighs a caveat.
pub(super) fn withhold_clear(chip: &mut ChipVerdict<TestLocation>, caveat: ChipReason) {
    if chip.verdict == Verdict::Clear {
        chip.verdict = Verdict::Inconclusive;
        chip.reason = ChipReasons(vec![caveat]).into();
    }
}

/// `golden` has the lot's tests and conditions.
pub(super) fn screen(
    lot: &Lot,
    golden: Option<&Lot>,
    false_alarm: FalseAlarmRate,
) -> Result<ParameterScreening, ScreenError> {
    let golden_chips = golden.map_or(0, |golden| golden.chips.len());
    let golden = golden.filter(|golden| golden.chips.len() >= MIN_REFERENCE);
    let mut warnings = Vec::new();
    if golden.is_none() && lot.chips.len() <= MIN_REFERENCE {
        let chips = lot.chips.iter().map(|chip| unjudged(&chip.id, ChipReason::TooFewChips)).collect();
        let screening = Screening::new(chips, false_alarm, warnings);
        return Ok(ParameterScreening {
            screening,
            compared_with: Vec::new(),
            golden_chips,
            smallest_visible: Vec::new(),
        });
    }
    let standardiser = Standardiser::fit(golden.unwrap_or(lot), lot);
    if standardiser.tests.is_empty() {
        return Err(ScreenError::NoUsableTest);
    }
    if standardiser.tests.len() < lot.rings.len() {
        let unused = (0..lot.rings.len()).filter(|test| standardiser.tests.binary_search(test).is_err());
        warnings.push(Warning::TestsLeftOut { tests: unused.map(|test| lot.rings[test].clone()).collect() });
    }
    let chips = Chips::new(&standardiser, lot, golden.is_none());
    let golden_dies = golden.map(|golden| Chips::new(&standardiser, golden, true));
    let clean_count = standardiser.sample.len();
    let set_aside = if golden.is_some() && clean_count >= SHOW_THEIR_TAILS {
        SetAside::NONE
    } else {
        SetAside::few_of(clean_count)
    };
    let clean = golden_dies.as_ref().unwrap_or(&chips);
    let scorer = Scorer::fit(&standardiser, lot, clean, set_aside);
    let has_result =
        |test| standardiser.sample.iter().filter(|&&chip| !clean.dies.scores[[chip, test]].is_nan()).count();
    let usual_tests = (0..standardiser.tests.len()).filter(|&test| 20 * has_result(test) >= 19 * clean_count).collect();
    let mut judge = Judge {
        lot,
        chips: &chips,
        scorer: &scorer,
        usual_tests,
        wild_chips: WildChips::find(&scorer, clean, &standardiser, golden.is_some()),
        false_alarm,
        verdicts: lot.chips.iter().map(|chip| unjudged(&chip.id, ChipReason::TooFewChips)).collect(),
    };
    let gap_of =
        |chip: usize| chips.dies.gaps[chip].as_ref().filter(|gap| gap.is_quantity() && gap.explainable > SMALL_GAP);
    let (covered, uncovered): (Vec<_>, Vec<_>) = (0..lot.chips.len()).partition(|&chip| gap_of(chip).is_none());
    let mut shared = None;
    if golden.is_some() {
        shared = judge.against_golden(covered, clean_count, &mut warnings);
    } else {
        judge.judge(&covered, None);
        warnings.push(if golden_chips == 0 {
            Warning::NoReference
        } else {
            Warning::FewGoldenChips { chips: golden_chips }
        });
    }
    for group in uncovered.into_iter().into_group_map_by(|&chip| gap_of(chip).map(|gap| gap.key)).into_values() {
        judge.among_themselves(&group);
    }
    let mut screening = Screening::new(judge.verdicts, false_alarm, warnings);
    screening.account.corrected_for = standardiser.corrected_for();
    shared.into_iter().for_each(|shared| screening.share(shared));
    Ok(ParameterScreening {
        screening,
        compared_with: vec![if golden.is_some() { Basis::Golden } else { Basis::Peers }],
        golden_chips,
        smallest_visible: scorer.visible_changes(false_alarm.get()),
    })
}

struct Judge<'a> {
    lot: &'a Lot,
    chips: &'a Chips,
    scorer: &'a Scorer<'a>,
    /// Those that nearly every clean chip has.
    usual_tests: Vec<usize>,
    wild_chips: WildChips,
    false_alarm: FalseAlarmRate,
    verdicts: Verdicts,
}

fn not_covered(gap: &Gap) -> ChipReason {
    ChipReason::ConditionNotCovered { uncovered: gap.uncovered.clone(), against_baseline: false }
}

impl Judge<'_> {
    /// Each wafer and batch is placed against the golden chips by itself. Gives the weightiest difference that one shares.
    fn against_golden(
        &mut self,
        chips: Vec<usize>,
        golden_chips: usize,
        warnings: &mut Vec<Warning>,
    ) -> Option<SharedDifference<TestLocation>> {
        let lot = self.lot;
        let homes = [Purpose::Lot, Purpose::Wafer, Purpose::Batch].map(|purpose| lot.identity(purpose));
        let by_home =
            chips.into_iter().into_group_map_by(|&chip| homes.map(|home| home.map(|it| &lot.chips[chip].identity[it])));
        let (mut groups, small): (Vec<_>, Vec<_>) =
            by_home.into_values().sorted().partition(|group| group.len() >= ENOUGH_TO_STAND);
        groups.push(small.concat().into_iter().sorted().collect());
        groups.retain(|group| !group.is_empty());
        let mut shifts = Vec::new();
        for group in &groups {
            let standings = self.scorer.standings(self.chips, &thinned(group.clone(), MOST_TO_STAND), golden_chips);
            self.judge(group, if group.len() >= ENOUGH_TO_STAND { Some(&standings) } else { None });
            let shift = standings[0].shift(self.scorer.model(), groups.len(), self.false_alarm.get());
            let Some(Shift { statistic, p_value, weight }) = shift.filter(|_| group.len() >= LEAST_TO_SHARE) else {
                continue;
            };
            if weight != Weight::Ordinary {
                group
                    .iter()
                    .for_each(|&chip| withhold_clear(&mut self.verdicts[chip], ChipReason::SharesLotDifference));
            }
            shifts.push((
                weight,
                self.scorer.describe(self.scorer.model(), statistic, |it| standings[0].centre(it), p_value),
            ));
        }
        let (weight, Peak { p_value, signature, locations }) = shifts.into_iter().min_by_key(|(weight, _)| *weight)?;
        if weight == Weight::Ordinary {
            warnings.push(Warning::LotDiffersFromGolden { signature });
            return None;
        }
        let evidence = ChipReason::TestSignature(signature);
        Some(SharedDifference { evidence, p_value, is_suspect: weight == Weight::Suspect, locations })
    }

    fn judge(&mut self, chips: &[usize], standings: Option<&[Standing]>) {
        // A part at a time, as only the verdicts are kept.
        for part in chips.chunks(8192) {
            for (&chip, peaks) in part.iter().zip(self.scorer.peaks(self.chips, part, standings)) {
                self.verdicts[chip] = self.verdict(chip, peaks, standings.is_some());
            }
        }
    }

    fn verdict(&self, chip: usize, peaks: Peaks, stands_with_its_lot: bool) -> ChipVerdict<TestLocation> {
        let id = &self.lot.chips[chip].id;
        let tests = self.usual_tests.len();
        let missing = self.usual_tests.iter().filter(|&&test| self.chips.dies.scores[[chip, test]].is_nan()).count();
        let Some(Peak { p_value, signature, mut locations }) = peaks.sure else {
            return unjudged(id, ChipReason::TestsMissing { missing, tests });
        };
        let p_value = p_value.max(self.wild_chips.least_p_value(p_value, &signature));
        let rate = self.false_alarm.get();
        let if_plain =
            |peak: Option<Peak>| peak.filter(|peak| peak.p_value * self.lot.chips.len().max(100) as f64 <= rate);
        let unseen = self.chips.dies.gaps[chip].as_ref().filter(|gap| !gap.is_quantity() && !stands_with_its_lot);
        let (verdict, reason) = if let Some(gap) = unseen
            && p_value <= rate
        {
            (Verdict::Inconclusive, Some(not_covered(gap)))
        } else if p_value <= rate {
            (Verdict::Suspect, Some(ChipReason::TestSignature(signature)))
        } else if let Some(Peak { signature, .. }) = if_plain(peaks.against_golden) {
            (Verdict::Inconclusive, Some(ChipReason::DiffersWithItsLot { signature }))
        } else if let Some(Peak { signature, .. }) = if_plain(peaks.against_core) {
            (Verdict::Inconclusive, Some(ChipReason::InOutlyingGroup { signature }))
        } else if missing as f64 > MAX_MISSING_SHARE * tests as f64 {
            (Verdict::Inconclusive, Some(ChipReason::TestsMissing { missing, tests }))
        } else {
            locations.truncate(1);
            (Verdict::Clear, None)
        };
        ChipVerdict {
            id: id.clone(),
            verdict,
            p_value,
            reason: ChipReasons(reason.into_iter().collect()).into(),
            locations,
        }
    }

    /// Chips at one setting that the clean ones do not cover can still stand out from each other.
    fn among_themselves(&mut self, group: &[usize]) {
        let chips = group.iter().map(|&chip| self.lot.chips[chip].clone()).collect();
        let Lot { rings, identities, .. } = self.lot;
        let alone = Lot { rings: rings.clone(), identities: identities.clone(), chips, ..Lot::default() };
        let verdicts = screen(&alone, None, self.false_alarm).map(|result| result.screening.chips).unwrap_or_default();
        for (place, &chip) in group.iter().enumerate() {
            let gap = self.chips.dies.gaps[chip].as_ref().expect("it is not covered");
            self.verdicts[chip] = match verdicts.get(place) {
                Some(verdict) if verdict.verdict == Verdict::Suspect => verdict.clone(),
                _ => unjudged(&self.lot.chips[chip].id, not_covered(gap)),
            };
        }
    }
}
