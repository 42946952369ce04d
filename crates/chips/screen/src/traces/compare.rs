//! The three settings, in one view: against golden chips, against a baseline, and against each other.

use itertools::Itertools;
use rayon::prelude::*;

use super::finding::{Judgement, judge};
use super::null_model::NullModel;
use super::summary::{Facts, Summary, chips};
use super::unmeasured::{BATCH_ALLOWANCE, CHIP_ALLOWANCE};
use super::view::View;
use crate::population::MIN_REFERENCE;
use crate::{ChipReason, Warning};

/// A trusted capture is set aside below this p-value.
const LEAVES_AT: f64 = 1e-5;

pub(super) struct Comparer<'a> {
    pub view: &'a View<'a>,
    pub leverage: Vec<f64>,
    /// Flat traces have no amplitude for chips to differ by a share of.
    flat: bool,
    pub false_alarm: f64,
}

fn batches(captures: &[&Summary]) -> usize {
    captures.iter().map(|capture| &capture.facts.batch).unique().count()
}

pub(super) fn matching(captures: &[Summary]) -> Vec<&Summary> {
    captures.iter().filter(|capture| capture.facts.matches).collect()
}

/// A capture's earlier ones. One chip on each side is the same chip, whatever the files are called.
pub(super) fn past<'a>(capture: &Summary, lot: &[Summary], baseline: &[&'a Summary]) -> Vec<&'a Summary> {
    let is_only_pair = baseline.iter().map(|old| &old.facts.chip).all_equal()
        && lot.iter().map(|capture| &capture.facts.chip).all_equal();
    baseline.iter().copied().filter(|old| is_only_pair || old.facts.chip == capture.facts.chip).collect()
}

impl<'a> Comparer<'a> {
    pub fn new(view: &'a View<'a>, flat: bool, false_alarm: f64) -> Self {
        Self { view, leverage: view.features.leverage(&view.shape), flat, false_alarm }
    }

    /// A judgement for each capture of the lot.
    pub fn judge(
        &self,
        lot: &[Summary],
        golden: &[Summary],
        baseline: &[Summary],
        warnings: &mut Vec<Warning>,
    ) -> Vec<Judgement> {
        let mut found = Vec::new();
        if !golden.is_empty() {
            found.push(self.against_golden(lot, matching(golden), warnings));
        }
        if !baseline.is_empty() {
            found.push(self.against_baseline(lot, &matching(baseline)));
        }
        let joined = found.into_iter().reduce(|a, b| {
            a.into_iter().zip(b).map(|(a, b)| Judgement::either(vec![a, b], self.false_alarm)).collect()
        });
        joined
            .or_else(|| Some(self.among(lot)?.judgements))
            .unwrap_or_else(|| vec![Judgement::impossible(ChipReason::TooFewPeers); lot.len()])
    }

    pub fn reference<'b>(&'b self, members: Vec<&'b Summary>) -> NullModel<'b> {
        let by_chip = chips(&members) > 1;
        NullModel::new(self.view, &self.leverage, members, |member| {
            if by_chip { Some(&member.facts.chip) } else { member.facts.batch.as_deref() }
        })
    }

    /// What must be assumed because the reference cannot show it; `None` if nothing.
    fn allowance(&self, capture: &Facts, reference: &[&Summary]) -> Option<f64> {
        let same_chip = reference.iter().all(|other| other.facts.chip == capture.chip);
        let new_batch = reference.iter().all(|other| other.facts.batch != capture.batch);
        let allowance = if !same_chip && chips(reference) < MIN_REFERENCE {
            CHIP_ALLOWANCE
        } else if (new_batch || same_chip) && batches(reference) < MIN_REFERENCE {
            BATCH_ALLOWANCE
        } else {
            return None;
        };
        Some(if self.flat { 0.0 } else { allowance })
    }

    pub fn judge_one(&self, capture: &Summary, reference: &NullModel, member: Option<usize>) -> Judgement {
        let others = reference.others(member).map(|other| reference.members[other]).collect_vec();
        judge(capture, reference, member, self.allowance(&capture.facts, &others), self.false_alarm)
    }

    fn against_golden(&self, lot: &[Summary], golden: Vec<&Summary>, warnings: &mut Vec<Warning>) -> Vec<Judgement> {
        if golden.is_empty() {
            return vec![Judgement::impossible(ChipReason::GoldenTracesUnusable); lot.len()];
        }
        let (by_chip, odd) = self.without_outliers(self.reference(golden));
        warnings.extend(odd.iter().map(|odd| Warning::GoldenCaptureLeftOut { chip: odd.facts.chip.clone() }));
        let members = &by_chip.members;
        // Chips of one batch share its drift, so for another batch they count as one.
        let mut by_batch = None;
        if (MIN_REFERENCE..chips(members)).contains(&batches(members)) {
            by_batch = Some(NullModel::new(self.view, &self.leverage, members.clone(), |member| {
                member.facts.batch.as_deref()
            }));
        }
        let judge = |capture: &Summary| {
            let new_batch = members.iter().all(|member| member.facts.batch != capture.facts.batch);
            // A chip cannot vouch for itself.
            match members.iter().position(|member| member.is_copy_of(capture)) {
                None if new_batch => self.judge_one(capture, by_batch.as_ref().unwrap_or(&by_chip), None),
                None => self.judge_one(capture, &by_chip, None),
                own if by_chip.others(own).next().is_some() => self.judge_one(capture, &by_chip, own),
                _ => Judgement::impossible(ChipReason::IsGoldenCapture),
            }
        };
        lot.par_iter().map(judge).collect()
    }

    /// Sets aside, one at a time, members that are far from all the others.
    pub fn without_outliers<'b>(&'b self, mut reference: NullModel<'b>) -> (NullModel<'b>, Vec<&'b Summary>) {
        let mut odd = Vec::new();
        while chips(&reference.members) > MIN_REFERENCE && 4 * odd.len() < reference.members.len() {
            let doubtful = (0..reference.members.len()).filter(|&member| reference.least_p_value(member) < LEAVES_AT);
            let p_value =
                |member: usize| (self.judge_one(reference.members[member], &reference, Some(member)).p_value, member);
            let judged: Vec<_> = doubtful.collect_vec().into_par_iter().map(p_value).collect();
            let worst = judged.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, member)) = worst.filter(|(p, _)| *p < LEAVES_AT) else { break };
            let mut members = reference.members;
            odd.push(members.remove(member));
            reference = self.reference(members);
        }
        (reference, odd)
    }

    /// Each chip against its own past; and where there are enough, each chip's change against the others'.
    fn against_baseline(&self, lot: &[Summary], baseline: &[&Summary]) -> Vec<Judgement> {
        let against_past = |capture: &Summary| match past(capture, lot, baseline) {
            old if old.is_empty() => Judgement::impossible(ChipReason::NoBaselineCapture),
            old => {
                let mut renamed = capture.clone();
                renamed.facts.chip.clone_from(&old[0].facts.chip);
                self.judge_one(&renamed, &self.reference(old), None)
            }
        };
        let mut judgements: Vec<Judgement> = lot.par_iter().map(against_past).collect();
        let change = |(place, capture): (usize, &Summary)| {
            let past = past(capture, lot, baseline);
            // A change of data is no change of the chip, and its peers may not share it.
            if judgements[place].ran_other_data() { None } else { Some((place, capture.change_since(past.last()?))) }
        };
        let (places, changes): (Vec<usize>, Vec<Summary>) =
            lot.iter().enumerate().filter(|(_, capture)| capture.facts.matches).filter_map(change).unzip();
        let Some(peers) = self.among(&changes) else { return judgements };
        // If every chip changed alike, the peers cannot say whether the day or a Trojan did it.
        let unchanged = Summary { noise: changes[0].noise.clone(), ..changes[0].change_since(&changes[0]) };
        let all_changed = peers.usual.membership_p_value(&unchanged) <= self.false_alarm;
        for (place, among) in places.into_iter().zip(peers.judgements) {
            if !all_changed || among.p_value <= self.false_alarm {
                judgements[place] = Judgement::either(vec![judgements[place].clone(), among], self.false_alarm);
            }
        }
        judgements
    }
}
