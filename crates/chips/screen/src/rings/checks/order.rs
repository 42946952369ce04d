//! Chips whose rings are not the reference's rings: another order, design or chip.

use std::collections::HashMap;

use itertools::Itertools;
use laocoon_tables::stats::{mean, median};
use ndarray::{Array1, Array2, ArrayView1, Axis};

use super::fingerprints::Fingerprints;
use super::inspection::{Inspection, log_means};
use crate::population::robust_estimate;
use crate::rings::pattern::{Pattern, root_mean_square};
use crate::{DataFault, Role, ScreenError};

pub(super) fn check(inspection: &mut Inspection) -> Result<(), ScreenError> {
    let step = inspection.step;
    let chips = &mut inspection.chips;
    let maps = log_means(&*chips, chips[0].means.len());
    let shapes = Pattern::flat(maps.ncols()).residuals(maps.view());
    let of_role = |role| {
        chips.iter().positions(|chip| chip.role == role && chip.usable() && chip.copy_of.is_none()).collect_vec()
    };
    let [lot, golden, baseline] = [Role::Lot, Role::Golden, Role::Baseline].map(of_role);
    if maps.ncols() < 3 {
        return Ok(());
    }
    let reference = [&golden, &baseline, &lot].into_iter().find(|group| group.len() >= 3);
    if let Some(reference) = reference {
        let design = Design::new(&shapes.select(Axis(0), reference), step);
        let lot_shapes = shapes.select(Axis(0), &lot);
        // Noise that hides the misfit of one chip averages out over a lot.
        let whole_lot = !lot.is_empty()
            && reference != &lot
            && design.misfits(Pattern::median(lot_shapes.view()).0.view(), lot.len().min(reference.len()));
        let too_alike =
            reference == &golden && lot.len() >= 3 && Design::new(&lot_shapes, step).scatter > 5.0 * design.scatter;
        for (chip, shape) in chips.iter_mut().zip(shapes.rows()) {
            if whole_lot && chip.role == Role::Lot || design.misfits(shape, 1) {
                chip.refuse(DataFault::PatternMismatch);
            } else if too_alike && chip.role == Role::Lot {
                chip.refuse(DataFault::GoldenChipsTooAlike);
            }
        }
    }
    let earlier: HashMap<usize, usize> = baseline.iter().map(|&chip| (chips[chip].place, chip)).collect();
    if baseline.is_empty() {
        return Ok(());
    }
    let fingerprints = Fingerprints::new(shapes.select(Axis(0), &baseline));
    let other_die = fingerprints.usual_distance();
    for &chip in &lot {
        let Some(&own) = chips[chip].baseline.and_then(|place| earlier.get(&place)) else { continue };
        let distance = |other: usize| spread_between(shapes.row(chip), shapes.row(other));
        // A chip so near its baseline is the same chip.
        let own_distance = distance(own);
        if own_distance < (2.0 * step).max(other_die / 6.0) {
            continue;
        }
        let mut candidates = fingerprints.candidates(shapes.row(chip)).into_iter().map(|row| baseline[row]);
        if let Some(twin) = candidates.find(|&other| 3.0 * distance(other) < own_distance) {
            let fault = DataFault::IdsMixedUp { baseline: chips[twin].id.clone() };
            chips[chip].refuse(fault);
        } else if is_reordered(shapes.row(chip), shapes.row(own), step) {
            chips[chip].refuse(DataFault::PatternMismatch);
        }
    }
    Ok(())
}

fn spread_between(a: ArrayView1<f64>, b: ArrayView1<f64>) -> f64 {
    let differences = &a - &b;
    root_mean_square((&differences - mean(differences.iter().copied())).view())
}

/// Whether two patterns differ far beyond `noise`, yet hold the same values. No Trojan does that.
fn is_reordered(shape: ArrayView1<f64>, usual: ArrayView1<f64>, noise: f64) -> bool {
    let distance = spread_between(shape, usual);
    if distance <= 4.0 * noise {
        return false;
    }
    let (a, b): (Vec<f64>, Vec<f64>) = shape.iter().zip(usual).filter(|(a, b)| !(*a + *b).is_nan()).unzip();
    let [a, b] = [a, b].map(|values| values.into_iter().sorted_by(f64::total_cmp).collect::<Array1<f64>>());
    spread_between(a.view(), b.view()) < 0.3 * distance
}

/// The pattern that a group of chips share, and how closely they follow it.
struct Design {
    pattern: Array1<f64>,
    /// The usual distance of one ring from the pattern.
    scatter: f64,
    /// The usual slope of a chip's rings on the pattern of the others, and its spread.
    slope: f64,
    slope_spread: f64,
}

fn slope(shape: ArrayView1<f64>, pattern: ArrayView1<f64>) -> f64 {
    mean(&shape * &pattern) / mean(pattern.pow2())
}

impl Design {
    fn new(shapes: &Array2<f64>, step: f64) -> Self {
        let pattern = Pattern::median(shapes.view()).0;
        let average = Pattern::mean(shapes.view()).0;
        let count = shapes.nrows() as f64;
        let others = |shape: ArrayView1<f64>| (&average * count - shape) / (count - 1.0);
        let slopes = shapes.map_axis(Axis(1), |shape| slope(shape, others(shape).view()));
        let (slope, slope_spread) = robust_estimate(slopes.view());
        // Differences between chips, as a small group lies closer to its own median than to the truth.
        let pairs =
            shapes.rows().into_iter().tuple_windows().map(|(a, b)| robust_estimate((&a - &b).view()).1 / 2_f64.sqrt());
        let scatter = median(pairs).max(step / 3.0);
        let by_scatter = scatter / root_mean_square(pattern.view()) / (pattern.len() as f64).sqrt();
        Self { pattern, scatter, slope, slope_spread: slope_spread.max(by_scatter) }
    }

    /// `shape` is the median of this many chips.
    fn misfits(&self, shape: ArrayView1<f64>, chips: usize) -> bool {
        let noise = (2.0 / chips as f64).sqrt().min(1.0);
        let shortfall = self.slope - slope(shape, self.pattern.view());
        let unrelated = self.slope > 0.5 && shortfall > (0.6 * self.slope).max(7.0 * noise * self.slope_spread);
        // A strong Trojan can also bend the slope, but it moves a few rings far one way, and none the other.
        let departures = &shape - &self.pattern;
        let centre = median(departures.iter().copied());
        let (slowest, fastest) =
            departures.fold((centre, centre), |(low, high), &value| (low.min(value), high.max(value)));
        let outweighs = |far: f64, other: f64, times: f64| far > (times * other).max(5.0 * self.scatter);
        let one_sided =
            outweighs(centre - slowest, fastest - centre, 1.6) || outweighs(fastest - centre, centre - slowest, 3.0);
        unrelated && !one_sided || is_reordered(shape, self.pattern.view(), self.scatter)
    }
}
