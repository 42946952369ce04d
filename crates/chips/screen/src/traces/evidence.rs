//! Where a capture differs, its curves, and what would have shown.

use itertools::Itertools;
use laocoon_tables::stats::median;

use super::null_model::{Deviation, NullModel, Spread, normal_equivalent};
use super::result::{Evidence, Sensitivity, Window};
use super::summary::Summary;
use super::template::mean_of;
use crate::TraceSignature;
use crate::tail::{Tail, normal_score};

const MOST_LOCATIONS: usize = 5;
/// Windows whose normal scores are this near are as good as each other.
const TIE: f64 = 0.05;

/// A window's mean is measured against the whole trace's, which the window itself moves.
fn step_size(mean: f64, width: usize, cells: usize) -> f64 {
    mean / (1.0 - width as f64 / cells as f64)
}

/// The places that stand out by themselves, the strongest first, and none overlapping.
pub(super) fn windows(reference: &NullModel, deviation: &Deviation, spread: &Spread, false_alarm: f64) -> Vec<Window> {
    let features = reference.features;
    let mut found = Vec::new();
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
                .map(|(margin, place)| (margin, test.signature, place)),
        );
    }
    let mut windows: Vec<Window> = Vec::new();
    for (_, signature, place) in found.into_iter().sorted_by(|a, b| b.0.total_cmp(&a.0)) {
        let span = features.spans[reference.feature_of(place)].clone();
        let value = deviation.values[place];
        let at_frequency = |size| Window {
            cycles_per_sample: Some((span.start + span.end - 1) as f64 / 2.0 / features.cells as f64),
            ..Window::new(signature, 0..features.cells, size)
        };
        let window = match signature {
            TraceSignature::Line => at_frequency(value.abs()),
            TraceSignature::Tone => at_frequency(value.exp()),
            TraceSignature::Spread => Window::new(signature, span, value.exp()),
            _ => Window::new(signature, span.clone(), step_size(value, span.len(), features.cells)),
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
pub(super) fn sensitivity(reference: &NullModel, spread: &Spread, false_alarm: f64) -> Vec<Sensitivity> {
    let tests = reference.tests.iter().take_while(|test| test.signature == TraceSignature::Mean).collect_vec();
    let of_test = |test: &super::null_model::Test| {
        let samples = reference.features.spans[test.places.start].len();
        let [variance, freedom] =
            [&spread.variances, &spread.freedoms].map(|all| median(all[test.places.clone()].iter().copied()));
        let t = Tail::student(freedom).threshold(false_alarm * test.share / 2.0) + normal_score(0.1);
        Sensitivity { samples, size: step_size(t * variance.sqrt(), samples, reference.features.cells) }
    };
    vec![of_test(tests[5.min(tests.len() - 1)]), of_test(tests[0])]
}

pub(super) fn evidence(
    capture: &Summary,
    others: &[&Summary],
    reference: &NullModel,
    deviation: &Deviation,
    spread: &Spread,
) -> Evidence {
    let pair = |of: fn(&Summary) -> &Vec<f64>| {
        [mean_of(&others.iter().map(|other| of(other)).collect_vec()), of(capture).clone()]
    };
    let single_cells = reference
        .tests
        .iter()
        .rfind(|test| test.signature == TraceSignature::Mean)
        .expect("windows are always tested")
        .places
        .clone();
    Evidence {
        chip: 0,
        means: pair(|summary| &summary.mean),
        powers: pair(|summary| &summary.power),
        difference: deviation.values[single_cells.clone()].to_vec(),
        t: single_cells.map(|place| deviation.values[place] / spread.variances[place].sqrt()).collect(),
    }
}
