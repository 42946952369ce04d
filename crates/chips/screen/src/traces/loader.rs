//! A capture's traces in single precision. Each loses its level and all are scaled alike, so no unit or offset costs
//! any digits.

use std::ops::Range;

use laocoon_core::vectorised;
use laocoon_tables::ReadError;
use laocoon_traces::{TraceSet, TraceSource, for_each_trace};

use super::vectors::{add_scaled, centre};

pub(super) struct Loader<'a> {
    pub traces: &'a TraceSet,
    /// Known once a trace that is not constant has been read.
    unit: Option<f64>,
}

impl<'a> Loader<'a> {
    pub fn new(traces: &'a TraceSet) -> Self {
        Self { traces, unit: None }
    }

    pub fn count(&self) -> usize {
        self.traces.info().traces
    }

    /// What a sample of 1 stands for in the traces' own unit; `None` if those read so far are constant.
    pub fn unit(&self) -> Option<f64> {
        self.unit
    }

    /// Hands over each trace with its number, and the level that it had in the traces' own unit. A constant trace is a
    /// capture that failed, and is passed over.
    pub fn for_each(
        &mut self,
        numbers: Range<usize>,
        mut each: impl FnMut(usize, &[f32], f64),
    ) -> Result<(), ReadError> {
        let mut samples = vec![0.0; self.traces.info().samples];
        for_each_trace(self.traces, numbers, |number, values| {
            let first = values[0];
            if self.unit.is_none() {
                let largest = values.iter().fold(0.0, |largest, value| f64::max(largest, (value - first).abs()));
                self.unit = Some(largest).filter(|largest| largest.is_normal());
            }
            let unit = self.unit.unwrap_or(1.0);
            let inverse = unit.recip();
            vectorised!(for (sample, value) in samples.iter_mut().zip(&*values) {
                *sample = ((value - first) * inverse) as f32;
            });
            let level = first + unit * f64::from(centre(&mut samples));
            if samples.iter().any(|&sample| sample != 0.0) {
                each(number, &samples, level);
            }
        })
    }

    /// The first traces: `most`, or all that there are. If all are constant, one of zeros stands for them.
    pub fn first(&mut self, most: usize) -> Result<Vec<Vec<f32>>, ReadError> {
        let mut traces = Vec::new();
        self.for_each(0..most.min(self.count()), |_, trace, _| traces.push(trace.to_vec()))?;
        if traces.is_empty() {
            traces.push(vec![0.0; self.traces.info().samples]);
        }
        Ok(traces)
    }

    /// Their mean.
    pub fn mean_of_first(&mut self, most: usize) -> Result<Vec<f32>, ReadError> {
        let count = most.min(self.count());
        let mut mean = vec![0.0; self.traces.info().samples];
        self.for_each(0..count, |_, trace, _| add_scaled(&mut mean, 1.0 / count as f32, trace))?;
        Ok(mean)
    }
}
