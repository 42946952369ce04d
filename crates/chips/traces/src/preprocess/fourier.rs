use std::sync::Arc;

use realfft::num_complex::Complex;
use realfft::{ComplexToReal, FftNum, RealFftPlanner, RealToComplex};

/// Fourier transforms of one length, with their scratch memory. Clone one for each thread.
#[derive(Clone)]
pub struct Fourier<T = f64> {
    forward: Arc<dyn RealToComplex<T>>,
    inverse: Arc<dyn ComplexToReal<T>>,
    values: Vec<T>,
    bins: Vec<Complex<T>>,
    scratch: Vec<Complex<T>>,
}

impl Fourier {
    pub fn new(length: usize) -> Self {
        Self::plan(length)
    }

    /// Of a length that is quick to transform, and no less than `length`.
    pub fn at_least(length: usize) -> Self {
        Self::new(Self::quick_length(length))
    }

    /// The least length from `length` up that is quick to transform.
    pub fn quick_length(length: usize) -> usize {
        let multiples = [1, 3, 5, 9].map(|odd: usize| odd * length.div_ceil(odd).next_power_of_two().max(2));
        multiples.into_iter().min().expect("the list is not empty")
    }
}

impl Fourier<f32> {
    /// In single precision, which is twice as quick.
    pub fn single(length: usize) -> Self {
        Self::plan(length)
    }
}

impl<T: FftNum> Fourier<T> {
    fn plan(length: usize) -> Self {
        let mut planner = RealFftPlanner::new();
        let forward = planner.plan_fft_forward(length);
        let inverse = planner.plan_fft_inverse(length);
        let scratch = vec![Complex::from(T::zero()); forward.get_scratch_len().max(inverse.get_scratch_len())];
        Self { values: forward.make_input_vec(), bins: forward.make_output_vec(), forward, inverse, scratch }
    }

    pub fn length(&self) -> usize {
        self.values.len()
    }

    /// The bins from zero to half the sample rate, of `values` padded with zeros.
    pub fn forward(&mut self, values: impl IntoIterator<Item = T>) -> &mut [Complex<T>] {
        let filled = self.values.iter_mut().zip(values).map(|(slot, value)| *slot = value).count();
        self.values[filled..].fill(T::zero());
        self.transform()
    }

    /// The same of `values` that come after `start` zeros.
    pub fn forward_at(&mut self, start: usize, values: &[T]) -> &mut [Complex<T>] {
        self.values[..start].fill(T::zero());
        self.values[start..][..values.len()].copy_from_slice(values);
        self.values[start + values.len()..].fill(T::zero());
        self.transform()
    }

    fn transform(&mut self) -> &mut [Complex<T>] {
        self.forward
            .process_with_scratch(&mut self.values, &mut self.bins, &mut self.scratch)
            .expect("the lengths fit");
        &mut self.bins
    }

    /// Undoes [`forward`](Self::forward), with whatever changes were made to its bins.
    pub fn inverse(&mut self) -> &[T] {
        // The one other error says that the end bins' imaginary parts were ignored.
        let _ = self.inverse.process_with_scratch(&mut self.bins, &mut self.values, &mut self.scratch);
        let scale = T::from_f64(1.0 / self.values.len() as f64).expect("it is a float");
        self.values.iter_mut().for_each(|value| *value = *value * scale);
        &self.values
    }
}
