//! What every screening method ends in.

use itertools::Itertools;
use laocoon_core::{FalseAlarmRate, Reason, Verdict, Warnings};
use serde::Serialize;
use statrs::distribution::{Binomial, DiscreteCDF};

use crate::account::Account;
use crate::reason::{ChipReason, ChipReasons, LotReason};
use crate::warning::Warning;

/// `L` is a place: a ring, or a window of time.
#[derive(Clone, Debug, Serialize)]
pub struct ChipVerdict<L> {
    pub id: String,
    pub verdict: Verdict,
    /// The chance that a clean chip looks this suspect; 1 where nothing could be tested.
    pub p_value: f64,
    /// What was seen, or why there is no verdict.
    #[serde(flatten)]
    pub reason: Reason<ChipReasons>,
    /// Most suspect first.
    pub locations: Vec<L>,
}

#[derive(Clone, Debug, Serialize)]
pub struct LotVerdict {
    pub verdict: Verdict,
    /// The chance that a clean lot of this size looks this suspect.
    pub p_value: f64,
    #[serde(flatten)]
    pub reason: Reason<LotReason>,
    pub suspect: usize,
    pub inconclusive: usize,
    pub clear: usize,
}

/// A difference from the golden chips that the whole lot shares.
#[derive(Clone, Debug)]
pub struct SharedDifference<L> {
    pub evidence: ChipReason,
    pub p_value: f64,
    /// False where another wafer or tester could explain it.
    pub is_suspect: bool,
    pub locations: Vec<L>,
}

#[derive(Clone, Debug)]
pub struct Screening<L> {
    pub lot: LotVerdict,
    pub false_alarm: FalseAlarmRate,
    /// False for a method that does not hold that rate.
    pub calibrated: bool,
    /// In the order of the input.
    pub chips: Vec<ChipVerdict<L>>,
    pub shared: Option<SharedDifference<L>>,
    pub warnings: Warnings<Warning>,
    pub account: Account,
}

/// A part of a rate, for one of several methods that share it.
pub(crate) fn rate_share(rate: FalseAlarmRate, share: f64) -> FalseAlarmRate {
    FalseAlarmRate::new(rate.get() * share).unwrap_or(rate)
}

impl<L> Screening<L> {
    /// Gives the lot its verdict, by Simes's test on the chips that have one.
    pub fn new(chips: Vec<ChipVerdict<L>>, false_alarm: FalseAlarmRate, warnings: Vec<Warning>) -> Self {
        let count = |verdict| chips.iter().filter(|chip| chip.verdict == verdict).count();
        let [suspect, inconclusive, clear] = [Verdict::Suspect, Verdict::Inconclusive, Verdict::Clear].map(count);
        let judged = chips.iter().filter(|chip| chip.verdict != Verdict::Inconclusive).map(|chip| chip.p_value);
        let scaled =
            judged.sorted_by(f64::total_cmp).zip(1..).map(|(p, rank)| p * (suspect + clear) as f64 / f64::from(rank));
        let p_value = scaled.fold(1.0, f64::min);
        let total = chips.len();
        let by_count = Binomial::new(false_alarm.get(), total as u64).expect("the rate is a probability");
        // Chips share their reference, so their false alarms come in runs: hence the stricter bounds.
        let too_many = suspect as f64 > 4.0 * false_alarm.get() * total as f64
            && by_count.sf(suspect as u64 - 1) < false_alarm.get() / 3.0;
        let (verdict, reason) = if suspect > 0 && p_value <= false_alarm.get() {
            (Verdict::Suspect, LotReason::Flagged { suspect, chips: total })
        } else if inconclusive > 0 {
            (Verdict::Inconclusive, LotReason::Unjudged { inconclusive, suspect, chips: total })
        } else if too_many {
            (Verdict::Inconclusive, LotReason::ManyWeakFlags { suspect, chips: total })
        } else if suspect > 0 {
            (Verdict::Clear, LotReason::FlaggedByChance { suspect, chips: total })
        } else {
            (Verdict::Clear, LotReason::NoneFlagged { chips: total })
        };
        Self {
            lot: LotVerdict { verdict, p_value, reason: reason.into(), suspect, inconclusive, clear },
            false_alarm,
            calibrated: true,
            chips,
            shared: None,
            warnings: warnings.into(),
            account: Account::default(),
        }
    }

    /// Lets a finding about the whole lot set its verdict, unless its chips make it suspect and the finding does not.
    pub(crate) fn share(&mut self, shared: SharedDifference<L>) {
        if shared.is_suspect || self.lot.verdict != Verdict::Suspect {
            self.lot.verdict = if shared.is_suspect { Verdict::Suspect } else { Verdict::Inconclusive };
            self.lot.reason = LotReason::SharedDifference { evidence: shared.evidence.clone() }.into();
        }
        if shared.is_suspect {
            self.lot.p_value = self.lot.p_value.min(shared.p_value);
        }
        self.shared = Some(shared);
    }

    /// With another method's verdicts on the same chips. Their two rates make up `false_alarm`.
    pub(crate) fn joined<M>(self, other: Screening<M>, false_alarm: FalseAlarmRate, place: fn(M) -> Option<L>) -> Self {
        let [own_scale, other_scale] = [self.false_alarm, other.false_alarm].map(|rate| false_alarm.get() / rate.get());
        let places = |places: Vec<M>| places.into_iter().filter_map(place).collect_vec();
        let join = |(own, other): (ChipVerdict<L>, ChipVerdict<M>)| {
            let p_value = (own.p_value * own_scale).min(other.p_value * other_scale).min(1.0);
            let mut parts =
                [(own.verdict, own.reason, own.locations), (other.verdict, other.reason, places(other.locations))];
            parts.sort_by_key(|(verdict, ..)| *verdict);
            let [(verdict, mut reason, locations), (_, more, _)] = parts;
            reason.details.0.extend(more.details.0);
            reason.details.0 = reason.details.0.into_iter().unique_by(ChipReason::to_string).collect();
            ChipVerdict { id: own.id, verdict, p_value, reason, locations }
        };
        let chips = self.chips.into_iter().zip(other.chips).map(join).collect();
        let warnings = Warning::distinct(self.warnings.iter().chain(other.warnings.iter()).cloned().collect());
        let mut joined = Self { account: self.account, ..Self::new(chips, false_alarm, warnings) };
        let others = other.shared.map(|SharedDifference { evidence, p_value, is_suspect, locations }| {
            SharedDifference { evidence, p_value: p_value * other_scale, is_suspect, locations: places(locations) }
        });
        let own = self.shared.map(|shared| SharedDifference { p_value: shared.p_value * own_scale, ..shared });
        others.into_iter().chain(own).for_each(|shared| joined.share(shared));
        joined
    }

    /// How many of the judged chips would be flagged if all were clean.
    pub fn expected_false_alarms(&self) -> f64 {
        self.false_alarm.get() * (self.lot.suspect + self.lot.clear) as f64
    }

    /// For a method that holds no false-alarm rate: any suspect chip makes the lot suspect.
    pub fn uncalibrated(mut self) -> Self {
        self.calibrated = false;
        if self.lot.suspect > 0 {
            self.lot.verdict = Verdict::Suspect;
            self.lot.reason =
                LotReason::FlaggedUncalibrated { suspect: self.lot.suspect, chips: self.chips.len() }.into();
        }
        self
    }

    /// For a method whose p-values stop at `floor`: a chip down there may be far worse than it can show.
    pub fn limited_to(mut self, floor: f64) -> Self {
        if self.lot.verdict == Verdict::Clear
            && self.chips.iter().any(|chip| chip.verdict == Verdict::Suspect && chip.p_value <= floor)
        {
            self.lot.verdict = Verdict::Inconclusive;
            self.lot.reason = LotReason::FewCleanScores { suspect: self.lot.suspect, chips: self.chips.len() }.into();
        }
        self
    }

    /// Chips with their places in the input, most suspect first.
    pub fn ranked(&self) -> Vec<(usize, &ChipVerdict<L>)> {
        self.chips
            .iter()
            .enumerate()
            .sorted_by(|(_, a), (_, b)| a.verdict.cmp(&b.verdict).then(a.p_value.total_cmp(&b.p_value)))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lot_verdict(first: &[(Verdict, f64)], clear: usize) -> Verdict {
        let chip = |(verdict, p_value)| ChipVerdict::<()> {
            id: String::new(),
            verdict,
            p_value,
            reason: ChipReasons::default().into(),
            locations: vec![],
        };
        let chips = first.iter().copied().chain(std::iter::repeat_n((Verdict::Clear, 0.5), clear)).map(chip).collect();
        Screening::new(chips, FalseAlarmRate::default(), vec![]).lot.verdict
    }

    #[test]
    fn the_lot_allows_for_its_size() {
        assert_eq!(lot_verdict(&[(Verdict::Suspect, 0.002)], 3), Verdict::Suspect);
        assert_eq!(lot_verdict(&[(Verdict::Suspect, 0.002)], 99), Verdict::Clear);
    }

    #[test]
    fn many_weak_suspects_do_not_clear_a_lot() {
        assert_eq!(lot_verdict(&[(Verdict::Suspect, 0.009); 4], 12), Verdict::Inconclusive);
    }

    #[test]
    fn an_unjudged_chip_neither_clears_nor_condemns_the_lot() {
        assert_eq!(lot_verdict(&[(Verdict::Inconclusive, 1e-9)], 9), Verdict::Inconclusive);
    }
}
