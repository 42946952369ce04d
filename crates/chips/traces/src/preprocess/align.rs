//! Alignment by cross-correlation, to the nearest sample.

use std::ops::Range;

use realfft::num_complex::Complex;

use super::fourier::Fourier;

pub(super) fn mean(values: &[f64]) -> f64 {
    ndarray::aview1(values).sum() / values.len() as f64
}

#[derive(Clone)]
pub struct Aligner {
    fourier: Fourier,
    reference: Vec<Complex<f64>>,
    max_shift: usize,
}

impl Aligner {
    pub fn new(reference: &[f64], max_shift: usize) -> Self {
        let max_shift = max_shift.min(reference.len() / 2);
        let level = mean(reference);
        let mut fourier = Fourier::at_least(reference.len() + max_shift);
        let reference =
            fourier.forward(reference.iter().map(|value| value - level)).iter().map(Complex::conj).collect();
        Self { fourier, reference, max_shift }
    }

    /// The mean of `traces` once they are aligned with each other.
    pub fn template(traces: &[Vec<f64>], max_shift: usize) -> Vec<f64> {
        let mean_aligned_to = |reference: Vec<f64>, _| {
            let mut aligner = Self::new(&reference, max_shift);
            let mut sum = vec![0.0; reference.len()];
            let mut lags: Vec<isize> = traces.iter().map(|trace| aligner.lag(trace)).collect();
            // Centred on the usual lag, so that the template does not take after one early or late trace.
            let usual = *lags.clone().select_nth_unstable(traces.len() / 2).1;
            for (trace, lag) in traces.iter().zip(&mut lags) {
                let mut trace = trace.clone();
                Self::shift(&mut trace, *lag - usual);
                sum.iter_mut().zip(trace).for_each(|(sum, value)| *sum += value / traces.len() as f64);
            }
            sum
        };
        let plain_mean =
            (0..traces[0].len()).map(|sample| traces.iter().map(|trace| trace[sample]).sum::<f64>()).collect();
        (0..3).fold(plain_mean, mean_aligned_to)
    }

    /// How many samples later than the reference a trace runs.
    pub fn lag(&mut self, trace: &[f64]) -> isize {
        let level = mean(trace);
        let bins = self.fourier.forward(trace.iter().map(|value| value - level));
        bins.iter_mut().zip(&self.reference).for_each(|(bin, reference)| *bin *= reference);
        let scores = self.fourier.inverse();
        let mut best = (0, scores[0]);
        for size in 1..=self.max_shift {
            for (lag, score) in [(size as isize, scores[size]), (-(size as isize), scores[scores.len() - size])] {
                if score > best.1 {
                    best = (lag, score);
                }
            }
        }
        best.0
    }

    /// Moves a trace earlier by `lag`, holding its end value in the gap. Returns the samples that are real.
    pub fn shift(trace: &mut [f64], lag: isize) -> Range<usize> {
        let length = trace.len();
        let size = lag.unsigned_abs().min(length - 1);
        if lag >= 0 {
            trace.copy_within(size.., 0);
            let last = trace[length - size - 1];
            trace[length - size..].fill(last);
            0..length - size
        } else {
            trace.copy_within(..length - size, size);
            let first = trace[size];
            trace[..size].fill(first);
            size..length
        }
    }
}
