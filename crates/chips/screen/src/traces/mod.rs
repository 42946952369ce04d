//! Screening on power or EM traces.
//!
//! The unit of evidence is the capture: one chip in one batch. Each is read once and reduced to a
//! [`summary`], free of gain, offset, delay and bandwidth. [`probes`] cut that into windows and
//! frequencies, a [`reference`] knows how much clean captures differ in each, and [`compare`] chooses the
//! reference for each setting.

mod bursts;
mod compare;
mod doubts;
mod evidence;
mod finding;
mod floor;
mod modes;
mod probes;
mod reference;
mod result;
mod summary;
mod template;
mod trained;
mod unmeasured;

use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use laocoon_tables::{Progress, ReadError, is_clean_label};
use laocoon_traces::{Capture, Preprocessing, Step, TraceError, TraceInfo, TraceSet, TraceSource};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use result::{Cue, Evidence, Sensitivity, TraceScreening, Window};
pub use trained::screen_with_model;

use crate::{FalseAlarmRate, ScreenError, Screening};
use compare::Comparer;
use probes::Probes;
use summary::Summary;
use template::Template;

const MIN_SAMPLES: usize = 16;

pub struct Inputs {
    pub lot: TraceSet,
    /// Other chips, known to be clean.
    pub golden: Option<TraceSet>,
    /// Earlier clean captures of the lot's own chips.
    pub baseline: Option<TraceSet>,
}

impl From<ReadError> for ScreenError {
    fn from(error: ReadError) -> Self {
        Self(error.to_string())
    }
}

impl From<TraceError> for ScreenError {
    fn from(error: TraceError) -> Self {
        Self(error.to_string())
    }
}

/// A capture for each chip and batch, whatever its labels.
fn captures(all: Vec<Capture>) -> Result<Vec<Capture>, ReadError> {
    let order = all.iter().map(|capture| (capture.chip.clone(), capture.batch.clone())).unique().collect_vec();
    let mut groups = all.into_iter().into_group_map_by(|capture| (capture.chip.clone(), capture.batch.clone()));
    let join = |key| {
        let traces = TraceSet::join(groups.remove(&key).unwrap_or_default())?;
        Ok(Capture { chip: key.0, label: None, batch: key.1, traces })
    };
    order.into_iter().map(join).collect()
}

fn trusted(traces: Option<&TraceSet>, warnings: &mut Vec<String>) -> Result<Vec<Capture>, ReadError> {
    let Some(traces) = traces else { return Ok(Vec::new()) };
    warnings.extend(traces.notes.iter().cloned());
    let (clean, others): (Vec<_>, Vec<_>) =
        traces.captures().into_iter().partition(|capture| capture.label.as_deref().is_none_or(is_clean_label));
    if clean.is_empty() {
        return Err(ReadError::new(
            traces.file(),
            "no trace is labelled `clean`, `golden` or `0`, so none can serve as a reference",
        ));
    }
    let left_out: usize = others.iter().map(|capture| capture.traces.info().traces).sum();
    warnings.extend(
        (left_out > 0).then(|| format!("{left_out} traces of the reference are not labelled clean, and were left out")),
    );
    captures(clean)
}

/// `steps` are applied first, with any alignment fitted to the reference.
pub fn screen(
    inputs: Inputs,
    steps: &[Step],
    false_alarm: FalseAlarmRate,
    progress: Progress,
) -> Result<TraceScreening, ScreenError> {
    let prepared = Prepared::new(inputs, steps)?;
    let summaries = prepared.summarise_all(progress)?;
    prepared.judge(summaries, false_alarm)
}

/// A screening up to its pass over the traces, which can be shared out capture by capture.
pub struct Prepared {
    /// The golden captures, the baseline's, then the lot's.
    captures: Vec<Capture>,
    /// How many there are of the first two kinds.
    counts: [usize; 2],
    /// How many, from the first, stand for clean chips.
    model_count: usize,
    lot_traces: usize,
    info: TraceInfo,
    template: Template,
    probes: Probes,
    warnings: Vec<String>,
}

/// All that a verdict needs of one capture.
#[derive(Serialize, Deserialize)]
pub struct Summarised(Summary);

impl Prepared {
    pub fn new(mut inputs: Inputs, steps: &[Step]) -> Result<Self, ScreenError> {
        let mut sets = [inputs.golden.as_mut(), inputs.baseline.as_mut(), Some(&mut inputs.lot)]
            .into_iter()
            .flatten()
            .collect_vec();
        TraceSet::match_lengths(&mut sets)?;
        let preprocessing = Preprocessing::fit(steps, sets[0])?;
        for set in &mut sets {
            **set = preprocessing.apply(set)?;
        }
        let info = sets[0].info().clone();
        if info.samples < MIN_SAMPLES {
            let cause = format!(
                "traces of {} samples are too short to screen; if each column is a trace, pass --transpose",
                info.samples
            );
            return Err(ReadError::new(inputs.lot.file(), cause).into());
        }
        let mut warnings = inputs.lot.notes.clone();
        let (golden, baseline) =
            (trusted(inputs.golden.as_ref(), &mut warnings)?, trusted(inputs.baseline.as_ref(), &mut warnings)?);
        let lot = captures(inputs.lot.captures())?;
        let counts = [golden.len(), baseline.len()];
        let (all, trusted_count) = ([golden, baseline, lot].concat(), counts[0] + counts[1]);
        let model_count = if trusted_count > 0 { trusted_count } else { all.len() };
        let template = Template::learn(&all[..model_count].iter().collect_vec(), info.samples)?;
        if template.bin > 1 {
            warnings.push(format!(
                "each {} samples were averaged; --preprocess crop=START:END shows a part in full detail",
                template.bin
            ));
        }
        let (probes, lot_traces) = (Probes::new(template.shape.len()), inputs.lot.info().traces);
        Ok(Self { captures: all, counts, model_count, lot_traces, info, template, probes, warnings })
    }

    pub fn captures(&self) -> usize {
        self.captures.len()
    }

    /// The traces in all, and the samples in each.
    pub fn shape(&self) -> [usize; 2] {
        [self.captures.iter().map(|capture| capture.traces.info().traces).sum(), self.info.samples]
    }

    /// Reads one capture. `advance` is told how many more traces are done.
    pub fn summarise(&self, capture: usize, advance: &dyn Fn(usize)) -> Result<Summarised, ReadError> {
        Summary::read(&self.captures[capture], &self.template, &self.probes, advance).map(Summarised)
    }

    pub fn summarise_all(&self, progress: Progress) -> Result<Vec<Summarised>, ReadError> {
        let (done, [total, _]) = (AtomicUsize::new(0), self.shape());
        let advance = |traces| progress(done.fetch_add(traces, Ordering::Relaxed) + traces, total);
        let captures = (0..self.captures()).into_par_iter().with_max_len(1);
        let summaries: Vec<_> = captures.map(|capture| self.summarise(capture, &advance)).collect();
        summaries.into_iter().collect()
    }

    /// Takes the summary of every capture, in order.
    pub fn judge(self, summaries: Vec<Summarised>, false_alarm: FalseAlarmRate) -> Result<TraceScreening, ScreenError> {
        let Self { captures, counts, model_count, lot_traces, info, template, probes, mut warnings } = self;
        // A chip that is named after its path may have had another name where it was read.
        let named = |(Summarised(summary), capture): (_, Capture)| Summary { chip: capture.chip, ..summary };
        let mut summaries = summaries.into_iter().zip_eq(captures).map(named).collect_vec();
        let compared = summary::make_comparable(&mut summaries, model_count, &probes);
        let (golden, rest) = summaries.split_at(counts[0]);
        let (baseline, lot) = rest.split_at(counts[1]);
        let comparer = Comparer::new(&probes, &template, false_alarm.get());
        let judgements = comparer.judge(lot, golden, baseline, &mut warnings);
        let (chips, evidence, smallest_effects) =
            finding::by_chip(lot, judgements, &info, template.bin, false_alarm.get());
        Ok(TraceScreening {
            screening: Screening::new(chips, false_alarm, warnings.into_iter().unique().collect()),
            setting: match (golden.is_empty(), baseline.is_empty()) {
                (true, true) => "each other",
                (false, true) => "golden chips",
                (true, false) => "their baseline",
                (false, false) => "golden chips and their baseline",
            },
            traces: lot_traces,
            reference_captures: counts[0] + counts[1],
            compared_samples: [compared.start, compared.end].map(|cell| cell * template.bin),
            smallest_effects,
            info,
            bin: template.bin,
            evidence,
        })
    }
}
