//! Steps that are applied to each trace as it is read, and saved with a model.

mod align;
mod fourier;
mod stage;
mod step;

use std::ops::Range;
use std::sync::{Arc, Mutex};

use itertools::Itertools;
use laocoon_tables::{NoteKind, ReadError};
use serde::{Deserialize, Serialize};

pub use align::Aligner;
pub use fourier::Fourier;
pub use step::Step;

use crate::set::Run;
use crate::source::usual_block;
use crate::{Block, Buffer, Stimuli, TraceError, TraceInfo, TraceSet, TraceSource, for_each_trace};
use stage::{Stage, share_of_rate};

/// The most traces, and the most samples in all, that an alignment's reference is made from.
const REFERENCE_TRACES: usize = 128;
const REFERENCE_SAMPLES: usize = 1 << 23;

/// Steps that were fitted to some traces, and fit any others of that length and sample rate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Preprocessing {
    samples: usize,
    sample_period_s: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    unit: Option<String>,
    steps: Vec<Step>,
}

impl Preprocessing {
    /// Only alignment learns anything: a reference, from the first traces and not their labels.
    pub fn fit(steps: &[Step], traces: &TraceSet) -> Result<Self, TraceError> {
        let TraceInfo { samples, sample_period_s, unit, .. } = traces.info().clone();
        let mut fitted = Self { samples, sample_period_s, unit, steps: Vec::new() };
        for step in steps {
            let mut step = step.clone();
            let input = fitted.apply(traces)?;
            let TraceInfo { traces: count, samples, sample_period_s, .. } = *input.info();
            match &mut step {
                Step::Align { max_shift, reference } => {
                    let mut first = Vec::new();
                    let count = count.min(REFERENCE_TRACES).min(REFERENCE_SAMPLES.div_ceil(samples));
                    for_each_trace(&input, 0..count, |_, trace| first.push(trace.to_vec()))?;
                    *reference = Aligner::template(&first, max_shift.unwrap_or(samples / 10));
                }
                // As shares of the sample rate, the edges also serve files that do not record it.
                Step::Filter { low, high } => {
                    [low, high]
                        .into_iter()
                        .flatten()
                        .for_each(|edge| *edge = share_of_rate(*edge, sample_period_s).unwrap_or(*edge));
                }
                _ => {}
            }
            fitted.steps.push(step);
        }
        fitted.apply(traces).map(|_| fitted)
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The processed traces, which are worked out as they are read.
    pub fn apply(&self, traces: &TraceSet) -> Result<TraceSet, TraceError> {
        let mut traces = traces.clone();
        let fitted = TraceInfo {
            samples: self.samples,
            sample_period_s: self.sample_period_s,
            unit: self.unit.clone(),
            ..traces.info().clone()
        };
        traces.cut_to(&fitted)?;
        if self.steps.is_empty() {
            return Ok(traces);
        }
        let mut info = traces.info().clone();
        let stage = |step: &Step| {
            Stage::new(step, &mut info).map_err(|detail| TraceError::Preprocessing { step: step.to_string(), detail })
        };
        let stages: Vec<Stage> = self.steps.iter().map(stage).try_collect()?;
        let counts = stages.iter().map(|stage| if let Stage::Average(count) = stage { *count } else { 1 });
        let group = counts.fold(1, usize::saturating_mul);
        let stages = Arc::new(Stages { fresh: stages, idle: Mutex::default() });
        let mut notes = traces.notes.clone();
        let process = |input: TraceSet| {
            let info = TraceInfo { traces: input.info().traces / group, ..info.clone() };
            Arc::new(Processed { info, input, group, stages: stages.clone() })
        };
        let runs = if group == 1 {
            let source = process(traces.clone());
            let same_traces = |run: &Run| Run {
                source: source.clone(),
                traces: run.first..run.first + run.traces.len(),
                ..run.clone()
            };
            traces.runs().iter().map(same_traces).collect()
        } else {
            let captures = traces.captures();
            if let Some(small) = captures.iter().find(|capture| capture.traces.info().traces < group) {
                let detail = format!("`{}` has {}", small.chip, small.traces.info().traces);
                return Err(TraceError::Preprocessing { step: format!("average {group} traces"), detail });
            }
            let spare: usize = captures.iter().map(|capture| capture.traces.info().traces % group).sum();
            if spare > 0 {
                notes.push(NoteKind::TracesLeftOver { traces: spare });
            }
            let averaged = |input: &TraceSet| Run {
                traces: 0..input.info().traces / group,
                source: process(input.clone()),
                ..input.runs()[0].clone()
            };
            captures.iter().map(|capture| averaged(&capture.traces)).collect()
        };
        let mut processed = TraceSet::of(info, runs);
        processed.notes = notes;
        Ok(processed)
    }
}

/// Stages hold scratch memory, so each reader borrows a set of its own.
struct Stages {
    fresh: Vec<Stage>,
    idle: Mutex<Vec<Vec<Stage>>>,
}

struct Processed {
    info: TraceInfo,
    input: TraceSet,
    /// The input traces behind each output.
    group: usize,
    stages: Arc<Stages>,
}

impl TraceSource for Processed {
    fn info(&self) -> &TraceInfo {
        &self.info
    }

    fn read<'a>(&'a self, traces: Range<usize>, buffer: &'a mut Buffer) -> Result<Block<'a>, ReadError> {
        let idle = || self.stages.idle.lock().expect("no reader panics");
        let mut stages = idle().pop().unwrap_or_else(|| self.stages.fresh.clone());
        // Large blocks, as an input that is stored by columns costs as much for few traces as for many.
        let traces = traces.start..traces.end.min(traces.start + 16 * usual_block(&self.info, traces.clone()).len());
        let output = buffer.samples::<f64>(traces.len() * self.info.samples);
        let mut rows = output.chunks_mut(self.info.samples);
        let mut trace = Vec::new();
        let mut sums = vec![(0, Vec::new()); stages.len()];
        for_each_trace(&self.input, traces.start * self.group..traces.end * self.group, |_, values| {
            values.clone_into(&mut trace);
            for (stage, (count, sum)) in stages.iter_mut().zip(&mut sums) {
                if let Stage::Average(wanted) = *stage {
                    sum.resize(trace.len(), 0.0);
                    sum.iter_mut().zip(&trace).for_each(|(sum, value)| *sum += value / wanted as f64);
                    *count = (*count + 1) % wanted;
                    if *count > 0 {
                        return;
                    }
                    trace = std::mem::take(sum);
                }
                stage.apply(&mut trace);
            }
            rows.next().expect("each group gives one row").copy_from_slice(&trace);
        })?;
        idle().push(stages);
        Ok(Block::new(output, &self.info))
    }

    fn stimuli_of(&self, traces: Range<usize>) -> Result<Stimuli, ReadError> {
        // An average of traces has no one plaintext.
        if self.group > 1 { Ok(Stimuli::default()) } else { self.input.stimuli_of(traces) }
    }
}
