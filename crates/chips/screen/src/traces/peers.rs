//! Captures against each other.

use std::collections::HashSet;

use itertools::Itertools;
use laocoon_tables::stats::median;
use rayon::prelude::*;

use super::compare::Comparer;
use super::finding::Judgement;
use super::groups::smaller_group;
use super::null_model::NullModel;
use super::reason::TraceReason;
use super::split::is_large;
use super::summary::{Summary, chips};
use crate::population::MIN_REFERENCE;
use crate::{TraceSignature, Verdict};

/// This share of the captures is trusted at first, and others join at this p-value.
const CORE_SHARE: f64 = 0.6;
const JOINS_AT: f64 = 0.002;
/// The most small groups that are set aside in the search for a large one.
const MOST_GROUPS: usize = 6;
/// A capture shares another's difference if it lies this many standard deviations out at the same place.
const SHARED_SCORE: f64 = 3.0;

/// The verdicts on captures, and the model of those that were found usual.
pub(super) struct Peers<'a> {
    pub judgements: Vec<Judgement>,
    pub usual: NullModel<'a>,
}

fn is_of(chips: &[&str], capture: &Summary) -> bool {
    chips.contains(&capture.facts.chip.as_str())
}

impl Comparer<'_> {
    /// `None` if there are too few.
    pub fn among<'b>(&'b self, lot: &'b [Summary]) -> Option<Peers<'b>> {
        let mut pool = lot.iter().filter(|capture| capture.facts.matches).collect_vec();
        let all = chips(&pool);
        if all <= MIN_REFERENCE {
            return None;
        }
        let mut quieter = 0;
        for _ in 0..MOST_GROUPS {
            let Some(group) = smaller_group(&pool, self.view.features, &self.leverage, self.false_alarm) else { break };
            pool.retain(|capture| !is_of(&group.chips, capture));
            if is_large(group.chips.len(), all) {
                return Some(self.divided(lot, pool, &group.chips));
            }
            quieter += if group.is_quieter { group.chips.len() } else { 0 };
            if chips(&pool) <= MIN_REFERENCE {
                break;
            }
        }
        let mut peers = self.against_core(lot, pool);
        let alike = self.largest_suspect_group(lot, &peers);
        if is_large(alike.len(), all) {
            let rest = lot.iter().filter(|capture| capture.facts.matches && !is_of(&alike, capture)).collect();
            return Some(self.divided(lot, rest, &alike));
        }
        // A Trojan adds. Where the few have less than the rest, they may be the only clean ones.
        let has_less = |one: &&Judgement| {
            let is_sure = one.verdict == Verdict::Suspect && one.p_value * all as f64 <= self.false_alarm;
            let steps = one.windows.iter().filter(|window| window.signature == TraceSignature::Mean);
            let largest = steps.max_by(|a, b| a.size.abs().total_cmp(&b.size.abs()));
            is_sure
                && one.windows.first().is_some_and(|first| !first.is_ratio())
                && largest.is_some_and(|step| step.size < 0.0)
        };
        let chips = quieter.max(peers.judgements.iter().filter(has_less).count());
        if chips > 0 {
            peers
                .judgements
                .iter_mut()
                .for_each(|one| one.withhold_clear(TraceReason::OthersDrawLess { chips }.into()));
        }
        Some(peers)
    }

    fn against_core<'b>(&'b self, lot: &[Summary], pool: Vec<&'b Summary>) -> Peers<'b> {
        let usual = self.core(pool);
        let judgements =
            lot.par_iter().map(|capture| self.judge_one(capture, &usual, usual.place_of(capture))).collect();
        Peers { judgements, usual }
    }

    /// Nobody is cleared, and the `fewer` chips are not accused: they are shown against the `rest`.
    fn divided<'b>(&'b self, lot: &[Summary], rest: Vec<&'b Summary>, fewer: &[&str]) -> Peers<'b> {
        let more = chips(&rest);
        let mut peers = self.against_core(lot, rest);
        for (capture, judgement) in lot.iter().zip(&mut peers.judgements).filter(|(capture, _)| capture.facts.matches) {
            judgement.set_aside(TraceReason::divided(fewer.len(), more, is_of(fewer, capture)).into());
        }
        peers
    }

    /// The most chips that differ from the usual ones where one suspect does most. Empty if few are suspect at all.
    fn largest_suspect_group<'b>(&self, lot: &'b [Summary], peers: &Peers) -> Vec<&'b str> {
        let judged = lot.iter().zip(&peers.judgements);
        let suspects =
            judged.filter(|(_, one)| one.verdict == Verdict::Suspect).map(|(capture, _)| capture).collect_vec();
        if !is_large(suspects.len(), lot.len()) {
            return Vec::new();
        }
        let with_scores = |capture: &&Summary| {
            let member = peers.usual.place_of(capture);
            let deviation = peers.usual.deviation(capture, member);
            let spread = peers.usual.spread(capture, &deviation, member);
            let scores =
                deviation.values.iter().zip(&spread.variances).map(|(value, variance)| value / variance.sqrt());
            (peers.usual.peaks(&deviation, &spread)[0].place, scores.collect_vec())
        };
        let scored: Vec<_> = suspects.par_iter().map(with_scores).collect();
        let sharing = |(place, own): &(usize, Vec<f64>)| {
            let shares = |other: &usize| scored[*other].1[*place] * own[*place].signum() > SHARED_SCORE;
            (0..scored.len()).filter(shares).map(|other| suspects[other].facts.chip.as_str()).unique().collect_vec()
        };
        scored.iter().map(sharing).max_by_key(Vec::len).unwrap_or_default()
    }

    /// Grows a clean group from the most typical captures, so that Trojans cannot hide each other.
    fn core<'b>(&'b self, captures: Vec<&'b Summary>) -> NullModel<'b> {
        let ranked = self.by_typicality(captures);
        let mut seen = HashSet::new();
        let enough = ranked.iter().position(|capture| seen.insert(&capture.facts.chip) && seen.len() == MIN_REFERENCE);
        let least = enough.map_or(ranked.len(), |last| last + 1);
        let (core, rest) = ranked.split_at(least.max((CORE_SHARE * ranked.len() as f64).ceil() as usize));
        let mut core = core.to_vec();
        let mut rest = rest.to_vec();
        loop {
            let reference = self.reference(core.clone());
            let (joining, left): (Vec<_>, Vec<_>) =
                rest.par_iter().copied().partition(|capture| reference.membership_p_value(capture) > JOINS_AT);
            if joining.is_empty() {
                return self.without_outliers(reference).0;
            }
            core.extend(joining);
            rest = left;
        }
    }

    /// Sorts by the largest distance, in any window, from the median capture.
    fn by_typicality<'b>(&self, captures: Vec<&'b Summary>) -> Vec<&'b Summary> {
        let features = self.view.features;
        let windows = captures.iter().map(|capture| features.of_windows(&capture.residual)).collect_vec();
        let mut distances = vec![0.0_f64; captures.len()];
        for family in features.window_families() {
            let centre_and_spread = |feature: usize| {
                let centre = median(windows.iter().map(|values| values[feature]));
                (centre, median(windows.iter().map(|values| (values[feature] - centre).abs())))
            };
            let usual: Vec<_> = family.features.clone().into_par_iter().map(centre_and_spread).collect();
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
}
