//! What to allow where the reference has too few chips or batches to show how they differ.
//!
//! A difference must then stand out from the drift within the reference, from the rest of this capture's own
//! deviation, and from a share of the signal. A Trojan keeps to a place; another chip differs all over.

use itertools::Itertools;

use super::floor::timing_floor;
use super::null_model::{Deviation, NullModel, Peak, Spread};
use super::summary::Summary;
use super::vectors::{add_scaled, centred, dot};
use crate::TraceSignature;

/// The standard deviation that is allowed in any case, as a share of the trace's local amplitude.
pub(super) const CHIP_ALLOWANCE: f64 = 0.03;
pub(super) const BATCH_ALLOWANCE: f64 = 0.015;
/// The rest of the deviation is a sample of one, so its variance is taken several times over.
const REST_FACTOR: f64 = 4.0;

pub(super) fn allow_for_drift(reference: &NullModel, spread: &mut Spread) {
    let mut drift = vec![0.0; reference.features.spans.len()];
    for member in &reference.members {
        add_scaled(&mut drift, 1.0 / reference.members.len() as f64, &member.drift);
    }
    spread
        .variances
        .iter_mut()
        .enumerate()
        .for_each(|(place, variance)| *variance += drift[reference.feature_of(place)]);
}

/// Takes out a sloping baseline, if that explains more of the deviation than any window does.
pub(super) fn without_tilt(reference: &NullModel, deviation: Deviation, capture: &Summary) -> Deviation {
    let features = reference.features;
    let mut cells = centred(&deviation.cells);
    let ramp = centred(&(0..cells.len()).map(|cell| cell as f64).collect_vec());
    let explained = |(mean, span): (f64, &std::ops::Range<usize>)| {
        mean * mean * span.len() as f64 / (1.0 - span.len() as f64 / cells.len() as f64)
    };
    let by_window = features.of_windows(&cells).into_iter().zip(&features.spans).map(explained).fold(0.0, f64::max);
    let slope = dot(&ramp, &cells) / dot(&ramp, &ramp);
    if slope * slope * dot(&ramp, &ramp) <= by_window {
        return deviation;
    }
    add_scaled(&mut cells, -slope, &ramp);
    reference.deviation_of(cells, capture)
}

fn best_window(reference: &NullModel, peaks: &[Peak]) -> std::ops::Range<usize> {
    let peak = peaks
        .iter()
        .find(|peak| reference.tests[peak.test].signature == TraceSignature::Mean)
        .expect("windows are always tested");
    reference.features.spans[reference.feature_of(peak.place)].clone()
}

/// Widens the spread by `allowance` of the signal, by all that timing may do, and by what the deviation shows away from its best window.
pub(super) fn allow_for_chip(
    reference: &NullModel,
    deviation: &Deviation,
    peaks: &[Peak],
    allowance: f64,
    spread: &mut Spread,
) {
    let features = reference.features;
    let timing = timing_floor(features, &reference.members, &reference.noise, true);
    let window = best_window(reference, peaks);
    let mut rest = deviation.cells.clone();
    let reach = (2 * window.len()).max(features.cells / 50);
    if 8 * window.len() <= features.cells {
        // A pulse has flanks.
        rest[window.start.saturating_sub(reach)..features.cells.min(window.end + reach)].fill(0.0);
    } else {
        let step = centred(&(0..rest.len()).map(|cell| f64::from(window.contains(&cell))).collect_vec());
        add_scaled(&mut rest, -dot(&step, &deviation.cells) / dot(&step, &step), &step);
    }
    let rest = features.of_windows(&centred(&rest));
    let excess_share = |family: &super::features::Family| {
        let sum = |values: &[f64]| values[family.features.clone()].iter().sum::<f64>();
        let seen = dot(&rest[family.features.clone()], &rest[family.features.clone()]);
        let expected = sum(&spread.variances);
        let beyond_noise = seen > expected * (1.0 + 4.0 * (3.0 / family.features.len() as f64).sqrt());
        if beyond_noise { (seen - expected) / sum(reference.leverage) } else { 0.0 }
    };
    let share =
        allowance.powi(2) * 2.0 + REST_FACTOR * features.window_families().map(excess_share).fold(0.0, f64::max);
    let allowed = |feature: usize| share * reference.leverage[feature] + timing[feature];
    for test in
        reference.tests.iter().filter(|test| matches!(test.signature, TraceSignature::Mean | TraceSignature::Line))
    {
        test.places.clone().for_each(|place| spread.variances[place] += allowed(reference.feature_of(place)));
    }
}
