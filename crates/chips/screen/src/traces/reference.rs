//! What clean captures look like, and a lot's verdicts against that.

use itertools::Itertools;
use laocoon_tables::{Problem, Progress};
use laocoon_traces::{Capture, Preprocessing, Step, TraceSet, TraceSource};
use serde::{Deserialize, Serialize};

use super::compare::Comparer;
use super::features::Features;
use super::finding;
use super::inputs::{captures, trusted};
use super::result::TraceScreening;
use super::summary::{self, Summary};
use super::template::Template;
use crate::{FalseAlarmRate, ScreenError, Screening, Warning};

const MIN_SAMPLES: usize = 16;

/// Clean captures, characterised. It is plain data, and holds no traces.
#[derive(Clone, Serialize, Deserialize)]
pub struct Reference {
    preprocessing: Preprocessing,
    /// Of the traces once they are preprocessed.
    pub(super) samples: usize,
    pub(super) template: Template,
    pub(super) golden: Vec<Summary>,
    pub(super) baseline: Vec<Summary>,
    /// From reading the clean traces. They are not stored.
    #[serde(skip)]
    warnings: Vec<Warning>,
}

/// A reference that lacks its summaries, and the captures that they are to be made from.
pub(super) struct Unsummarised {
    pub reference: Reference,
    pub golden: Vec<Capture>,
    pub baseline: Vec<Capture>,
}

impl Unsummarised {
    /// Fits the preprocessing and the template: to the clean traces, or to `peers` where there are none.
    pub fn new(
        golden: Option<&TraceSet>,
        baseline: Option<&TraceSet>,
        peers: &TraceSet,
        steps: &[Step],
    ) -> Result<Self, ScreenError> {
        let first = golden.or(baseline).unwrap_or(peers);
        let preprocessing = Preprocessing::fit(steps, first)?;
        let processed = preprocessing.apply(first)?;
        let info = processed.info().clone();
        if info.samples < MIN_SAMPLES {
            let detail = format!("traces of {} samples are too short to screen", info.samples);
            return Err(Problem::NeedsTranspose(detail).in_file(peers.file()).into());
        }
        let mut warnings = Vec::new();
        let mut clean_captures = |traces: Option<&TraceSet>| -> Result<_, ScreenError> {
            let traces = traces.map(|traces| preprocessing.apply(traces)).transpose()?;
            Ok(trusted(traces.as_ref(), &mut warnings)?)
        };
        let golden = clean_captures(golden)?;
        let baseline = clean_captures(baseline)?;
        let mut models = [&golden[..], &baseline[..]].concat();
        if models.is_empty() {
            models = captures(processed.captures())?;
        }
        let template = Template::learn(&models.iter().collect::<Vec<_>>(), info.samples)?;
        if template.bin > 1 {
            warnings.push(Warning::SamplesAveraged { samples: template.bin });
        }
        let samples = info.samples;
        let reference =
            Reference { preprocessing, samples, template, golden: Vec::new(), baseline: Vec::new(), warnings };
        Ok(Self { reference, golden, baseline })
    }
}

impl Reference {
    /// Reads the golden traces once. `steps` are applied to them, and later to each lot.
    pub fn fit(golden: &TraceSet, steps: &[Step], progress: Progress) -> Result<Self, ScreenError> {
        let Unsummarised { mut reference, golden, .. } = Unsummarised::new(Some(golden), None, golden, steps)?;
        reference.golden = Summary::read_all(&golden, &reference.template, &reference.features(), progress)?;
        Ok(reference)
    }

    /// Adds golden chips, which are aligned with the first ones. A capture that is there already is left as it is.
    pub fn extend(&mut self, golden: &TraceSet, progress: Progress) -> Result<(), ScreenError> {
        let captures = trusted(Some(&self.preprocess(golden)?), &mut self.warnings)?;
        for summary in Summary::read_all(&captures, &self.template, &self.features(), progress)? {
            if self.golden.iter().all(|known| known.mean != summary.mean) {
                self.golden.push(summary);
            }
        }
        Ok(())
    }

    /// The golden chips' ids, in the order that they were added.
    pub fn chips(&self) -> Vec<&str> {
        self.golden.iter().map(|capture| capture.chip.as_str()).unique().collect()
    }

    /// The golden traces in all.
    pub fn traces(&self) -> usize {
        self.golden.iter().map(|capture| capture.traces).sum()
    }

    /// The samples in a trace, once it is preprocessed.
    pub fn samples(&self) -> usize {
        self.samples
    }

    /// What there was to say of the golden traces, as they were read.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    pub fn judge(
        &self,
        lot: &TraceSet,
        false_alarm: FalseAlarmRate,
        progress: Progress,
    ) -> Result<TraceScreening, ScreenError> {
        let lot = self.preprocess(lot)?;
        let features = self.features();
        let summaries = Summary::read_all(&captures(lot.captures())?, &self.template, &features, progress)?;
        Ok(self.clone().judge_summaries(&lot, summaries, &features, false_alarm))
    }

    pub(super) fn features(&self) -> Features {
        Features::new(self.template.shape.len())
    }

    pub(super) fn preprocess(&self, lot: &TraceSet) -> Result<TraceSet, ScreenError> {
        Ok(self.preprocessing.apply(lot)?)
    }

    /// `summaries` are those of the captures of `lot`.
    pub(super) fn judge_summaries(
        self,
        lot: &TraceSet,
        summaries: Vec<Summary>,
        features: &Features,
        false_alarm: FalseAlarmRate,
    ) -> TraceScreening {
        let Self { template, golden, baseline, .. } = self;
        let info = lot.info().clone();
        let mut warnings = Warning::of_reader(&lot.notes);
        warnings.extend(self.warnings);
        let traces = lot.info().traces;
        let golden_count = golden.len();
        let reference_captures = golden.len() + baseline.len();
        let mut all: Vec<Summary> = golden.into_iter().chain(baseline).chain(summaries).collect();
        let models = if reference_captures > 0 { reference_captures } else { all.len() };
        let compared = summary::make_comparable(&mut all, models, features);
        let (clean, lot) = all.split_at(reference_captures);
        let (golden, baseline) = clean.split_at(golden_count);
        let comparer = Comparer::new(features, &template, false_alarm.get());
        let judgements = comparer.judge(lot, golden, baseline, &mut warnings);
        let (chips, evidence, smallest_effects) =
            finding::by_chip(lot, judgements, &info, template.bin, false_alarm.get());
        TraceScreening {
            screening: Screening::new(chips, false_alarm, Warning::distinct(warnings)),
            setting: match (golden, baseline) {
                ([], []) => "each other",
                (_, []) => "golden chips",
                ([], _) => "their baseline",
                _ => "golden chips and their baseline",
            },
            traces,
            reference_captures,
            compared_samples: [compared.start, compared.end].map(|cell| cell * template.bin),
            smallest_effects,
            info,
            bin: template.bin,
            evidence,
        }
    }
}
