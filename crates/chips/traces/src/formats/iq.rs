//! I/Q recordings, which are read as their magnitude: the phase of a receiver's oscillator says nothing of a chip.

use std::ops::Range;
use std::sync::Arc;

use laocoon_tables::ReadError;

use super::contents::Cause;
use crate::storage::{GATHER_BYTES, Layout, Stored};
use crate::{Block, Buffer, SampleType, Scale, TraceInfo, TraceSource, for_each_trace};

/// Where the in-phase and the quadrature parts are.
enum Parts {
    AlternateSamples(Stored),
    AlternateTraces(Stored),
    Apart([Arc<dyn TraceSource>; 2]),
}

pub(super) struct Magnitude {
    info: TraceInfo,
    parts: Parts,
}

impl Magnitude {
    fn new(part: TraceInfo, parts: Parts) -> Self {
        Self { info: TraceInfo { sample_type: SampleType::Float64, scale: Scale::default(), ..part }, parts }
    }

    /// Of two sources of one shape.
    pub fn of(in_phase: Arc<dyn TraceSource>, quadrature: Arc<dyn TraceSource>) -> Self {
        Self::new(in_phase.info().clone(), Parts::Apart([in_phase, quadrature]))
    }

    /// Of a record that holds I and Q in turn, each as if it were a sample.
    pub fn of_turns(mut stored: Stored) -> Result<Self, Cause> {
        if !stored.info.samples.is_multiple_of(2) || stored.layout == Layout::Columns {
            return Err(format!("{} values do not make I/Q pairs", stored.info.samples).into());
        }
        stored.info.samples /= 2;
        stored.info.sample_period_s = stored.info.sample_period_s.map(|period| 2.0 * period);
        Ok(Self::of_pairs(stored))
    }

    /// Of samples that are each stored as two numbers.
    pub fn of_pairs(mut stored: Stored) -> Self {
        let info = stored.info.clone();
        if stored.layout == Layout::Columns {
            stored.info.traces *= 2;
            Self::new(info, Parts::AlternateTraces(stored))
        } else {
            stored.info.samples *= 2;
            Self::new(info, Parts::AlternateSamples(stored))
        }
    }
}

impl TraceSource for Magnitude {
    fn info(&self) -> &TraceInfo {
        &self.info
    }

    fn read<'a>(&'a self, traces: Range<usize>, buffer: &'a mut Buffer) -> Result<Block<'a>, ReadError> {
        let first = traces.start;
        let end = traces.end.min(first + self.info.traces_in(GATHER_BYTES));
        let width = self.info.samples;
        let sums = buffer.samples::<f64>((end - first) * width);
        sums.fill(0.0);
        let mut add = |trace: usize, values: &[f64]| {
            let per_sample = values.chunks(values.len() / width);
            for (sum, parts) in sums[(trace - first) * width..].iter_mut().zip(per_sample) {
                *sum += parts.iter().map(|part| part * part).sum::<f64>();
            }
        };
        match &self.parts {
            Parts::AlternateSamples(pairs) => for_each_trace(pairs, first..end, |trace, values| add(trace, values))?,
            Parts::AlternateTraces(pairs) => {
                for_each_trace(pairs, 2 * first..2 * end, |part, values| add(part / 2, values))?;
            }
            Parts::Apart(parts) => {
                for part in parts {
                    for_each_trace(&**part, first..end, |trace, values| add(trace, values))?;
                }
            }
        }
        sums.iter_mut().for_each(|sum| *sum = sum.sqrt());
        Ok(Block::new(sums, &self.info))
    }
}
