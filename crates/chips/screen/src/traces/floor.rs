//! The variation that is allowed at each feature, however little the clean captures show.

use itertools::Itertools;

use super::features::Features;
use super::summary::Summary;
use super::template::add_scaled;

/// Standard deviations that are always allowed: of the timing of a chip's parts, and of the logarithms of a
/// window's variance and of a band's power, which follow the room and the trigger.
const TIMING_CELLS: f64 = 0.5;
/// The same for the timing of a steep edge at a window's end, on top of what the members show.
const EDGE_CELLS: f64 = 0.1;
const SPREAD_ALLOWANCE: f64 = 0.2;
const TONE_ALLOWANCE: f64 = 0.4;

/// Where one part of a chip runs a little late, the host's own lines turn and fold in ways far from normal, the more
/// so the higher they are. Few chips may happen to lack a line, so `widely` takes the strongest line nearby.
pub(super) fn floor(features: &Features, members: &[&Summary], noise: &[f64], widely: bool) -> Vec<f64> {
    let mut fourier = features.fourier();
    let lines = features.windows..features.linear;
    let mut power = vec![0.0_f64; lines.len() / 2];
    for member in members {
        let parts = features.of_mean(&member.mean, &mut fourier).split_off(features.windows);
        let own = parts.iter().tuples().map(|(a, b)| (a * a + b * b) / member.gain.powi(2) / members.len() as f64);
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
    let mut shape = vec![0.0; features.cells];
    members.iter().for_each(|member| add_scaled(&mut shape, 1.0 / member.gain / members.len() as f64, &member.mean));
    let single_cells = features.windows - features.cells;
    let steps = (1..features.cells)
        .map(|cell| ((shape[cell] - shape[cell - 1]).powi(2) - 8.0 * noise[single_cells + cell]).max(0.0))
        .collect_vec();
    let steepest =
        |edge: usize| steps[edge.saturating_sub(2)..steps.len().min(edge + 1)].iter().copied().fold(0.0, f64::max);

    for (floor, span) in floor.iter_mut().zip(&features.spans[..features.windows]) {
        *floor = (EDGE_CELLS / span.len() as f64).powi(2) * steepest(span.start).max(steepest(span.end));
    }
    floor[features.linear..features.spreads].fill(SPREAD_ALLOWANCE.powi(2));
    floor[features.spreads..].fill(TONE_ALLOWANCE.powi(2));
    floor
}
