//! What would have shown: for each cue, an effect that withholds `clear` nine times in ten, wherever it falls.

use itertools::Itertools;

use super::bursts::{Bursts, MIN_TRACES};
use super::evidence::{band_power, tone_amplitude};
use super::features::BURST_SHARE;
use super::null_model::{NullModel, Spread, Test};
use super::result::Sensitivity;
use super::summary::Summary;
use super::vectors::quantile;
use crate::TraceSignature;
use crate::tail::normal_score;

/// The effect is stated for the place that this share of places is better than, and with this chance of a miss there.
const PLACES: f64 = 0.9;
const MISSES: f64 = 0.1;
/// The least of a pulse that one window holds, of a tone's power that one band does, and of a line's amplitude that one
/// part of one bin does.
const WINDOW_OVERLAP: f64 = 0.8;
const BAND_OVERLAP: f64 = 0.8;
const LINE_OVERLAP: f64 = 0.55;
/// A variance that would have to grow more than this is as good as untested.
const MOST_RATIO: f64 = 1e4;

/// As a multiple of the variance that is there, for this rise in its logarithm.
fn added_variance(rise: f64) -> f64 {
    if rise < MOST_RATIO.ln() { rise.exp_m1() } else { f64::INFINITY }
}

struct Promise<'a> {
    reference: &'a NullModel<'a>,
    spread: &'a Spread,
    false_alarm: f64,
    /// The margin over a test's limit that the clean captures' own scores call for.
    margin: f64,
}

impl Promise<'_> {
    /// `size` turns the deviation that a place needs into the effect that gives it.
    fn of(&self, test: &Test, size: impl Fn(usize, f64) -> f64) -> f64 {
        let score = test.score_at(self.false_alarm).max(test.limit + self.margin);
        let for_misses = normal_score(MISSES);
        // A few hundred places show the quantile well enough.
        let places = test.places.clone().step_by((test.places.len() / 256) | 1);
        let needed = places.map(|place| {
            let freedom = self.spread.freedoms[place];
            let t = (freedom * (score * score / (freedom - 0.5)).min(100.0).exp_m1()).sqrt();
            size(place, (t + for_misses) * self.spread.variances[place].sqrt())
        });
        quantile(needed, PLACES)
    }

    fn width(&self, test: &Test) -> usize {
        self.reference.features.spans[test.places.start].len()
    }

    /// What a window's mean rises by, for a step of 1 that is as wide. The step moves the trace's mean too.
    fn step_response(&self, test: &Test) -> f64 {
        let width = self.width(test);
        (if width == 1 { 1.0 } else { WINDOW_OVERLAP }) - width as f64 / self.reference.features.cells as f64
    }
}

/// An effect is infinite where none can be promised.
pub(super) fn sensitivity(
    capture: &Summary,
    reference: &NullModel,
    member: Option<usize>,
    spread: &Spread,
    false_alarm: f64,
) -> Vec<Sensitivity> {
    let promise = Promise { reference, spread, false_alarm, margin: reference.least_margin(member, false_alarm) };
    let features = reference.features;
    let scale = capture.facts.scale;
    let bin = reference.view.bin;
    let plain = reference.tests.iter().filter(|test| test.places.start < features.spans.len());
    let of_cue = |cue: TraceSignature| plain.clone().filter(|test| test.signature == cue).collect_vec();
    let [means, lines, spreads, tones] =
        [TraceSignature::Mean, TraceSignature::Line, TraceSignature::Spread, TraceSignature::Tone].map(of_cue);
    // About a sixty-fourth of the trace.
    let [narrow, narrow_spread] = [&means, &spreads].map(|tests| tests[5.min(tests.len() - 1)]);
    let step = |test: &Test| {
        let size = scale * promise.of(test, |_, needed| needed) / promise.step_response(test);
        Sensitivity::new(TraceSignature::Mean, bin * promise.width(test), size)
    };
    let mut effects = Vec::new();
    if features.is_overview {
        effects.extend([step(narrow), step(means[0])]);
    }
    if bin == 1 {
        effects.push(step(means[means.len() - 1]));
    }
    let samples = bin * features.cells;
    let line = promise.of(lines[0], |_, needed| needed / LINE_OVERLAP);
    effects.push(Sensitivity::new(TraceSignature::Line, samples, scale * line));
    // Among fewer traces a tone raises the noise that it is measured by, and is missed too often to be promised.
    if capture.facts.traces >= MIN_TRACES {
        let tone = promise.of(tones[0], |place, needed| {
            let power = band_power(capture, &features.spans[place]) / capture.profile[place - features.linear].exp();
            tone_amplitude(added_variance(needed) * power / BAND_OVERLAP, features.cells)
        });
        effects.push(Sensitivity::new(TraceSignature::Tone, samples, scale * tone));
    }
    if capture.facts.traces > 1 {
        let ratio = promise.of(narrow_spread, |_, needed| 1.0 + added_variance(needed) / WINDOW_OVERLAP);
        effects.push(Sensitivity::new(TraceSignature::Spread, bin * promise.width(narrow_spread), ratio));
    }
    let their_bursts: Vec<&Bursts> = reference.others(member).map(|other| &reference.members[other].bursts).collect();
    let for_bursts = false_alarm * BURST_SHARE * features.share;
    if features.is_overview
        && let Some((count, limit)) = capture.bursts.fewest_visible(&their_bursts, for_bursts)
    {
        let variance = quantile(capture.noise[narrow.places.clone()].iter().copied(), PLACES);
        // Each of them has to pass, and together they raise the spread that they are measured by.
        let score = limit + normal_score(MISSES / count as f64);
        let score = score / (1.0 - score * capture.bursts.pull(count)).max(0.0);
        let size = scale * score * (variance * capture.facts.traces as f64).sqrt() / promise.step_response(narrow);
        let effect = Sensitivity::new(TraceSignature::Burst, bin * promise.width(narrow), size);
        effects.push(Sensitivity { traces: Some(count), ..effect });
    }
    effects
}
