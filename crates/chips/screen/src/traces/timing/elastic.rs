//! A lag for each piece of the shape: the path through the pieces' correlations that costs least.
//!
//! A piece costs at most 1 however badly it matches, and a jump more than half of that. So no pulse, however large, is
//! worth jumping over and back.

use std::borrow::Cow;

use itertools::Itertools;
use laocoon_tables::stats::median;

use super::rigid::{Correlator, covered};
use super::warp::{Leg, Warp, gain_and_offset};
use crate::traces::vectors::{binned, centre, product};

/// Pieces are this many times the shape's [width](super::width) long, within the bounds that follow.
const PIECE_WIDTHS: f64 = 64.0;
const LEAST_CELLS: usize = 32;
const PIECES: std::ops::RangeInclusive<usize> = 8..=2048;
/// The path is sought within this many cells of a straight one, or a piece's length if that is more.
const REACH: usize = 1024;
/// The cost of changing the lag by one width, and of a jump: the least, and the more for one across the whole reach.
const STEP_COST: f32 = 0.1;
const JUMP_COST: f32 = 0.6;
const FAR_JUMP_COST: f32 = 0.2;
/// A change of more than this many widths from one piece to the next is a jump.
const JUMP_WIDTHS: f64 = 4.0;
/// A piece that lies off the end of the trace costs this much more than its best match.
const UNSEEN_COST: f32 = 0.02;

pub(super) struct Tracker<'a> {
    shape: &'a [f32],
    /// In samples.
    pub width: f64,
    /// A smooth shape is tracked in cells of several samples.
    bin: usize,
    cells: Cow<'a, [f32]>,
    /// In cells.
    piece: usize,
    correlator: Correlator,
}

/// The lag at the middle of each piece.
pub(super) struct Path {
    /// Samples in a piece.
    piece: usize,
    lags: Vec<f64>,
    /// Whether each piece lies on the trace. Off it, the path only holds its course.
    is_seen: Vec<bool>,
    largest_step: f64,
}

fn in_cells(samples: &[f32], bin: usize) -> Cow<'_, [f32]> {
    if bin > 1 { binned(samples, bin).into() } else { samples.into() }
}

impl<'a> Tracker<'a> {
    /// `None` if the shape is too short to cut into pieces.
    pub fn new(shape: &'a [f32], width: f64) -> Option<Self> {
        let bin = ((width / 3.0) as usize).clamp(1, (shape.len() / (PIECES.start() * LEAST_CELLS)).max(1));
        let cells = in_cells(shape, bin);
        let wanted = (PIECE_WIDTHS * width / bin as f64) as usize;
        let pieces = (cells.len() / wanted.max(1)).clamp(*PIECES.start(), *PIECES.end()).min(cells.len() / LEAST_CELLS);
        if pieces < 4 {
            return None;
        }
        let piece = cells.len() / pieces;
        let reach = (cells.len() / 8).min(piece.clamp(REACH, i16::MAX as usize));
        Some(Self { shape, width, bin, cells, piece, correlator: Correlator::new(piece, reach) })
    }

    /// The piece about zero, and of length 1.
    fn piece(&self, number: usize) -> Vec<f32> {
        let mut piece = self.cells[number * self.piece..][..self.piece].to_vec();
        centre(&mut piece);
        let size = product(&piece, &piece).sqrt().max(f32::MIN_POSITIVE);
        piece.iter_mut().for_each(|value| *value /= size);
        piece
    }

    /// The path of a trace, near the straight one with this `lag` at the middle and this `stretch`.
    pub fn path(&mut self, trace: &[f32], lag: f64, stretch: f64) -> Path {
        let trace = in_cells(trace, self.bin);
        let reach = self.correlator.reach;
        let pieces = self.cells.len() / self.piece;
        let expected = |number: usize| {
            let from_middle = (number as f64 + 0.5) * self.piece as f64 - self.cells.len() as f64 / 2.0;
            (lag / self.bin as f64 + stretch * from_middle).round() as isize
        };
        let expected = (0..pieces).map(expected).collect_vec();
        let step_cost = STEP_COST * self.bin as f32 / self.width as f32;
        // Where nothing else decides, the path keeps to the straight one.
        let mut totals = (0..=2 * reach).map(|state| 1e-4 * state.abs_diff(reach) as f32 / reach as f32).collect_vec();
        let mut origins = Vec::with_capacity(pieces);
        for (number, expected) in expected.iter().enumerate() {
            origins.push(advance(&mut totals, step_cost));
            let costs = self.costs(&trace, number, (number * self.piece) as isize + expected);
            totals.iter_mut().zip(costs).for_each(|(total, cost)| *total += cost);
        }
        let mut state = cheapest(&totals);
        let mut lags = vec![0.0; pieces];
        let mut is_seen = vec![false; pieces];
        for number in (0..pieces).rev() {
            let lag = expected[number] + state as isize - reach as isize;
            lags[number] = (lag as f64 + self.fraction(&trace, number, lag)) * self.bin as f64;
            is_seen[number] =
                covered((number * self.piece) as isize + lag, self.piece, trace.len()).len() == self.piece;
            state = usize::from(origins[number][state]);
        }
        Path {
            piece: self.piece * self.bin,
            lags,
            is_seen,
            largest_step: JUMP_WIDTHS * self.width.max(self.bin as f64),
        }
    }

    /// The share of the trace that a piece leaves unexplained, at each lag about `start`.
    fn costs(&mut self, trace: &[f32], number: usize, start: isize) -> Vec<f32> {
        let length = self.piece;
        let first = start - self.correlator.reach as isize;
        let piece = self.piece(number);
        self.correlator.set_piece(&piece);
        let sample = |place: isize| trace.get(place as usize).map_or(0.0, |&sample| f64::from(sample));
        let mut sum: f64 = (first..first + length as isize).map(sample).sum();
        let mut squares: f64 = (first..first + length as isize).map(|place| sample(place).powi(2)).sum();
        let mut costs = Vec::with_capacity(2 * self.correlator.reach + 1);
        for (&score, place) in self.correlator.scores(trace, start).iter().zip(first..) {
            let energy = ((squares - sum * sum / length as f64) as f32).max(1e-12);
            let is_seen = 4 * covered(place, length, trace.len()).len() >= 3 * length;
            costs.push(if is_seen { 1.0 - (score.max(0.0).powi(2) / energy).min(1.0) } else { f32::NAN });
            let leaving = sample(place);
            let entering = sample(place + length as isize);
            sum += entering - leaving;
            squares += entering * entering - leaving * leaving;
        }
        let unseen = costs.iter().fold(1.0, |least, &cost| f32::min(least, cost)) + UNSEEN_COST;
        costs.iter_mut().filter(|cost| cost.is_nan()).for_each(|cost| *cost = unseen);
        costs
    }

    /// How far the top of a piece's correlation lies from a whole lag, by a parabola.
    fn fraction(&self, trace: &[f32], number: usize, lag: isize) -> f64 {
        let piece = self.piece(number);
        let seen = covered((number * self.piece) as isize + lag - 1, self.piece + 2, trace.len());
        if seen.len() < self.piece + 2 {
            return 0.0;
        }
        let [before, at, after] = [0, 1, 2].map(|step| {
            let mut part = trace[seen.start + step..][..self.piece].to_vec();
            centre(&mut part);
            product(&piece, &part) / product(&part, &part).sqrt()
        });
        let curvature = 2.0 * at - before - after;
        if curvature > 0.0 { f64::from(0.5 * (after - before) / curvature).clamp(-1.0, 1.0) } else { 0.0 }
    }

    /// Joins a path's lags by straight lines, and puts each jump where the trace changes from one lag to the other.
    pub fn warp(&self, path: &Path, trace: &[f32], stretch: f64) -> Warp {
        let middle = |number: usize| number * path.piece + path.piece / 2;
        let mut legs = vec![Leg { start: 0, lag: path.lags[0] - stretch * middle(0) as f64, slope: stretch }];
        for (number, &lag) in path.lags.iter().enumerate() {
            let start = middle(number);
            match path.lags.get(number + 1) {
                Some(&next) if !path.is_jump(next - lag, stretch) => {
                    legs.push(Leg { start, lag, slope: (next - lag) / path.piece as f64 });
                }
                Some(&next) => {
                    let cut = self.cut(trace, start, path.piece, [lag, next]);
                    legs.push(Leg { start, lag, slope: stretch });
                    legs.push(Leg {
                        start: start + cut,
                        lag: next - stretch * (path.piece - cut) as f64,
                        slope: stretch,
                    });
                }
                None => legs.push(Leg { start, lag, slope: stretch }),
            }
        }
        Warp(legs)
    }

    /// How many of the `length` places from `start` on are better served by the first lag, before the second takes over.
    fn cut(&self, trace: &[f32], start: usize, length: usize, lags: [f64; 2]) -> usize {
        let shape = &self.shape[start..][..length];
        let [before, after] = lags.map(|lag| {
            let sample = |place: usize| trace[place.saturating_add_signed(lag.round() as isize).min(trace.len() - 1)];
            (start..start + length).map(sample).collect_vec()
        });
        let half = length / 2;
        let halves = [(&shape[..half], &before[..half]), (&shape[half..], &after[half..])];
        let (gain, offset) = gain_and_offset(halves.into_iter());
        let mut excess = 0.0;
        let mut best = (0, 0.0);
        for place in 0..length {
            let expected = offset + gain * shape[place];
            excess += (before[place] - expected).powi(2) - (after[place] - expected).powi(2);
            if excess < best.1 {
                best = (place + 1, excess);
            }
        }
        best.0
    }
}

fn cheapest(totals: &[f32]) -> usize {
    totals.iter().position_min_by(|a, b| a.total_cmp(b)).expect("there are lags")
}

/// Turns the cost of ending at each lag into that of going on to it, and returns the lags to come from.
fn advance(totals: &mut [f32], step_cost: f32) -> Vec<u16> {
    let best = cheapest(totals);
    let least = totals[best];
    let far_cost = 2.0 * FAR_JUMP_COST / totals.len() as f32;
    let mut origins = (0..totals.len()).map(|state| state as u16).collect_vec();
    let upwards = (1..totals.len()).map(|state| (state - 1, state));
    let downwards = (1..totals.len()).rev().map(|state| (state, state - 1));
    upwards.chain(downwards).for_each(|(from, to)| {
        if totals[from] + step_cost < totals[to] {
            totals[to] = totals[from] + step_cost;
            origins[to] = origins[from];
        }
    });
    for (state, (total, origin)) in totals.iter_mut().zip(&mut origins).enumerate() {
        let jump = JUMP_COST + far_cost * state.abs_diff(best) as f32;
        *total -= least;
        if jump < *total {
            *total = jump;
            *origin = best as u16;
        }
    }
    origins
}

impl Path {
    fn is_jump(&self, step: f64, stretch: f64) -> bool {
        (step - stretch * self.piece as f64).abs() > self.largest_step
    }

    pub fn jumps(&self, stretch: f64) -> bool {
        self.lags.windows(2).any(|pair| self.is_jump(pair[1] - pair[0], stretch))
    }

    /// The usual growth of the lag with each sample.
    pub fn slope(&self) -> f64 {
        let apart = self.lags.len().div_ceil(8);
        let seen = (apart..self.lags.len()).filter(|&late| self.is_seen[late] && self.is_seen[late - apart]);
        let step = median(seen.map(|late| self.lags[late] - self.lags[late - apart]));
        if step.is_nan() { 0.0 } else { step / (apart * self.piece) as f64 }
    }

    /// From the least lag to the greatest.
    pub fn span(&self) -> f64 {
        self.lags.iter().minmax().into_option().map_or(0.0, |(least, greatest)| greatest - least)
    }
}
