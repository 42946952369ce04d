//! Telling the clean cluster without labels, which the paper looks at: a Trojan slows rings and unsettles them.

use itertools::Itertools;
use laocoon_core::Moments;
use laocoon_learn::validate::members;
use laocoon_tables::stats::mean;
use ndarray::{Array2, ArrayView2, Axis};

use crate::rings::pattern::{Pattern, stack};

/// Keeps the logarithm of a steady ring's deviation finite.
const LEAST_DEVIATION: f64 = 1e-9;
/// As a share of the whole lot's. A few chips can lie close together by luck.
const LEAST_CLEAN_SPREAD: f64 = 0.1;

/// Each ring's mean slowness and its relative deviation, as logarithms, a row for each chip.
pub(super) fn slowness_and_deviation(chips: &[ArrayView2<f64>]) -> [Array2<f64>; 2] {
    let moments = |chip: &ArrayView2<f64>| {
        chip.map_axis(Axis(0), |ring| ring.iter().copied().filter(|value| !value.is_nan()).collect::<Moments>())
    };
    let moments = chips.iter().map(moments).collect_vec();
    let measures: [fn(Moments) -> f64; 2] =
        [|ring| -ring.mean().ln(), |ring| (ring.variance().sqrt() / ring.mean() + LEAST_DEVIATION).ln()];
    measures.map(|measure| {
        stack(
            moments.iter().map(|chip| chip.mapv(measure)).collect_vec().iter().map(|row| row.view()),
            chips[0].ncols(),
        )
    })
}

/// A row for each chip: how slow it is, its deepest dip, how restless it is, and how restless its rings are against
/// each other. `own_deviations` has each ring's deviation after Algorithm 1, a row for each chip.
pub(super) fn of_chips(chips: &[ArrayView2<f64>], own_deviations: ArrayView2<f64>) -> Array2<f64> {
    let [slowness, deviation] = slowness_and_deviation(chips);
    let own_deviation = (&own_deviations * &slowness.exp() + LEAST_DEVIATION).ln();
    let level = |map: &Array2<f64>| Pattern::median(map.view()).levels(map.view());
    let dips = Pattern::mean(slowness.view()).residuals(slowness.view());
    let deepest = dips.map_axis(Axis(1), |chip| chip.iter().copied().fold(f64::NAN, f64::max));
    let symptoms = ndarray::stack![Axis(1), level(&slowness), deepest, level(&deviation), level(&own_deviation)];
    symptoms.mapv(|value| if value.is_finite() { value } else { f64::NAN })
}

/// Restates standardised symptoms in the spread of their lowest values. A Trojan only raises one, so that spread is the
/// clean chips', and a symptom that parts the lot then outweighs those in which all chips differ alike.
pub(super) fn in_clean_spreads(mut symptoms: Array2<f64>) -> Array2<f64> {
    for mut symptom in symptoms.columns_mut() {
        let sorted = symptom.iter().copied().sorted_by(f64::total_cmp).collect_vec();
        let lower_half: Moments = sorted[..sorted.len().div_ceil(2)].iter().copied().collect();
        symptom /= lower_half.variance().sqrt().max(LEAST_CLEAN_SPREAD);
    }
    symptoms
}

/// The cluster whose standardised `symptoms` are lowest. Each counts by its square, so that a clear one outweighs chance
/// differences in the others.
pub(super) fn cleanest(symptoms: ArrayView2<f64>, clusters: &[usize]) -> usize {
    let suspicion = |rows: &[usize]| {
        let levels = symptoms.columns().into_iter().map(|symptom| mean(rows.iter().map(|&row| symptom[row])));
        levels.map(|level| level * level.abs()).sum::<f64>()
    };
    let filled = members(clusters).into_iter().filter(|rows| !rows.is_empty());
    filled.min_by(|a, b| suspicion(a).total_cmp(&suspicion(b))).map_or(0, |rows| clusters[rows[0]])
}
