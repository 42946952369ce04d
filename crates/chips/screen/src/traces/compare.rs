//! The three settings: against golden chips, against a baseline, and against each other.

use std::collections::HashSet;

use itertools::Itertools;
use laocoon_tables::stats::median;
use rayon::prelude::*;

use super::caveats;
use super::features::Features;
use super::finding::{Judgement, judge};
use super::null_model::NullModel;
use super::summary::Summary;
use super::template::{Alignment, Template};
use super::unmeasured::{BATCH_ALLOWANCE, CHIP_ALLOWANCE};
use crate::population::MIN_REFERENCE;
use crate::{ChipReason, Warning};

/// Among peers, this share of the captures is trusted at first, and others join at this p-value.
const CORE_SHARE: f64 = 0.6;
const JOINS_AT: f64 = 0.002;
/// A trusted capture is set aside below this p-value.
const LEAVES_AT: f64 = 1e-5;

pub(super) struct Comparer<'a> {
    features: &'a Features,
    leverage: Vec<f64>,
    /// Flat traces have no amplitude for chips to differ by a share of.
    flat: bool,
    false_alarm: f64,
}

fn chips(captures: &[&Summary]) -> usize {
    captures.iter().map(|capture| &capture.chip).unique().count()
}

fn batches(captures: &[&Summary]) -> usize {
    captures.iter().map(|capture| &capture.batch).unique().count()
}

fn matching(captures: &[Summary]) -> Vec<&Summary> {
    captures.iter().filter(|capture| capture.matches).collect()
}

impl<'a> Comparer<'a> {
    pub fn new(features: &'a Features, template: &Template, false_alarm: f64) -> Self {
        Self {
            features,
            leverage: features.leverage(&template.shape),
            flat: template.alignment == Alignment::None,
            false_alarm,
        }
    }

    /// A judgement for each capture of the lot.
    pub fn judge(
        &self,
        lot: &[Summary],
        golden: &[Summary],
        baseline: &[Summary],
        warnings: &mut Vec<Warning>,
    ) -> Vec<Judgement> {
        for odd in golden.iter().chain(baseline).filter(|capture| !capture.matches) {
            warnings.push(Warning::ReferenceCaptureLeftOut { chip: odd.chip.clone() });
        }
        let mut found = Vec::new();
        if !golden.is_empty() {
            found.push(self.against_golden(lot, matching(golden), warnings));
        }
        if !baseline.is_empty() {
            found.push(self.against_baseline(lot, &matching(baseline)));
        }
        if found.is_empty() {
            warnings.push(Warning::NoTraceReference);
            found.push(self.among(lot));
        }
        let joined = found.into_iter().reduce(|a, b| {
            a.into_iter().zip(b).map(|(a, b)| Judgement::either(vec![a, b], self.false_alarm)).collect()
        });
        let mut joined = joined.expect("one setting applies");
        caveats::raise(lot, golden, baseline, &mut joined);
        joined.iter_mut().for_each(|judgement| judgement.heed_wide_difference(self.false_alarm, lot.len()));
        if joined.iter().any(|judgement| judgement.assumed) {
            warnings.push(Warning::VariationAssumed);
        }
        joined
    }

    fn reference<'b>(&'b self, members: Vec<&'b Summary>) -> NullModel<'b> {
        let by_chip = chips(&members) > 1;
        NullModel::new(self.features, &self.leverage, members, |member| {
            if by_chip { Some(&member.chip) } else { member.batch.as_deref() }
        })
    }

    /// What must be assumed because the reference cannot show it; `None` if nothing.
    fn allowance(&self, capture: &Summary, reference: &[&Summary]) -> Option<f64> {
        let same_chip = reference.iter().all(|other| other.chip == capture.chip);
        let new_batch = reference.iter().all(|other| other.batch != capture.batch);
        let allowance = if !same_chip && chips(reference) < MIN_REFERENCE {
            CHIP_ALLOWANCE
        } else if (new_batch || same_chip) && batches(reference) < MIN_REFERENCE {
            BATCH_ALLOWANCE
        } else {
            return None;
        };
        Some(if self.flat { 0.0 } else { allowance })
    }

    fn judge_one(&self, capture: &Summary, reference: &NullModel, member: Option<usize>) -> Judgement {
        let others = reference.others(member).map(|other| reference.members[other]).collect_vec();
        judge(capture, reference, member, self.allowance(capture, &others), self.false_alarm)
    }

    fn against_golden(&self, lot: &[Summary], golden: Vec<&Summary>, warnings: &mut Vec<Warning>) -> Vec<Judgement> {
        if golden.is_empty() {
            return lot.iter().map(|_| Judgement::impossible(ChipReason::GoldenTracesUnusable)).collect();
        }
        let (by_chip, odd) = self.without_outliers(golden);
        warnings.extend(odd.iter().map(|odd| Warning::GoldenCaptureLeftOut { chip: odd.chip.clone() }));
        let members = &by_chip.members;
        // Chips of one batch share its drift, so for another batch they count as one.
        let mut by_batch = None;
        if (MIN_REFERENCE..chips(members)).contains(&batches(members)) {
            by_batch =
                Some(NullModel::new(self.features, &self.leverage, members.clone(), |member| member.batch.as_deref()));
        }
        let judge = |capture: &Summary| {
            let new_batch = members.iter().all(|member| member.batch != capture.batch);
            // A chip cannot vouch for itself.
            match members.iter().position(|member| member.mean == capture.mean) {
                None if new_batch => self.judge_one(capture, by_batch.as_ref().unwrap_or(&by_chip), None),
                None => self.judge_one(capture, &by_chip, None),
                own if by_chip.others(own).next().is_some() => self.judge_one(capture, &by_chip, own),
                _ => Judgement::impossible(ChipReason::IsGoldenCapture),
            }
        };
        lot.par_iter().map(judge).collect()
    }

    /// Sets aside, one at a time, captures that are far from all the others.
    fn without_outliers<'b>(&'b self, mut members: Vec<&'b Summary>) -> (NullModel<'b>, Vec<&'b Summary>) {
        let mut odd = Vec::new();
        loop {
            let reference = self.reference(members.clone());
            let testable =
                if chips(&members) > MIN_REFERENCE && 4 * odd.len() < members.len() { members.len() } else { 0 };
            let p_value = |member: usize| (self.judge_one(members[member], &reference, Some(member)).p_value, member);
            let worst =
                (0..testable).into_par_iter().map(p_value).min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            match worst.filter(|(p, _)| *p < LEAVES_AT) {
                Some((_, member)) => odd.push(members.remove(member)),
                None => return (reference, odd),
            }
        }
    }

    fn among(&self, lot: &[Summary]) -> Vec<Judgement> {
        let Some(reference) = self.core(matching(lot)) else {
            return lot.iter().map(|_| Judgement::impossible(ChipReason::TooFewPeers)).collect();
        };
        self.judge_peers(lot, &reference)
    }

    fn judge_peers(&self, lot: &[Summary], reference: &NullModel) -> Vec<Judgement> {
        let place = |capture| reference.members.iter().position(|member| std::ptr::eq(*member, capture));
        lot.par_iter().map(|capture| self.judge_one(capture, reference, place(capture))).collect()
    }

    /// Grows a clean group from the most typical captures, so that Trojans cannot hide each other.
    fn core<'b>(&'b self, captures: Vec<&'b Summary>) -> Option<NullModel<'b>> {
        if chips(&captures) <= MIN_REFERENCE {
            return None;
        }
        let ranked = self.by_typicality(captures);
        let mut seen = HashSet::new();
        let enough = ranked.iter().position(|capture| seen.insert(&capture.chip) && seen.len() == MIN_REFERENCE)? + 1;
        let (core, rest) = ranked.split_at(enough.max((CORE_SHARE * ranked.len() as f64).ceil() as usize));
        let mut core = core.to_vec();
        let mut rest = rest.to_vec();
        loop {
            let reference = self.reference(core.clone());
            let (joining, left): (Vec<_>, Vec<_>) =
                rest.par_iter().copied().partition(|capture| reference.membership_p_value(capture, None) > JOINS_AT);
            if joining.is_empty() {
                return Some(self.without_outliers(core).0);
            }
            core.extend(joining);
            rest = left;
        }
    }

    /// Sorts by the largest distance, in any window, from the median capture.
    fn by_typicality<'b>(&self, captures: Vec<&'b Summary>) -> Vec<&'b Summary> {
        let windows = captures.iter().map(|capture| self.features.of_windows(&capture.residual)).collect_vec();
        let mut distances = vec![0.0_f64; captures.len()];
        for family in self.features.window_families() {
            let centre_and_spread = |feature: usize| {
                let centre = median(windows.iter().map(|values| values[feature]));
                (centre, median(windows.iter().map(|values| (values[feature] - centre).abs())))
            };
            let usual = family.features.clone().map(centre_and_spread).collect_vec();
            let typical = median(usual.iter().map(|(_, spread)| *spread));
            for (distance, values) in distances.iter_mut().zip(&windows) {
                let scores = values[family.features.clone()]
                    .iter()
                    .zip(&usual)
                    .map(|(value, (centre, spread))| (value - centre).abs() / (spread + typical));
                *distance = scores.fold(*distance, f64::max);
            }
        }
        captures.into_iter().zip(distances).sorted_by(|a, b| a.1.total_cmp(&b.1)).map(|(capture, _)| capture).collect()
    }

    /// Each chip against its own past; and where there are enough, each chip's change against the others'.
    fn against_baseline(&self, lot: &[Summary], baseline: &[&Summary]) -> Vec<Judgement> {
        // One capture on each side is the same chip, whatever the files are called.
        let only_pair = chips(baseline) == 1 && lot.iter().map(|capture| &capture.chip).all_equal();
        let past = |capture: &Summary| {
            baseline.iter().copied().filter(|old| only_pair || old.chip == capture.chip).collect_vec()
        };
        let against_past = |capture: &Summary| match past(capture) {
            old if old.is_empty() => Judgement::impossible(ChipReason::NoBaselineCapture),
            old => {
                self.judge_one(&Summary { chip: old[0].chip.clone(), ..capture.clone() }, &self.reference(old), None)
            }
        };
        let mut judgements: Vec<Judgement> = lot.par_iter().map(against_past).collect();
        let change = |(place, capture): (usize, &Summary)| Some((place, capture.change_since(past(capture).last()?)));
        let (places, changes): (Vec<usize>, Vec<Summary>) =
            lot.iter().enumerate().filter(|(_, capture)| capture.matches).filter_map(change).unzip();
        let Some(reference) = self.core(changes.iter().collect()) else { return judgements };
        // If every chip changed alike, the peers cannot say whether the day or a Trojan did it.
        let unchanged = Summary { noise: changes[0].noise.clone(), ..changes[0].change_since(&changes[0]) };
        let all_changed = reference.membership_p_value(&unchanged, None) <= self.false_alarm;
        for (place, among) in places.into_iter().zip(self.judge_peers(&changes, &reference)) {
            if !all_changed || among.p_value <= self.false_alarm {
                judgements[place] = Judgement::either(vec![judgements[place].clone(), among], self.false_alarm);
            }
        }
        judgements
    }
}
