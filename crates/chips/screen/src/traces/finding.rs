//! From a capture's tests to its verdict, and from its captures' verdicts to a chip's.

use itertools::Itertools;
use laocoon_traces::TraceInfo;

use super::evidence::{MOST_LOCATIONS, evidence, windows};
use super::null_model::NullModel;
use super::reason::TraceReason;
use super::result::{Evidence, Sensitivity, Window};
use super::sensitivity::sensitivity;
use super::stimuli::{Mismatch, allow_for_data, mismatch};
use super::summary::Summary;
use super::unmeasured::{allow_for_chip, allow_for_drift, without_tilt};
use crate::tail::{SMALLEST_P, in_any_of};
use crate::{ChipReason, ChipReasons, ChipVerdict, TraceSignature, Verdict};

const MOST_LISTED_TRACES: usize = 20;
/// The chips whose curves are kept for the report.
pub(super) const MOST_SHOWN: usize = 4;
/// A clean lot is sent back for more traces at this many times the false-alarm rate, and never more often than the second.
const RECAPTURE_FACTOR: f64 = 5.0;
const MOST_RECAPTURES: f64 = 0.05;

/// A verdict on one capture.
#[derive(Clone)]
pub(super) struct Judgement {
    pub verdict: Verdict,
    pub p_value: f64,
    /// Whether the reference was too small to measure its own variation.
    pub assumed: bool,
    reason: Option<ChipReason>,
    /// With such a reference: the chance that a clean capture differs as much over half of the trace.
    wide_p_value: f64,
    pub windows: Vec<Window>,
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

    pub fn was_tested(&self) -> bool {
        self.evidence.is_some()
    }

    fn is_in_divided_lot(&self) -> bool {
        matches!(self.reason, Some(ChipReason::Traces(TraceReason::LotDivided { .. })))
    }

    pub fn ran_other_data(&self) -> bool {
        matches!(self.reason, Some(ChipReason::Traces(TraceReason::OtherStimuli { .. })))
    }

    pub fn withhold_clear(&mut self, reason: ChipReason) {
        self.withhold_clear_at(reason, None);
    }

    /// The same, for a difference that has a place.
    pub fn withhold_clear_at(&mut self, reason: ChipReason, window: Option<Window>) {
        if self.verdict == Verdict::Clear {
            self.set_aside(reason);
            self.windows.extend(window);
        }
    }

    /// Neither clears nor accuses, whatever the tests said.
    pub fn set_aside(&mut self, reason: ChipReason) {
        self.verdict = Verdict::Inconclusive;
        self.reason = Some(reason);
    }

    /// By a further test. An earlier one that convicts keeps its place, as it says more of where to look.
    pub fn convict(&mut self, p_value: f64, window: Window) {
        if self.is_in_divided_lot() {
            return;
        }
        if self.verdict != Verdict::Suspect {
            self.verdict = Verdict::Suspect;
            self.reason = Some(ChipReason::TraceSignature { signature: Some(window.signature) });
            self.windows.clear();
        }
        self.p_value = self.p_value.min(p_value).max(SMALLEST_P);
        self.windows.push(window);
    }

    pub fn promise(&mut self, effect: Sensitivity) {
        effect.widen(&mut self.sensitivity);
    }

    /// A Trojan that is always on shows in the widest windows, where thousands of other tests leave it few false alarms
    /// to spend, and where a small reference's own luck can cancel half of it. A few more traces would settle that.
    pub fn heed_wide_difference(&mut self, false_alarm: f64, captures: usize) {
        if self.wide_p_value * captures as f64 <= (RECAPTURE_FACTOR * false_alarm).min(MOST_RECAPTURES) {
            self.withhold_clear(ChipReason::WideDifference);
        }
    }

    /// Adds the verdict on a detail of the same capture. Each view's p-value allows for the other views already.
    pub fn add_detail(&mut self, mut detail: Self) {
        if !self.was_tested() {
            return;
        }
        // In a divided lot nobody is accused, also where another view misses the division.
        if self.is_in_divided_lot() != detail.is_in_divided_lot() {
            if detail.is_in_divided_lot() {
                *self = detail;
            }
            return;
        }
        // Many details may be as sure as a p-value can be, and the overview then shows the most.
        let is_worse = detail.verdict < self.verdict
            || (detail.verdict == self.verdict && self.verdict != Verdict::Clear && detail.p_value < self.p_value);
        let p_value = if detail.verdict == self.verdict { self.p_value.min(detail.p_value) } else { 1.0 };
        let mut sensitivity = std::mem::take(&mut self.sensitivity);
        detail.sensitivity.drain(..).for_each(|effect| effect.widen(&mut sensitivity));
        if is_worse {
            std::mem::swap(self, &mut detail);
        }
        self.p_value = self.p_value.min(p_value);
        self.sensitivity = sensitivity;
        if detail.verdict == self.verdict {
            detail.windows.into_iter().for_each(|window| self.add_window(window));
        }
    }

    fn add_window(&mut self, window: Window) {
        let has_room = self.windows.len() < MOST_LOCATIONS;
        match self.windows.iter_mut().find(|known| known.repeats(&window)) {
            // A tone that runs on through another detail.
            Some(known) if known.cycles_per_sample.is_some() => {
                known.start = known.start.min(window.start);
                known.end = known.end.max(window.end);
            }
            None if has_room => self.windows.push(window),
            _ => {}
        }
    }

    /// Shares the false alarms among several tests, and keeps the first by `rank` unless one is suspect.
    fn join(all: Vec<Self>, false_alarm: f64, rank: impl Fn(&Self) -> bool) -> Self {
        let tries = all.iter().filter(|one| one.was_tested()).count().max(1) as f64;
        let mut sensitivity = Vec::new();
        let shared = |mut one: Self| {
            one.p_value = in_any_of(tries, one.p_value);
            if one.verdict == Verdict::Suspect && one.p_value > false_alarm {
                one.verdict = Verdict::Clear;
                one.reason = None;
                one.windows.clear();
            }
            if one.verdict == Verdict::Clear {
                one.sensitivity.drain(..).for_each(|effect| effect.widen(&mut sensitivity));
            }
            one
        };
        let order = |one: &Self| (one.verdict != Verdict::Suspect, !rank(one));
        let chosen =
            all.into_iter().map(shared).min_by(|a, b| order(a).cmp(&order(b)).then(a.p_value.total_cmp(&b.p_value)));
        Self { sensitivity, ..chosen.expect("there is a test") }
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
    let features = reference.features;
    if !capture.facts.matches {
        return Judgement::impossible(ChipReason::TraceShapeMismatch);
    }
    if allowance.is_some() && others.iter().all(|other| other.facts.traces == 1) {
        return Judgement::impossible(ChipReason::SingleTraces);
    }
    let mut deviation = reference.deviation(capture, member);
    let mut spread = reference.spread(capture, &deviation, member);
    let mut wide_p_value = 1.0;
    if allowance.is_some() {
        allow_for_drift(reference, &mut spread);
        if features.is_overview {
            wide_p_value = reference.widest_p_value(&deviation, &spread);
        }
    }
    let mut p_value = reference.p_value(&reference.peaks(&deviation, &spread), member);
    let mut reason = None;
    let evidence = evidence(capture, reference, &deviation, &spread);
    let sensitivity = sensitivity(capture, reference, member, &spread, false_alarm);
    let (burst_p, bursts) = reference.burst_p_value(capture, member);
    let differs = p_value.min(burst_p) <= false_alarm;
    let other_data = if differs { mismatch(capture, &others, reference, &deviation) } else { None };
    let mut windows = Vec::new();
    if p_value <= false_alarm {
        windows = self::windows(capture, reference, &deviation, &spread, false_alarm);
        if other_data.is_some() {
            allow_for_data(capture, reference, &mut spread);
            reason = Some(TraceReason::OtherStimuli { recorded: false }.into());
        }
        if let Some(allowance) = allowance {
            deviation = without_tilt(reference, deviation, capture);
            allow_for_chip(reference, &deviation, &reference.peaks(&deviation, &spread), allowance, &mut spread);
            reason = reason.or(Some(ChipReason::WithinChipVariation));
        }
        if reason.is_some() {
            p_value = p_value.max(reference.peaks(&deviation, &spread)[0].p_value);
        }
    }
    if burst_p <= false_alarm {
        let traces = bursts.iter().map(|burst| burst.trace + 1).take(MOST_LISTED_TRACES).sorted().collect();
        let samples = reference.view.in_samples(bursts[0].cells.clone());
        let window = Window::new(TraceSignature::Burst, samples, capture.facts.scale * bursts[0].size);
        windows.insert(if burst_p < p_value { 0 } else { windows.len() }, Window { traces, ..window });
    }
    p_value = p_value.min(burst_p).max(SMALLEST_P);
    let their_bursts = others.iter().map(|other| &other.bursts).collect_vec();
    let verdict = if other_data == Some(Mismatch::Recorded) {
        reason = Some(TraceReason::OtherStimuli { recorded: true }.into());
        Verdict::Inconclusive
    } else if p_value <= false_alarm {
        reason = Some(ChipReason::TraceSignature { signature: windows.first().map(|window| window.signature) });
        Verdict::Suspect
    } else if reason.is_some() {
        Verdict::Inconclusive
    } else if let Some(traces) = capture.bursts.excess_outliers(&their_bursts) {
        reason = Some(ChipReason::OutlierTraces { traces });
        Verdict::Inconclusive
    } else {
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
    false_alarm: f64,
) -> (Vec<ChipVerdict<Window>>, Vec<Evidence>, Vec<Sensitivity>) {
    let chips = || lot.iter().map(|capture| &capture.facts.chip);
    let mut groups = chips().zip(judgements).into_group_map();
    let ids = chips().unique().collect_vec();
    let mut joined =
        ids.iter().map(|id| Judgement::all(groups.remove(id).unwrap_or_default(), false_alarm)).collect_vec();
    let mut sensitivity = Vec::new();
    for one in joined.iter_mut().filter(|one| one.verdict == Verdict::Clear) {
        one.sensitivity.drain(..).for_each(|effect| effect.with_unit(info).widen(&mut sensitivity));
    }
    sensitivity.retain(|effect| effect.size.is_finite());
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
        locations: one.windows.into_iter().map(|window| window.with_units(info)).collect(),
    };
    (ids.into_iter().zip(joined).map(verdict).collect(), evidence, sensitivity)
}
