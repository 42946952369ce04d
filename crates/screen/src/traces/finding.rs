//! From a capture's tests to its verdict, and the evidence for it.

use std::ops::Range;

use itertools::Itertools;
use laocoon_measure::stats::median;
use laocoon_traces::TraceInfo;
use serde::Serialize;

use super::probes::BURST_SHARE;
use super::reference::{Deviation, Reference, Spread, normal_equivalent};
use super::summary::Summary;
use super::template::mean_of;
use super::unmeasured::{allow_for_chip, allow_for_drift, without_tilt};
use crate::population::MIN_REFERENCE;
use crate::tail::{SMALLEST_P, Tail, in_any_of, normal_score};
use crate::{ChipVerdict, Screening, Verdict};

const MOST_LOCATIONS: usize = 5;
/// Windows whose normal scores are this near are as good as each other.
const TIE: f64 = 0.05;
const MOST_LISTED_TRACES: usize = 20;
/// The chips whose curves are kept for the report.
const MOST_SHOWN: usize = 4;
/// A clean lot is sent back for more traces at this many times the false-alarm rate, and never more often than the second.
const HINT_FACTOR: f64 = 5.0;
const MOST_HINTS: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Cue {
    /// The mean trace differs in a window.
    Mean,
    /// The mean trace differs at one frequency.
    Line,
    /// The traces vary more in a window.
    Spread,
    /// The traces carry more noise near one frequency.
    Tone,
    /// A few traces stand out from the chip's others.
    Burst,
}

/// Where a chip differs. Samples count from 0, and `end` is past the last; a frequency spans them all.
#[derive(Clone, Debug, Serialize)]
pub struct Window {
    pub cue: Cue,
    pub start: usize,
    pub end: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cycles_per_sample: Option<f64>,
    /// In the traces' unit; for `spread` and `tone`, a ratio of variances.
    pub size: f64,
    /// For `burst`, the traces, counting from 1.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub traces: Vec<usize>,
}

/// The step in the mean trace that would be found nine times in ten, at a typical place.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Sensitivity {
    pub samples: usize,
    pub size: f64,
}

/// One chip's curves, a value for each cell or bin. Pairs are the reference's, then the chip's.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// The chip's place in the screening.
    pub chip: usize,
    pub means: [Vec<f64>; 2],
    pub powers: [Vec<f64>; 2],
    /// After gain, offset, delay and bandwidth are allowed for.
    pub difference: Vec<f64>,
    /// The difference over the spread of clean captures.
    pub t: Vec<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TraceScreening {
    #[serde(flatten)]
    pub screening: Screening<Window>,
    /// What the chips were compared with.
    pub setting: &'static str,
    pub traces: usize,
    pub reference_captures: usize,
    /// Alignment costs the samples outside these.
    pub compared_samples: [usize; 2],
    /// For the least sensitive of the clear chips.
    pub smallest_effects: Vec<Sensitivity>,
    #[serde(skip)]
    pub info: TraceInfo,
    /// The samples in a cell of the evidence.
    #[serde(skip)]
    pub bin: usize,
    #[serde(skip)]
    pub evidence: Vec<Evidence>,
}

/// A verdict on one capture. Its windows count cells.
#[derive(Clone)]
pub(super) struct Judgement {
    pub verdict: Verdict,
    pub p_value: f64,
    /// Whether the reference was too small to measure its own variation.
    pub assumed: bool,
    reason: String,
    /// With such a reference: the chance that a clean capture differs as much over half of the trace.
    hint: f64,
    windows: Vec<Window>,
    sensitivity: Vec<Sensitivity>,
    evidence: Option<Evidence>,
}

impl Judgement {
    pub fn impossible(reason: &str) -> Self {
        let (windows, sensitivity) = (Vec::new(), Vec::new());
        Self {
            verdict: Verdict::Inconclusive,
            p_value: 1.0,
            assumed: false,
            reason: reason.to_owned(),
            hint: 1.0,
            windows,
            sensitivity,
            evidence: None,
        }
    }

    /// Withholds a clear verdict.
    pub fn doubt(&mut self, reason: &str) {
        if self.verdict == Verdict::Clear {
            (self.verdict, self.reason) = (Verdict::Inconclusive, reason.to_owned());
        }
    }

    /// A Trojan that is always on shows in the widest windows, where thousands of other tests leave it few false alarms
    /// to spend, and where a small reference's own luck can cancel half of it. A few more traces would settle that.
    pub fn heed_hint(&mut self, false_alarm: f64, captures: usize) {
        if self.hint * captures as f64 <= (HINT_FACTOR * false_alarm).min(MOST_HINTS) {
            self.doubt("half of its trace differs from the reference's, by too little to convict and too much to clear; capture four times as many traces of both, in one batch");
        }
    }

    /// Shares the false alarms among several tests, and keeps the first by `rank` unless one is suspect.
    fn join(all: Vec<Self>, false_alarm: f64, rank: impl Fn(&Self) -> bool) -> Self {
        let tries = all.iter().filter(|one| one.evidence.is_some()).count().max(1) as f64;
        let shared = |mut one: Self| {
            one.p_value = in_any_of(tries, one.p_value);
            if one.verdict == Verdict::Suspect && one.p_value > false_alarm {
                (one.verdict, one.reason, one.windows) = (Verdict::Clear, String::new(), Vec::new());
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
    reference: &Reference,
    member: Option<usize>,
    allowance: Option<f64>,
    false_alarm: f64,
) -> Judgement {
    let others = reference.others(member).map(|other| reference.members[other]).collect_vec();
    if !capture.matches {
        return Judgement::impossible(
            "its traces do not have the reference's shape; check the operation, the channel, the trigger and the probe's polarity",
        );
    }
    if allowance.is_some() && others.iter().all(|other| other.traces == 1) {
        return Judgement::impossible(
            "single traces of so few chips show neither noise nor variation; capture more traces of each",
        );
    }
    let mut deviation = reference.deviation(capture, member);
    let mut spread = reference.spread(capture, &deviation, member);
    if allowance.is_some() {
        allow_for_drift(reference, &mut spread);
    }
    let peaks = reference.peaks(&deviation, &spread);
    let hint = if allowance.is_some() { reference.widest_p_value(&deviation, &spread) } else { 1.0 };
    let (mut p_value, mut reason) = (reference.p_value(&peaks, member), None);
    let mut windows = windows(reference, &deviation, &spread, false_alarm);
    let (evidence, sensitivity) =
        (evidence(capture, &others, reference, &deviation, &spread), sensitivity(reference, &spread, false_alarm));
    if let Some(allowance) = allowance.filter(|_| p_value <= false_alarm) {
        deviation = without_tilt(reference, deviation, capture);
        allow_for_chip(reference, &deviation, &reference.peaks(&deviation, &spread), allowance, &mut spread);
        p_value = p_value.max(reference.peaks(&deviation, &spread)[0].p_value);
        reason = Some(format!(
            "it differs from the reference, but as another clean chip or day might; capture at least {MIN_REFERENCE} golden chips, \
             in the same batch as this one or in {MIN_REFERENCE} batches"
        ));
    }
    let their_bursts = others.iter().map(|other| &other.bursts).collect_vec();
    let (burst_p, bursts) = capture.bursts.test(&their_bursts, reference.probes.cells);
    if burst_p / BURST_SHARE <= false_alarm {
        let traces = bursts.iter().map(|burst| burst.trace + 1).take(MOST_LISTED_TRACES).sorted().collect();
        let window = Window { traces, ..Window::new(Cue::Burst, bursts[0].cells.clone(), bursts[0].size) };
        windows.insert(if burst_p / BURST_SHARE < p_value { 0 } else { windows.len() }, window);
    }
    p_value = p_value.min(burst_p / BURST_SHARE).max(SMALLEST_P);
    let strays = capture.bursts.excess_strays(&their_bursts).map(|strays| {
        format!("{strays} of its traces are unlike its others throughout; check the trigger, and capture it again")
    });
    let (verdict, reason) = match reason.or(strays) {
        _ if p_value <= false_alarm => (
            Verdict::Suspect,
            windows.first().map_or("it differs from the reference", |window| window.cue.about()).to_owned(),
        ),
        Some(reason) => (Verdict::Inconclusive, reason),
        None => (Verdict::Clear, String::new()),
    };
    windows.retain(|_| verdict != Verdict::Clear);
    Judgement {
        verdict,
        p_value,
        assumed: allowance.is_some(),
        reason,
        hint,
        windows,
        sensitivity,
        evidence: Some(evidence),
    }
}

impl Cue {
    fn about(self) -> &'static str {
        match self {
            Self::Mean => "its mean trace differs in a window of time",
            Self::Line => "its mean trace differs at one frequency",
            Self::Spread => "its traces vary more in a window of time",
            Self::Tone => "its traces carry a tone of their own",
            Self::Burst => "a few of its traces stand out from the rest",
        }
    }
}

impl Window {
    fn new(cue: Cue, cells: Range<usize>, size: f64) -> Self {
        Self {
            cue,
            start: cells.start,
            end: cells.end,
            seconds: None,
            cycles_per_sample: None,
            size,
            traces: Vec::new(),
        }
    }

    fn in_samples(self, info: &TraceInfo, bin: usize) -> Self {
        let (start, end) = (self.start * bin, self.end * bin);
        let seconds = info
            .sample_period_s
            .map(|period| [start, end].map(|sample| info.start_s.unwrap_or(0.0) + sample as f64 * period));
        Self {
            start,
            end,
            seconds,
            cycles_per_sample: self.cycles_per_sample.map(|cycles| cycles / bin as f64),
            ..self
        }
    }
}

/// A window's mean is measured against the whole trace's, which the window itself moves.
fn step_size(mean: f64, width: usize, cells: usize) -> f64 {
    mean / (1.0 - width as f64 / cells as f64)
}

/// The places that stand out by themselves, the strongest first, and none overlapping.
fn windows(reference: &Reference, deviation: &Deviation, spread: &Spread, false_alarm: f64) -> Vec<Window> {
    let (probes, mut found) = (reference.probes, Vec::new());
    for test in &reference.tests {
        let limit = normal_score(false_alarm * test.share);
        let square = |place: usize| deviation.values[place].powi(2) / spread.variances[place];
        let scored = test.places.clone().filter(|&place| square(place) > limit * limit).map(|place| {
            // More power in one half is less in the other. A Trojan adds power, so that half is named.
            let preference = TIE * deviation.values[place].signum();
            (normal_equivalent(square(place), spread.freedoms[place]) - limit + preference, place)
        });
        let best = scored.k_largest_by(8 * MOST_LOCATIONS, |a, b| a.0.total_cmp(&b.0));
        found.extend(
            best.filter(|(_, place)| reference.p_value_at(test, *place, deviation, spread) <= false_alarm)
                .map(|(margin, place)| (margin, test.cue, place)),
        );
    }
    let mut windows: Vec<Window> = Vec::new();
    for (_, cue, place) in found.into_iter().sorted_by(|a, b| b.0.total_cmp(&a.0)) {
        let (span, value) = (probes.spans[reference.probe_of(place)].clone(), deviation.values[place]);
        let at_frequency = |size| Window {
            cycles_per_sample: Some((span.start + span.end - 1) as f64 / 2.0 / probes.cells as f64),
            ..Window::new(cue, 0..probes.cells, size)
        };
        let window = match cue {
            Cue::Line => at_frequency(value.abs()),
            Cue::Tone => at_frequency(value.exp()),
            Cue::Spread => Window::new(cue, span, value.exp()),
            _ => Window::new(cue, span.clone(), step_size(value, span.len(), probes.cells)),
        };
        let overlaps = |other: &Window| {
            other.cycles_per_sample.is_some() == window.cycles_per_sample.is_some()
                && other.start <= window.end
                && window.start <= other.end
        };
        if windows.len() < MOST_LOCATIONS && !windows.iter().any(overlaps) {
            windows.push(window);
        }
    }
    windows
}

/// For the widest windows, and for those of about a sixty-fourth of the trace.
fn sensitivity(reference: &Reference, spread: &Spread, false_alarm: f64) -> Vec<Sensitivity> {
    let tests = reference.tests.iter().take_while(|test| test.cue == Cue::Mean).collect_vec();
    let of_test = |test: &super::reference::Test| {
        let samples = reference.probes.spans[test.places.start].len();
        let [variance, freedom] =
            [&spread.variances, &spread.freedoms].map(|all| median(all[test.places.clone()].iter().copied()));
        let t = Tail::student(freedom).threshold(false_alarm * test.share / 2.0) + normal_score(0.1);
        Sensitivity { samples, size: step_size(t * variance.sqrt(), samples, reference.probes.cells) }
    };
    vec![of_test(tests[5.min(tests.len() - 1)]), of_test(tests[0])]
}

fn evidence(
    capture: &Summary,
    others: &[&Summary],
    reference: &Reference,
    deviation: &Deviation,
    spread: &Spread,
) -> Evidence {
    let pair = |of: fn(&Summary) -> &Vec<f64>| {
        [mean_of(&others.iter().map(|other| of(other)).collect_vec()), of(capture).clone()]
    };
    let single_cells =
        reference.tests.iter().rfind(|test| test.cue == Cue::Mean).expect("windows are always tested").places.clone();
    Evidence {
        chip: 0,
        means: pair(|summary| &summary.mean),
        powers: pair(|summary| &summary.power),
        difference: deviation.values[single_cells.clone()].to_vec(),
        t: single_cells.map(|place| deviation.values[place] / spread.variances[place].sqrt()).collect(),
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
        reason: one.reason,
        locations: one.windows.into_iter().map(|window| window.in_samples(info, bin)).collect(),
    };
    (ids.into_iter().zip(joined).map(verdict).collect(), evidence, sensitivity)
}
