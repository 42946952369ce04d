//! Where a capture differs, and its curves.

use std::ops::Range;

use itertools::Itertools;

use super::features::TONE_BINS;
use super::null_model::{Deviation, NullModel, Spread, Test, normal_equivalent};
use super::result::{Evidence, Window};
use super::summary::Summary;
use super::vectors::{add_scaled, dot, narrowed, widened};
use super::view::View;
use crate::TraceSignature;
use crate::tail::normal_score;

pub(super) const MOST_LOCATIONS: usize = 5;
/// Windows whose normal scores are this near are as good as each other.
const TIE: f64 = 0.05;
/// A window's ends are moved only where that raises the square of its score by this much.
const BETTER_FIT: f64 = 20.0;
/// In each round they move by up to its width, or this many cells.
const LEAST_REACH: usize = 8;
const FITTING_ROUNDS: usize = 8;

/// The amplitude of a sine wave that adds this much to the mean power in a band.
pub(super) fn tone_amplitude(power: f64, cells: usize) -> f64 {
    2.0 * (power * TONE_BINS as f64).sqrt() / cells as f64
}

pub(super) fn band_power(capture: &Summary, band: &Range<usize>) -> f64 {
    capture.power[band.clone()].iter().sum::<f64>() / band.len() as f64
}

/// The places that stand out by themselves, the strongest first. What one explains is taken out before the next is sought.
pub(super) fn windows(
    capture: &Summary,
    reference: &NullModel,
    deviation: &Deviation,
    spread: &Spread,
    false_alarm: f64,
) -> Vec<Window> {
    let view = reference.view;
    let mut deviation = deviation.clone();
    let mut windows: Vec<Window> = Vec::new();
    while windows.len() < MOST_LOCATIONS {
        let is_new = |signature: TraceSignature, place: usize| {
            let candidate = window(view, signature, reference.feature_of(place), 0.0);
            !windows.iter().any(|known| known.repeats(&candidate))
        };
        let candidates = reference.tests.iter().filter_map(|test| {
            let (margin, place) =
                strongest(test, &deviation, spread, false_alarm, |place| is_new(test.signature, place))?;
            let stands_out = reference.p_value_at(test, place, &deviation, spread) <= false_alarm;
            if stands_out { Some((margin, test.signature, place)) } else { None }
        });
        let Some((_, signature, place)) = candidates.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
        let feature = reference.feature_of(place);
        let value = deviation.values[place];
        let mut cells = deviation.cells.clone();
        let mut found = window(view, signature, feature, value.exp());
        match signature {
            TraceSignature::Mean => {
                let span = fitted(&cells, view.features.spans[feature].clone(), spread.variances[place]);
                let step = (0..cells.len()).map(|cell| f64::from(span.contains(&cell))).collect_vec();
                found = Window::new(
                    signature,
                    view.in_samples(span),
                    capture.facts.scale * take_out(view, &step, &mut cells),
                );
            }
            TraceSignature::Line => {
                let turn = std::f64::consts::TAU * view.features.spans[feature].start as f64 / cells.len() as f64;
                let [cosine, sine] = [f64::cos, f64::sin].map(|wave| {
                    take_out(view, &(0..cells.len()).map(|cell| wave(turn * cell as f64)).collect_vec(), &mut cells)
                });
                found.size = capture.facts.scale * cosine.hypot(sine);
            }
            TraceSignature::Tone => {
                let extra = band_power(capture, &view.features.spans[feature]) * -(-value).exp_m1();
                found.amplitude = Some(capture.facts.scale * tone_amplitude(extra, cells.len()));
            }
            _ => {}
        }
        if windows.iter().any(|known| known.repeats(&found)) {
            break;
        }
        windows.push(found);
        deviation = reference.deviation_of(cells, capture);
    }
    windows
}

/// A feature's place in the trace, or in the spectrum.
fn window(view: &View, signature: TraceSignature, feature: usize, size: f64) -> Window {
    let span = view.features.spans[feature].clone();
    if matches!(signature, TraceSignature::Line | TraceSignature::Tone) {
        let cycles = (span.start + span.end - 1) as f64 / 2.0;
        Window {
            cycles_per_sample: Some(cycles / view.samples().len() as f64),
            ..Window::new(signature, view.samples(), size)
        }
    } else {
        Window::new(signature, view.in_samples(span), size)
    }
}

/// The allowed place of a test that lies furthest past its limit, and by what normal score.
fn strongest(
    test: &Test,
    deviation: &Deviation,
    spread: &Spread,
    false_alarm: f64,
    is_allowed: impl Fn(usize) -> bool,
) -> Option<(f64, usize)> {
    let limit = normal_score(false_alarm * test.share);
    let square = |place: usize| deviation.values[place].powi(2) / spread.variances[place];
    let counts = |&place: &usize| {
        square(place) > limit * limit && (deviation.values[place] > 0.0 || !test.is_one_sided()) && is_allowed(place)
    };
    let scored = test.places.clone().filter(counts).map(|place| {
        // More power in one half is less in the other. A Trojan adds power, so that half is named.
        let preference = TIE * deviation.values[place].signum();
        (normal_equivalent(square(place), spread.freedoms[place]) - limit + preference, place)
    });
    scored.max_by(|a, b| a.0.total_cmp(&b.0))
}

/// Moves a window's ends to those of the effect, where the data clearly shows them. `variance` is that of its mean.
fn fitted(cells: &[f64], span: Range<usize>, variance: f64) -> Range<usize> {
    let mut sums = vec![0.0];
    cells.iter().enumerate().for_each(|(cell, value)| sums.push(sums[cell] + value));
    let sign = (sums[span.end] - sums[span.start]).signum();
    let explained = |span: &Range<usize>| {
        let length = span.len() as f64;
        (sign * (sums[span.end] - sums[span.start])).max(0.0).powi(2) / (length * (1.0 - length / cells.len() as f64))
    };
    let by_fit = |a: &Range<usize>, b: &Range<usize>| explained(a).total_cmp(&explained(b));
    let mut best = span.clone();
    for _ in 0..FITTING_ROUNDS {
        let reach = best.len().max(LEAST_REACH);
        // The whole trace is no window.
        let first = best.start.saturating_sub(reach).max(usize::from(best.end == cells.len()));
        best = (first..best.end).map(|start| start..best.end).max_by(by_fit).unwrap_or(best.clone());
        let last = (best.end + reach).min(cells.len() - usize::from(best.start == 0));
        best = (best.start + 1..=last).map(|end| best.start..end).max_by(by_fit).unwrap_or(best.clone());
    }
    let noise = variance * span.len() as f64 / (1.0 - span.len() as f64 / cells.len() as f64);
    if explained(&best) - explained(&span) > BETTER_FIT * noise { best } else { span }
}

/// Takes an effect of this form out of a deviation, and returns its size.
fn take_out(view: &View, form: &[f64], cells: &mut [f64]) -> f64 {
    let mut seen = narrowed(form);
    view.remove_bench_from_difference(&mut seen);
    let seen = widened(&seen, 1.0);
    let size = dot(&seen, cells) / dot(&seen, &seen).max(1e-6 * dot(form, form));
    add_scaled(cells, -size, &seen);
    size
}

/// Captures' mean trace and its mean power in each bin, in the traces' own unit.
pub(super) fn curves(captures: &[&Summary], view: &View) -> (Vec<f64>, Vec<f64>) {
    let share = 1.0 / captures.len() as f64;
    let level = share * captures.iter().map(|capture| capture.facts.level).sum::<f64>();
    let scale = captures[0].facts.scale;
    let mut mean = vec![0.0; view.features.cells];
    let mut power = vec![0.0; view.features.cells / 2 + 1];
    for capture in captures {
        add_scaled(&mut mean, share * capture.facts.scale / scale, &capture.mean);
        add_scaled(&mut power, share * capture.facts.scale.powi(2), &capture.power);
    }
    let mut meter = view.features.meter();
    for (power, bin) in power.iter_mut().zip(meter.fourier.forward_at(0, &narrowed(&mean))) {
        *power += scale * scale * f64::from(bin.norm_sqr());
    }
    (mean.iter().map(|value| level + scale * value).collect(), power)
}

pub(super) fn evidence(capture: &Summary, reference: &NullModel, deviation: &Deviation, spread: &Spread) -> Evidence {
    let view = reference.view;
    let (their_mean, their_power) = reference.curves().clone();
    let (mean, power) = curves(&[capture], view);
    let single_cells = reference.tests.iter().rfind(|test| test.signature == TraceSignature::Mean);
    let single_cells = single_cells.expect("windows are always tested").places.clone();
    Evidence {
        chip: 0,
        channel: None,
        start: view.start,
        bin: view.bin,
        means: [their_mean, mean],
        powers: [their_power, power],
        difference: deviation.cells.iter().map(|value| capture.facts.scale * value).collect(),
        t: single_cells.map(|place| deviation.values[place] / spread.variances[place].sqrt()).collect(),
    }
}
