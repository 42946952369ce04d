//! A screening whose pass over the traces can be shared out, capture by capture.

use itertools::Itertools;
use laocoon_tables::{Progress, ReadError};
use laocoon_traces::{Capture, Step, TraceSet, TraceSource};
use serde::{Deserialize, Serialize};

use super::inputs::{Inputs, captures};
use super::record::Record;
use super::reference::{Reference, Unrecorded};
use super::result::TraceScreening;
use super::view::Views;
use crate::{FalseAlarmRate, ScreenError};

/// A screening up to its pass over the traces.
pub struct Prepared {
    /// Without its summaries.
    reference: Reference,
    views: Views,
    /// The golden captures, the baseline's, then the lot's.
    captures: Vec<Capture>,
    golden_count: usize,
    baseline_count: usize,
    lot: TraceSet,
}

/// All that a verdict needs of one capture.
#[derive(Serialize, Deserialize)]
pub struct Summarised(Record);

impl Prepared {
    pub fn new(mut inputs: Inputs, steps: &[Step]) -> Result<Self, ScreenError> {
        let sets = [inputs.golden.as_mut(), inputs.baseline.as_mut(), Some(&mut inputs.lot)];
        TraceSet::match_lengths(&mut sets.into_iter().flatten().collect_vec())?;
        let Unrecorded { reference, views, golden, baseline } =
            Unrecorded::new(inputs.golden.as_ref(), inputs.baseline.as_ref(), &inputs.lot, steps)?;
        let lot = reference.preprocess(&inputs.lot)?;
        Ok(Self {
            views,
            golden_count: golden.len(),
            baseline_count: baseline.len(),
            captures: [golden, baseline, captures(lot.captures())?].concat(),
            reference,
            lot,
        })
    }

    pub fn captures(&self) -> usize {
        self.captures.len()
    }

    /// The traces in all, and the samples in each.
    pub fn shape(&self) -> [usize; 2] {
        [self.captures.iter().map(|capture| capture.traces.info().traces).sum(), self.reference.samples()]
    }

    /// Reads one capture. `advance` is told how many more traces are done.
    pub fn summarise(&self, capture: usize, advance: &dyn Fn(usize)) -> Result<Summarised, ReadError> {
        self.reference.recorder(&self.views).read(&self.captures[capture], advance).map(Summarised)
    }

    pub fn summarise_all(&self, progress: Progress) -> Result<Vec<Summarised>, ReadError> {
        let summaries = self.reference.recorder(&self.views).read_all(&self.captures, progress)?;
        Ok(summaries.into_iter().map(Summarised).collect())
    }

    /// Takes the summary of every capture, in order. The clean ones complete the reference, and the rest are judged.
    pub fn judge(self, summaries: Vec<Summarised>, false_alarm: FalseAlarmRate) -> Result<TraceScreening, ScreenError> {
        // A chip that is named after its path may have had another name where it was read.
        let named = |(Summarised(record), capture): (Summarised, Capture)| record.named(capture.chip);
        let mut summaries = summaries.into_iter().zip_eq(self.captures).map(named);
        let mut reference = self.reference;
        reference.golden = summaries.by_ref().take(self.golden_count).collect();
        reference.baseline = summaries.by_ref().take(self.baseline_count).collect();
        reference.judge_records(&self.lot, &summaries.collect_vec(), &self.views, false_alarm)
    }
}
