//! The variation that is allowed at each feature, however little the clean captures show.

use itertools::Itertools;

use super::features::Features;
use super::summary::{Summary, chips};
use super::vectors::{dot, mean_of, narrowed};
use crate::population::MIN_REFERENCE;

/// Standard deviations that are always allowed: of the timing of a chip's parts, and of the logarithms of a
/// window's variance and of a band's power, which follow the room and the trigger.
const TIMING_CELLS: f64 = 0.5;
/// The same for the timing of a steep edge at a window's end, on top of what the members show.
const EDGE_CELLS: f64 = 0.1;
const SPREAD_ALLOWANCE: f64 = 0.2;
const TONE_ALLOWANCE: f64 = 0.4;
/// Members that show less variation in timing are allowed this many times what they show, but no less than the second
/// figure's share of the above. Where they are too few to show any, the third holds until a difference is found.
const TIMING_MARGIN: f64 = 8.0;
const LEAST_TIMING: f64 = 0.1;
const UNSEEN_TIMING: f64 = 0.25;

pub(super) fn floor(features: &Features, members: &[&Summary], noise: &[f64]) -> Vec<f64> {
    let steps = steps(features, members, noise);
    let timing = if chips(members) < MIN_REFERENCE {
        UNSEEN_TIMING
    } else {
        (TIMING_MARGIN * timing_spread(members, &noise[features.single_cells()], &steps) / EDGE_CELLS)
            .clamp(LEAST_TIMING, 1.0)
    };
    let mut floor = timing_floor(features, members, noise, false);
    floor.iter_mut().for_each(|floor| *floor *= timing * timing);
    floor[features.linear..features.spreads].fill(SPREAD_ALLOWANCE.powi(2));
    floor[features.spreads..].fill(TONE_ALLOWANCE.powi(2));
    floor
}

/// The square of the step from each cell of the members' mean to the next, beyond noise.
fn steps(features: &Features, members: &[&Summary], noise: &[f64]) -> Vec<f64> {
    let shape = mean_of(&members.iter().map(|member| &member.mean).collect_vec());
    let noise = &noise[features.single_cells()];
    (1..features.cells).map(|cell| ((shape[cell] - shape[cell - 1]).powi(2) - 8.0 * noise[cell]).max(0.0)).collect()
}

/// In cells: the spread in timing that would explain how much more the members differ at steep edges.
fn timing_spread(members: &[&Summary], noise: &[f64], steps: &[f64]) -> f64 {
    let mean = mean_of(&members.iter().map(|member| &member.residual).collect_vec());
    let excess = |cell: usize| {
        let squares: f64 = members.iter().map(|member| (member.residual[cell] - mean[cell]).powi(2)).sum();
        squares / (members.len() - 1) as f64 - noise[cell]
    };
    let weighted: f64 =
        steps.iter().enumerate().map(|(cell, step)| step * excess(cell).midpoint(excess(cell + 1))).sum();
    (weighted.max(0.0) / dot(steps, steps).max(f64::MIN_POSITIVE)).sqrt()
}

/// Where one part of a chip runs a little late, the host's own lines turn and fold in ways far from normal, the more
/// so the higher they are. Few chips may happen to lack a line, so `widely` takes the strongest line nearby.
pub(super) fn timing_floor(features: &Features, members: &[&Summary], noise: &[f64], widely: bool) -> Vec<f64> {
    let mut meter = features.meter();
    let lines = features.windows..features.linear;
    let mut power = vec![0.0_f64; lines.len() / 2];
    let to_mean_square = (2.0 / features.cells as f64).powi(2) / members.len() as f64;
    for member in members {
        let bins = &meter.fourier.forward_at(0, &narrowed(&member.mean))[1..];
        let own = bins.iter().map(|bin| f64::from(bin.norm_sqr()) * to_mean_square);
        power.iter_mut().zip(own).for_each(|(power, own)| *power += own);
    }
    power
        .iter_mut()
        .zip(noise[lines.clone()].iter().step_by(2))
        .for_each(|(power, noise)| *power = (*power - 4.0 * noise).max(0.0));
    let reach = if widely { power.len().div_ceil(16) } else { 1 };
    let stretches = power.chunks(reach).map(|stretch| stretch.iter().copied().fold(0.0, f64::max)).collect_vec();
    let mut floor = vec![0.0; features.spans.len()];
    for (feature, line) in lines.clone().zip((0..).flat_map(|line: usize| [line; 2])) {
        let stretch = line / reach;
        let beside = usize::from(widely);
        let power = stretches[stretch.saturating_sub(beside)..stretches.len().min(stretch + beside + 1)]
            .iter()
            .copied()
            .fold(0.0, f64::max);
        floor[feature] =
            power * (std::f64::consts::TAU * TIMING_CELLS * (line + 1) as f64 / features.cells as f64).min(1.0).powi(2);
    }
    let steps = steps(features, members, noise);
    let steepest =
        |edge: usize| steps[edge.saturating_sub(2)..steps.len().min(edge + 1)].iter().copied().fold(0.0, f64::max);

    for (floor, span) in floor.iter_mut().zip(&features.spans[..features.windows]) {
        *floor = (EDGE_CELLS / span.len() as f64).powi(2) * steepest(span.start).max(steepest(span.end));
    }
    floor
}
