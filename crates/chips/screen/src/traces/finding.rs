//! From a capture's tests to its verdict, and from its captures' verdicts to a chip's.

use itertools::Itertools;
use laocoon_traces::TraceInfo;

use super::evidence::{evidence, sensitivity, windows};
use super::features::BURST_SHARE;
use super::null_model::NullModel;
use super::result::{Evidence, Sensitivity, Window};
use super::summary::Summary;
use super::unmeasured::{allow_for_chip, allow_for_drift, without_tilt};
use crate::tail::{SMALLEST_P, in_any_of};
use crate::{ChipReason, ChipReasons, ChipVerdict, TraceSignature, Verdict};

const MOST_LISTED_TRACES: usize = 20;
/// The chips whose curves are kept for the report.
const MOST_SHOWN: usize = 4;
/// A clean lot is sent back for more traces at this many times the false-alarm rate, and never more often than the second.
const RECAPTURE_FACTOR: f64 = 5.0;
const MOST_RECAPTURES: f64 = 0.05;

/// A verdict on one capture. Its windows count cells.
#[derive(Clone)]
pub(super) struct Judgement {
    pub verdict: Verdict,
    pub p_value: f64,
    /// Whether the reference was too small to measure its own variation.
    pub assumed: bool,
    reason: Option<ChipReason>,
    /// With such a reference: the chance that a clean capture differs as much over half of the trace.
    wide_p_value: f64,
    windows: Vec<Window>,
    sensitivity: Vec<Sensitivity>,
    evidence: Option<Evidence>,
}

impl Judgement {
    pub fn impossible(reason: ChipReason) -> Self {
        Self {
            verdict: Verdict::Inconclusive,
            p_value: 1.0,
            assumed: false,
            reason: Some(reason),
            wide_p_value: 1.0,
            windows: Vec::new(),
            sensitivity: Vec::new(),
            evidence: None,
        }
    }

    pub fn withhold_clear(&mut self, reason: ChipReason) {
        if self.verdict == Verdict::Clear {
            self.verdict = Verdict::Inconclusive;
            self.reason = Some(reason);
        }
    }

    /// A Trojan that is always on shows in the widest windows, where thousands of other tests leave it few false alarms
    /// to spend, and where a small reference's own luck can cancel half of it. A few more traces would settle that.
    pub fn heed_wide_difference(&mut self, false_alarm: f64, captures: usize) {
        if self.wide_p_value * captures as f64 <= (RECAPTURE_FACTOR * false_alarm).min(MOST_RECAPTURES) {
            self.withhold_clear(ChipReason::WideDifference);
        }
    }

    /// Shares the false alarms among several tests, and keeps the first by `rank` unless one is suspect.
    fn join(all: Vec<Self>, false_alarm: f64, rank: impl Fn(&Self) -> bool) -> Self {
        let tries = all.iter().filter(|one| one.evidence.is_some()).count().max(1) as f64;
        let shared = |mut one: Self| {
            one.p_value = in_any_of(tries, one.p_value);
            if one.verdict == Verdict::Suspect && one.p_value > false_alarm {
                one.verdict = Verdict::Clear;
                one.reason = None;
                one.windows.clear();
            }
            one
        };
        let order = |one: &Self| (one.verdict != Verdict::Suspect, !rank(one));
        all.into_iter()
            .map(shared)
            .min_by(|a, b| order(a).cmp(&order(b)).then(a.p_value.total_cmp(&b.p_value)))
            .expect("there is a test")
    }

    /// Several references for one capture: any that clears it will do.
    pub fn either(all: Vec<Self>, false_alarm: f64) -> Self {
        Self::join(all, false_alarm, |one| one.verdict == Verdict::Clear)
    }

    /// Several captures of one chip: all must be clear.
    fn all(all: Vec<Self>, false_alarm: f64) -> Self {
        Self::join(all, false_alarm, |one| one.verdict == Verdict::Inconclusive)
    }
}

/// `allowance` is the variation to assume, where the reference is too small to show it.
pub(super) fn judge(
    capture: &Summary,
    reference: &NullModel,
    member: Option<usize>,
    allowance: Option<f64>,
    false_alarm: f64,
) -> Judgement {
    let others = reference.others(member).map(|other| reference.members[other]).collect_vec();
    if !capture.matches {
        return Judgement::impossible(ChipReason::TraceShapeMismatch);
    }
    if allowance.is_some() && others.iter().all(|other| other.traces == 1) {
        return Judgement::impossible(ChipReason::SingleTraces);
    }
    let mut deviation = reference.deviation(capture, member);
    let mut spread = reference.spread(capture, &deviation, member);
    if allowance.is_some() {
        allow_for_drift(reference, &mut spread);
    }
    let peaks = reference.peaks(&deviation, &spread);
    let wide_p_value = if allowance.is_some() { reference.widest_p_value(&deviation, &spread) } else { 1.0 };
    let mut p_value = reference.p_value(&peaks, member);
    let mut reason = None;
    let mut windows = windows(reference, &deviation, &spread, false_alarm);
    let evidence = evidence(capture, &others, reference, &deviation, &spread);
    let sensitivity = sensitivity(reference, &spread, false_alarm);
    if let Some(allowance) = allowance
        && p_value <= false_alarm
    {
        deviation = without_tilt(reference, deviation, capture);
        allow_for_chip(reference, &deviation, &reference.peaks(&deviation, &spread), allowance, &mut spread);
        p_value = p_value.max(reference.peaks(&deviation, &spread)[0].p_value);
        reason = Some(ChipReason::WithinChipVariation);
    }
    let their_bursts = others.iter().map(|other| &other.bursts).collect_vec();
    let (burst_p, bursts) = capture.bursts.test(&their_bursts, reference.features.cells);
    if burst_p / BURST_SHARE <= false_alarm {
        let traces = bursts.iter().map(|burst| burst.trace + 1).take(MOST_LISTED_TRACES).sorted().collect();
        let window = Window { traces, ..Window::new(TraceSignature::Burst, bursts[0].cells.clone(), bursts[0].size) };
        windows.insert(if burst_p / BURST_SHARE < p_value { 0 } else { windows.len() }, window);
    }
    p_value = p_value.min(burst_p / BURST_SHARE).max(SMALLEST_P);
    let verdict = if p_value <= false_alarm {
        reason = Some(ChipReason::TraceSignature { signature: windows.first().map(|window| window.signature) });
        Verdict::Suspect
    } else if reason.is_some() {
        Verdict::Inconclusive
    } else if let Some(traces) = capture.bursts.excess_outliers(&their_bursts) {
        reason = Some(ChipReason::OutlierTraces { traces });
        Verdict::Inconclusive
    } else {
        windows.clear();
        Verdict::Clear
    };
    Judgement {
        verdict,
        p_value,
        assumed: allowance.is_some(),
        reason,
        wide_p_value,
        windows,
        sensitivity,
        evidence: Some(evidence),
    }
}

/// Joins each chip's captures. Gives the verdicts, the most suspect chips' evidence, and the sensitivity.
pub(super) fn by_chip(
    lot: &[Summary],
    judgements: Vec<Judgement>,
    info: &TraceInfo,
    bin: usize,
    false_alarm: f64,
) -> (Vec<ChipVerdict<Window>>, Vec<Evidence>, Vec<Sensitivity>) {
    let mut groups = lot.iter().map(|capture| &capture.chip).zip(judgements).into_group_map();
    let ids = lot.iter().map(|capture| &capture.chip).unique().collect_vec();
    let mut joined =
        ids.iter().map(|id| Judgement::all(groups.remove(id).unwrap_or_default(), false_alarm)).collect_vec();
    let clear = joined.iter().filter(|one| one.verdict == Verdict::Clear).map(|one| &one.sensitivity);
    let least_sensitive = clear.max_by(|a, b| a[0].size.total_cmp(&b[0].size)).into_iter().flatten();
    let sensitivity = least_sensitive.map(|effect| Sensitivity { samples: effect.samples * bin, ..*effect }).collect();
    let ranked = joined
        .iter_mut()
        .enumerate()
        .sorted_by(|(_, a), (_, b)| a.verdict.cmp(&b.verdict).then(a.p_value.total_cmp(&b.p_value)));
    let evidence =
        ranked.filter_map(|(chip, one)| Some(Evidence { chip, ..one.evidence.take()? })).take(MOST_SHOWN).collect();
    let verdict = |(id, one): (&String, Judgement)| ChipVerdict {
        id: id.clone(),
        verdict: one.verdict,
        p_value: one.p_value,
        reason: ChipReasons(one.reason.into_iter().collect()).into(),
        locations: one.windows.into_iter().map(|window| window.in_samples(info, bin)).collect(),
    };
    (ids.into_iter().zip(joined).map(verdict).collect(), evidence, sensitivity)
}
