//! A chip's readings, reduced to what the default method looks at.

use laocoon_tables::stats::median;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, s};

use super::die::Die;
use crate::lanes::{dot, known, presence, sum, vectorised};
use crate::signature::Signal;

/// The fewest readings that say anything about behaviour over time.
pub(super) const MIN_TIMELINE: usize = 10;
/// Correlations are taken on values clipped at this many deviations, so that one glitch is not a pattern.
const CLIP: f64 = 2.5;

#[derive(Clone, Debug)]
pub(super) struct ChipSignals {
    /// A row for each [`Signal`]; NaN where the readings cannot tell.
    maps: Array2<f64>,
    /// The logarithm of how much the whole die's speed moves from one reading to the next.
    pub common_mode_jitter: f64,
    /// The standard error of a ring's slowing, from noise and the counter's step.
    pub error: f64,
}

impl ChipSignals {
    /// Timing figures depend on how long one looks, so all chips are cut into windows of one length.
    /// Only the first `max_windows` count. `step` is the counter's resolution, as a share of a reading.
    pub fn new(
        readings: ArrayView2<f64>,
        means: &Array1<f64>,
        die: &Die,
        window: usize,
        max_windows: usize,
        step: f64,
    ) -> Self {
        let mut signals = Self::of_slowing(&-means.ln(), step / 12_f64.sqrt());
        let count = readings.nrows();
        if count < MIN_TIMELINE.max(window / 2) {
            return signals;
        }
        // A short remainder joins the window before it.
        let windows = ((count + window / 2) / window).max(1);
        let length = count / windows;
        let mut sums = Sums::new(means.len());
        for place in 0..windows.min(max_windows) {
            let end = if place + 1 == windows { count } else { (place + 1) * length };
            vectorised(
                #[inline(always)]
                || sums.add(readings.slice(s![place * length..end, ..]), means, die),
            );
        }
        signals.set_timing(&sums, step);
        signals
    }

    pub fn map(&self, signal: Signal) -> ArrayView1<'_, f64> {
        self.maps.row(signal as usize)
    }

    /// A chip of which only this is known.
    pub fn of_slowing(slowing: &Array1<f64>, error: f64) -> Self {
        let mut maps = Array2::from_elem((Signal::ALL.len(), slowing.len()), f64::NAN);
        maps.row_mut(Signal::Slowing as usize).assign(slowing);
        Self { maps, common_mode_jitter: f64::NAN, error }
    }

    /// The change from earlier signals of the same chip. `slowing` is that change, if it was taken at equal conditions.
    pub fn since(&self, earlier: &Self, slowing: Option<&Array1<f64>>) -> Self {
        let mut maps = &self.maps - &earlier.maps;
        if let Some(slowing) = slowing {
            maps.row_mut(Signal::Slowing as usize).assign(slowing);
        }
        Self {
            maps,
            common_mode_jitter: self.common_mode_jitter - earlier.common_mode_jitter,
            error: self.error.hypot(earlier.error),
        }
    }

    fn set_timing(&mut self, sums: &Sums, step: f64) {
        let variances = &sums.squares / &sums.counts;
        // Flipping between two adjacent counts gives up to this variance with no jitter at all.
        let flicker = (step * step / 4.0).max(1e-24);
        let resolved = median(variances.iter().copied()) > 2.0 * flicker;
        let fisher = |correlation: f64| if resolved { correlation.clamp(-0.999, 0.999).atanh() } else { f64::NAN };
        for (ring, variance) in
            variances.iter().enumerate().filter(|&(ring, _)| sums.counts[ring] >= MIN_TIMELINE as f64)
        {
            let figures = [
                variance.max(flicker).ln() / 2.0,
                fisher(sums.lagged[ring] / sums.clipped[ring]),
                fisher(sums.shared[ring] / (sums.clipped[ring] * sums.around[ring]).sqrt()),
            ];
            self.maps.slice_mut(s![1.., ring]).assign(&ndarray::aview1(&figures));
        }
        self.common_mode_jitter = (sums.moves / sums.readings).max(flicker / variances.len() as f64).ln() / 2.0;
        self.error = self.error.hypot((median(variances.iter().copied()) / sums.readings).sqrt().max(0.0));
    }
}

/// Sums over time of each ring's deviation from the die's common movement.
struct Sums {
    readings: f64,
    /// Squared steps of the common movement.
    moves: f64,
    counts: Array1<f64>,
    squares: Array1<f64>,
    /// The rest are products of clipped deviations: with itself, with the next reading, with the
    /// neighbours' sum, and of that sum with itself.
    clipped: Array1<f64>,
    lagged: Array1<f64>,
    shared: Array1<f64>,
    around: Array1<f64>,
}

impl Sums {
    fn new(rings: usize) -> Self {
        let [counts, squares, clipped, lagged, shared, around] = std::array::from_fn(|_| Array1::zeros(rings));
        Self { readings: 0.0, moves: 0.0, counts, squares, clipped, lagged, shared, around }
    }

    #[inline(always)]
    fn add(&mut self, readings: ArrayView2<f64>, means: &Array1<f64>, die: &Die) {
        let (length, rings) = readings.dim();
        let readings = readings.as_standard_layout();
        // Ring by ring in memory, so that every sum below is a dot product. Eight readings fill a cache line.
        let mut series = vec![0.0; rings * length];
        for (block, rows) in readings.as_slice().expect("standard layout").chunks(8 * rings).enumerate() {
            for (ring, series) in series.chunks_exact_mut(length).enumerate() {
                series[8 * block..]
                    .iter_mut()
                    .zip(rows.chunks_exact(rings))
                    .for_each(|(value, row)| *value = row[ring]);
            }
        }
        let mut common = vec![0.0; length];
        let mut present = vec![0.0; length];
        for (ring, mean) in series.chunks_exact_mut(length).zip(means) {
            let scale = mean.recip();
            for (value, (sum, count)) in ring.iter_mut().zip(common.iter_mut().zip(&mut present)) {
                *value = *value * scale - 1.0;
                *sum += known(*value);
                *count += presence(*value);
            }
        }
        common.iter_mut().zip(&present).for_each(|(sum, count)| *sum /= count);
        let steps = sum(&common, &common[1..], |a, b| presence(b - a));
        self.readings += length as f64;
        self.moves += sum(&common, &common[1..], |a, b| known((b - a) * (b - a))) / steps * length as f64;
        for (place, ring) in series.chunks_exact_mut(length).enumerate() {
            let count = sum(ring, &common, |own, shared| presence(own - shared));
            let centre = sum(ring, &common, |own, shared| known(own - shared)) / count;
            ring.iter_mut().zip(&common).for_each(|(value, shared)| *value = known(*value - shared - centre));
            let squares = dot(ring, ring);
            self.counts[place] += count;
            self.squares[place] += squares;
            let limit = CLIP * (squares / count.max(1.0)).sqrt();
            ring.iter_mut()
                .for_each(|value| *value = if value.abs() > limit { limit.copysign(*value) } else { *value });
        }
        let mut around = vec![0.0; length];
        for (place, ring) in series.chunks_exact(length).enumerate() {
            around.fill(0.0);
            for &other in &die.neighbours[place] {
                around.iter_mut().zip(&series[other * length..]).for_each(|(sum, value)| *sum += value);
            }
            self.clipped[place] += dot(ring, ring);
            self.lagged[place] += dot(ring, &ring[1..]);
            self.shared[place] += dot(ring, &around);
            self.around[place] += dot(&around, &around);
        }
    }
}
