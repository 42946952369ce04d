use std::sync::Arc;

use realfft::num_complex::Complex;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

/// Fourier transforms of one length, with their scratch memory. Clone one for each thread.
#[derive(Clone)]
pub struct Fourier {
    forward: Arc<dyn RealToComplex<f64>>,
    inverse: Arc<dyn ComplexToReal<f64>>,
    values: Vec<f64>,
    bins: Vec<Complex<f64>>,
    scratch: Vec<Complex<f64>>,
}

impl Fourier {
    pub fn new(length: usize) -> Self {
        let mut planner = RealFftPlanner::new();
        let forward = planner.plan_fft_forward(length);
        let inverse = planner.plan_fft_inverse(length);
        let scratch = vec![Complex::ZERO; forward.get_scratch_len().max(inverse.get_scratch_len())];
        Self { values: forward.make_input_vec(), bins: forward.make_output_vec(), forward, inverse, scratch }
    }

    /// Of a length that is quick to transform, and no less than `length`.
    pub fn at_least(length: usize) -> Self {
        let multiples = [1, 3, 5, 9].map(|odd: usize| odd * length.div_ceil(odd).next_power_of_two().max(2));
        Self::new(multiples.into_iter().min().expect("the list is not empty"))
    }

    pub fn length(&self) -> usize {
        self.values.len()
    }

    /// The bins from zero to half the sample rate, of `values` padded with zeros.
    pub fn forward(&mut self, values: impl IntoIterator<Item = f64>) -> &mut [Complex<f64>] {
        let filled = self.values.iter_mut().zip(values).map(|(slot, value)| *slot = value).count();
        self.values[filled..].fill(0.0);
        self.forward
            .process_with_scratch(&mut self.values, &mut self.bins, &mut self.scratch)
            .expect("the lengths fit");
        &mut self.bins
    }

    /// Undoes [`forward`](Self::forward), with whatever changes were made to its bins.
    pub fn inverse(&mut self) -> &[f64] {
        // The one other error says that the end bins' imaginary parts were ignored.
        let _ = self.inverse.process_with_scratch(&mut self.bins, &mut self.values, &mut self.scratch);
        let scale = 1.0 / self.values.len() as f64;
        self.values.iter_mut().for_each(|value| *value *= scale);
        &self.values
    }
}
