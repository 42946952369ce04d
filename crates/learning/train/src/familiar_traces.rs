//! Scoring traces that raise no doubt, as nearly all do. With no warning to word, they need no table, and a block of
//! them stays in a core's cache from its reading to its scores.

use itertools::{Itertools, izip};
use laocoon_core::vectorised;
use laocoon_learn::{Classifier, Features};
use laocoon_traces::{Buffer, TraceSet, TraceSource};
use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;

use crate::detector::Detector;

/// A block has about this many samples, and at least enough traces to spread a model's set-up over.
const BLOCK_VALUES: usize = 1 << 15;
const BLOCK_TRACES: usize = 32;
/// The most samples in a block of more than one trace.
const MOST_BLOCK_VALUES: usize = 1 << 22;
/// Files are read in runs of this many samples, as some cost the same to read in part as in whole.
const RUN_VALUES: usize = 1 << 21;

struct Scorer<'a> {
    detector: &'a Detector,
    traces: &'a TraceSet,
    /// The sample of each of the model's columns; `None` if it reads them all in order.
    samples: Option<Vec<usize>>,
    lows: Vec<f64>,
    highs: Vec<f64>,
    block_traces: usize,
}

impl Detector {
    /// Each trace's score for each class. `None` if any trace needs a closer look, or cannot be read or scored.
    pub(crate) fn scores_if_familiar(&self, traces: &TraceSet) -> Option<Array2<f64>> {
        let length = traces.info().samples;
        let sample_of = |name: &str| name.strip_prefix('s')?.parse().ok().filter(|&sample: &usize| sample < length);
        let samples: Vec<usize> = self.columns.iter().map(|column| sample_of(&column.name)).collect::<Option<_>>()?;
        if self.known_designs.is_some() || samples.len() + self.unread_columns.len() != length {
            return None;
        }
        let (lows, highs) = self.columns.iter().map(|column| <(f64, f64)>::from(column.beyond_doubt())).unzip();
        let block_traces =
            (BLOCK_VALUES / samples.len()).max(BLOCK_TRACES).min(MOST_BLOCK_VALUES.div_ceil(samples.len()));
        let is_whole = samples.iter().copied().eq(0..length);
        let scorer = Scorer {
            detector: self,
            traces,
            samples: if is_whole { None } else { Some(samples) },
            lows,
            highs,
            block_traces,
        };
        let count = traces.info().traces;
        let shared_out = count.div_ceil(rayon::current_num_threads());
        let run = (RUN_VALUES / length).clamp(1, shared_out).next_multiple_of(block_traces);
        let starts = (0..count).into_par_iter().step_by(run);
        let runs: Vec<Vec<Array2<f64>>> =
            starts.map(|first| scorer.score_run(first..count.min(first + run))).collect::<Option<_>>()?;
        ndarray::concatenate(Axis(0), &runs.iter().flatten().map(|scores| scores.view()).collect_vec()).ok()
    }
}

impl Scorer<'_> {
    fn score_run(&self, mut run: std::ops::Range<usize>) -> Option<Vec<Array2<f64>>> {
        let width = self.lows.len();
        let mut buffer = Buffer::default();
        let mut whole = vec![0.0; self.traces.info().samples];
        let mut values = vec![0.0; self.block_traces * width];
        let mut filled = 0;
        let mut scores = Vec::new();
        while !run.is_empty() {
            laocoon_core::stop::check();
            let block = self.traces.read(run.clone(), &mut buffer).ok()?;
            for trace in 0..block.traces() {
                let row = &mut values[filled * width..][..width];
                match &self.samples {
                    None => block.copy_trace(trace, row),
                    Some(samples) => {
                        block.copy_trace(trace, &mut whole);
                        row.iter_mut().zip(samples).for_each(|(value, &sample)| *value = whole[sample]);
                    }
                }
                if !self.is_familiar(row) {
                    return None;
                }
                filled += 1;
                run.start += 1;
                if filled == self.block_traces || run.is_empty() {
                    scores.push(self.score(ArrayView2::from_shape((filled, width), &values[..filled * width]).ok()?)?);
                    filled = 0;
                }
            }
        }
        Some(scores)
    }

    fn is_familiar(&self, row: &[f64]) -> bool {
        vectorised!(
            izip!(row, &self.lows, &self.highs)
                .fold(true, |all, (value, low, high)| all & (value >= low) & (value <= high))
        )
    }

    /// Traces have no empty cells to fill.
    fn score(&self, rows: ArrayView2<f64>) -> Option<Array2<f64>> {
        let features = Features::new(rows).ok()?;
        let model = self.detector.model.inner();
        if model.unfamiliar(&features).ok()?.is_empty() { model.scores_of(&features).ok() } else { None }
    }
}
