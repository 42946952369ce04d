//! The lag of a whole trace, to the nearest sample, by cross-correlation.

use std::ops::Range;

use laocoon_traces::Fourier;

use super::warp::value_at;
use crate::traces::vectors::{centre, overlap, product};

/// The middle of the shape is matched, up to this many samples, at lags of up to a quarter of the trace or the second.
const MOST_SAMPLES: usize = 1 << 17;
const MOST_LAG: usize = 1 << 20;
/// After this many traces whose best lag lay just uphill from the usual one, the full search is kept for doubtful ones.
const PROOF: usize = 6;
const MOST_STEPS: usize = 12;

/// Correlates a piece of a shape with a trace, at every lag within a reach.
#[derive(Clone)]
pub(super) struct Correlator {
    fourier: Fourier<f32>,
    pub reach: usize,
    length: usize,
    /// The piece's bins, conjugated: the real and imaginary parts.
    bins: Vec<[f32; 2]>,
}

impl Correlator {
    pub fn new(length: usize, reach: usize) -> Self {
        Self { fourier: Fourier::single(Fourier::quick_length(length + 2 * reach)), reach, length, bins: Vec::new() }
    }

    pub fn set_piece(&mut self, piece: &[f32]) {
        self.bins.clear();
        self.bins.extend(self.fourier.forward_at(0, piece).iter().map(|bin| [bin.re, -bin.im]));
    }

    /// The products with the piece laid at `start - reach`, and at each place up to `start + reach`.
    pub fn scores(&mut self, trace: &[f32], start: isize) -> &[f32] {
        let first = start - self.reach as isize;
        let seen = covered(first, self.length + 2 * self.reach, trace.len());
        let zeros = if seen.is_empty() { 0 } else { (seen.start as isize - first) as usize };
        for (bin, [re, im]) in self.fourier.forward_at(zeros, &trace[seen]).iter_mut().zip(&self.bins) {
            (bin.re, bin.im) = (bin.re * re - bin.im * im, bin.re * im + bin.im * re);
        }
        &self.fourier.inverse()[..=2 * self.reach]
    }
}

/// The samples of a trace among the `length` from `first` on.
pub(super) fn covered(first: isize, length: usize, samples: usize) -> Range<usize> {
    overlap(&(first.max(0) as usize..length.saturating_add_signed(first)), &(0..samples))
}

#[derive(Clone)]
pub(in crate::traces) struct Matcher {
    correlator: Correlator,
    anchor: Vec<f32>,
    start: usize,
    /// How well the shape matches itself at its best wrong lag, such as a clock cycle, as a share of the right one.
    alias: f32,
    /// Over the fully searched traces: their number, and the sums of their lags and of their likeness to the anchor.
    searched: usize,
    lags: isize,
    likeness: f32,
    climbs_failed: bool,
}

impl Matcher {
    /// For traces that take `1 + stretch` times as long as the shape.
    pub fn new(shape: &[f32], stretch: f64) -> Self {
        let length = shape.len().min(MOST_SAMPLES);
        let start = (shape.len() - length) / 2;
        let middle = (shape.len() / 2) as f64;
        let mut anchor = shape[start..][..length].to_vec();
        if stretch != 0.0 {
            for (value, place) in anchor.iter_mut().zip(start..) {
                *value = value_at(shape, middle + (place as f64 - middle) / (1.0 + stretch));
            }
        }
        centre(&mut anchor);
        let reach = (shape.len() / 4).min(MOST_LAG);
        let mut correlator = Correlator::new(length, reach);
        correlator.set_piece(&anchor);
        let later = &correlator.scores(&anchor, 0)[reach..];
        let peak_end = later.windows(2).position(|pair| pair[1] > pair[0]).unwrap_or(reach);
        let alias = later[peak_end..].iter().fold(0.0, |most, score| f32::max(most, score / later[0]));
        Self { correlator, anchor, start, alias, searched: 0, lags: 0, likeness: 0.0, climbs_failed: false }
    }

    /// How many samples later than the shape the middle of a trace runs.
    pub fn lag(&mut self, trace: &[f32]) -> isize {
        let middle = &trace[self.start..][..self.anchor.len()];
        let size = product(middle, middle).sqrt().max(f32::MIN_POSITIVE);
        let mut climbed = None;
        if self.searched > 0 && !self.climbs_failed {
            let (lag, score) = self.climb(trace, self.lags / self.searched as isize);
            let usual = self.likeness / self.searched as f32;
            if self.searched >= PROOF && score / size > usual * self.alias.midpoint(1.0) {
                return lag;
            }
            climbed = Some(lag);
        }
        let (lag, score) = self.search(trace);
        self.climbs_failed |= self.searched < PROOF && climbed.is_some_and(|climbed| climbed != lag);
        if self.searched < PROOF {
            self.searched += 1;
            self.lags += lag;
            self.likeness += score / size;
        }
        lag
    }

    fn search(&mut self, trace: &[f32]) -> (isize, f32) {
        let reach = self.correlator.reach;
        let scores = self.correlator.scores(trace, self.start as isize);
        let mut best = (0, scores[reach]);
        for (lag, &score) in (-(reach as isize)..).zip(scores) {
            if score > best.1 {
                best = (lag, score);
            }
        }
        best
    }

    fn climb(&self, trace: &[f32], from: isize) -> (isize, f32) {
        let score = |lag: isize| {
            let first = self.start as isize + lag;
            let seen = covered(first, self.anchor.len(), trace.len());
            product(&self.anchor[(-first).clamp(0, self.anchor.len() as isize) as usize..], &trace[seen])
        };
        let mut best = (from, score(from));
        for direction in [1, -1] {
            for _ in 0..MOST_STEPS {
                let next = score(best.0 + direction);
                if next <= best.1 {
                    break;
                }
                best = (best.0 + direction, next);
                if best.0.abs_diff(from) == MOST_STEPS {
                    return (best.0, 0.0);
                }
            }
            if best.0 != from {
                break;
            }
        }
        best
    }
}
