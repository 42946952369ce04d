//! The one interface to traces, wherever they are kept.

use std::ops::Range;

use laocoon_tables::ReadError;
use serde::Serialize;

use crate::sample::{Mark, with_type};
use crate::{Sample, SampleType, Scale, Stimuli};

/// The most samples in one trace.
pub const MAX_SAMPLES: usize = 1 << 27;

/// Blocks of this size stay in a core's cache between being read and being used.
const BLOCK_BYTES: usize = 320 << 10;

/// What is known of some traces without reading them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TraceInfo {
    pub format: &'static str,
    pub traces: usize,
    pub samples: usize,
    pub sample_type: SampleType,
    pub scale: Scale,
    pub unit: Option<String>,
    pub sample_period_s: Option<f64>,
    /// The time of the first sample, from the trigger.
    pub start_s: Option<f64>,
}

impl TraceInfo {
    pub fn new(format: &'static str, traces: usize, samples: usize, sample_type: SampleType) -> Self {
        let scale = Scale::default();
        Self { format, traces, samples, sample_type, scale, unit: None, sample_period_s: None, start_s: None }
    }

    pub(crate) fn trace_bytes(&self) -> usize {
        self.samples * self.sample_type.bytes()
    }

    /// How many traces fill about this many bytes; at least one.
    pub(crate) fn traces_in(&self, bytes: usize) -> usize {
        (bytes / self.trace_bytes().max(1)).max(1)
    }
}

/// Traces of equal length that can be read in any order, from any thread.
pub trait TraceSource: Send + Sync {
    fn info(&self) -> &TraceInfo;

    /// The first of `traces`, and as many after it as suit the source. The range must not be empty.
    fn read<'a>(&'a self, traces: Range<usize>, buffer: &'a mut Buffer) -> Result<Block<'a>, ReadError>;

    /// The plaintexts and keys of `traces`, where they are known. A source that wraps another should pass them on.
    fn stimuli_of(&self, _traces: Range<usize>) -> Result<Stimuli, ReadError> {
        Ok(Stimuli::default())
    }

    /// The plaintexts and keys of every trace, where they are known.
    fn stimuli(&self) -> Result<Stimuli, ReadError> {
        self.stimuli_of(0..self.info().traces)
    }
}

/// Scratch memory for a source to read into, aligned for every sample type.
#[derive(Default)]
pub struct Buffer(Vec<u64>);

impl Buffer {
    pub fn samples<T: Sample>(&mut self, count: usize) -> &mut [T] {
        let words = (count * size_of::<T>()).div_ceil(8);
        if self.0.len() < words {
            self.0 = vec![0; words];
        }
        &mut bytemuck::cast_slice_mut(&mut self.0)[..count]
    }
}

/// Whole traces, one after another, in their stored type.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) sample_type: SampleType,
    /// The samples stored for each trace, and how many of them count.
    pub(crate) stride: usize,
    pub(crate) width: usize,
    pub(crate) scale: Scale,
}

impl<'a> Block<'a> {
    pub fn new<T: Sample>(samples: &'a [T], info: &TraceInfo) -> Self {
        let stride = info.samples;
        let width = info.samples;
        Self { bytes: bytemuck::cast_slice(samples), sample_type: T::TYPE, stride, width, scale: info.scale }
    }

    pub fn traces(&self) -> usize {
        self.bytes.len() / (self.stride * self.sample_type.bytes())
    }

    /// One trace as stored, if its samples are of this type.
    pub fn stored<T: Sample>(&self, trace: usize) -> Option<&'a [T]> {
        if T::TYPE != self.sample_type {
            return None;
        }
        Some(&bytemuck::cast_slice(self.bytes)[trace * self.stride..][..self.width])
    }

    /// One trace in physical units.
    pub fn copy_trace(&self, trace: usize, values: &mut [f64]) {
        with_type!(self.sample_type, T => {
            let stored = self.stored::<T>(trace).expect("the type is the block's own");
            let scale = self.scale;
            laocoon_core::vectorised!(values.iter_mut().zip(stored).for_each(|(value, &sample)| *value = scale.apply(sample)));
        })
    }

    /// The trace and sample of the first mark in place of a sample, such as NaN.
    pub(crate) fn first_mark(&self) -> Option<(usize, usize)> {
        if self.sample_type.kind() != 'f' {
            return None;
        }
        let place = with_type!(self.sample_type, T => {
            let stored = bytemuck::cast_slice::<u8, T>(self.bytes);
            // Without an early exit, this loop is vectorised.
            if laocoon_core::vectorised!(stored.iter().fold(true, |all, sample| all & (sample.widen().abs() < Mark::LEAST))) {
                return None;
            }
            stored.iter().position(|sample| Mark::of(sample.widen()).is_some())?
        });
        Some((place / self.stride, place % self.stride))
    }
}

/// The start of `traces` that makes a block of the usual size.
pub fn usual_block(info: &TraceInfo, traces: Range<usize>) -> Range<usize> {
    traces.start..traces.end.min(traces.start + info.traces_in(BLOCK_BYTES))
}

/// Hands each block of `traces` to `each`, with the number of its first trace.
pub(crate) fn for_each_block(
    source: &dyn TraceSource,
    mut traces: Range<usize>,
    buffer: &mut Buffer,
    mut each: impl FnMut(usize, Block),
) -> Result<(), ReadError> {
    while !traces.is_empty() {
        laocoon_core::stop::check();
        let block = source.read(traces.clone(), buffer)?;
        each(traces.start, block);
        traces.start += block.traces();
    }
    Ok(())
}

/// Hands each of `traces` to `each` in order, with its number, in physical units.
pub fn for_each_trace(
    source: &dyn TraceSource,
    traces: Range<usize>,
    mut each: impl FnMut(usize, &mut [f64]),
) -> Result<(), ReadError> {
    let mut values = vec![0.0; source.info().samples];
    for_each_block(source, traces, &mut Buffer::default(), |first, block| {
        for trace in 0..block.traces() {
            block.copy_trace(trace, &mut values);
            each(first + trace, &mut values);
        }
    })
}

/// Traces that are already in memory, one after another.
pub struct InMemory<T> {
    pub info: TraceInfo,
    samples: Vec<T>,
}

impl<T: Sample> InMemory<T> {
    /// # Panics
    /// If `samples` is not a whole number of traces of this length.
    pub fn new(samples: Vec<T>, length: usize) -> Self {
        assert!(length > 0 && samples.len().is_multiple_of(length), "traces must be whole");
        Self { info: TraceInfo::new("memory", samples.len() / length, length, T::TYPE), samples }
    }
}

impl<T: Sample> TraceSource for InMemory<T> {
    fn info(&self) -> &TraceInfo {
        &self.info
    }

    fn read<'a>(&'a self, traces: Range<usize>, _: &'a mut Buffer) -> Result<Block<'a>, ReadError> {
        let traces = usual_block(&self.info, traces);
        Ok(Block::new(&self.samples[traces.start * self.info.samples..traces.end * self.info.samples], &self.info))
    }
}
