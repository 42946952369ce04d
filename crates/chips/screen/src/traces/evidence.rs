//! Where a capture differs, its curves, and what would have shown.

use itertools::Itertools;
use laocoon_tables::stats::median;

use super::reference::{Deviation, Reference, Spread, normal_equivalent};
use super::summary::Summary;
use super::template::mean_of;
use super::{Cue, Evidence, Sensitivity, Window};
use crate::tail::{Tail, normal_score};

const MOST_LOCATIONS: usize = 5;
/// Windows whose normal scores are this near are as good as each other.
const TIE: f64 = 0.05;

/// A window's mean is measured against the whole trace's, which the window itself moves.
fn step_size(mean: f64, width: usize, cells: usize) -> f64 {
    mean / (1.0 - width as f64 / cells as f64)
}

/// The places that stand out by themselves, the strongest first, and none overlapping.
pub(super) fn windows(reference: &Reference, deviation: &Deviation, spread: &Spread, false_alarm: f64) -> Vec<Window> {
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
pub(super) fn sensitivity(reference: &Reference, spread: &Spread, false_alarm: f64) -> Vec<Sensitivity> {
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

pub(super) fn evidence(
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
