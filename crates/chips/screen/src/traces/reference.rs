//! What clean captures look like.

use itertools::Itertools;
use laocoon_tables::{Problem, Progress};
use laocoon_traces::{Capture, Preprocessing, Step, TraceSet, TraceSource};
use serde::{Deserialize, Serialize};

use super::inputs::{captures, trusted};
use super::leakage::Leakage;
use super::lot::judge_lot;
use super::record::{Record, Recorder};
use super::result::TraceScreening;
use super::template::Template;
use super::view::Views;
use crate::{FalseAlarmRate, ScreenError, Warning};

const MIN_SAMPLES: usize = 16;

/// Clean captures, characterised. It is plain data, and holds no traces.
#[derive(Clone, Serialize, Deserialize)]
pub struct Reference {
    preprocessing: Preprocessing,
    template: Template,
    leakage: Option<Leakage>,
    pub(super) golden: Vec<Record>,
    pub(super) baseline: Vec<Record>,
    /// From reading the clean traces. They are not stored.
    #[serde(skip)]
    warnings: Vec<Warning>,
}

/// A reference that lacks its records, and the captures that they are to be made from.
pub(super) struct Unrecorded {
    pub reference: Reference,
    pub views: Views,
    pub golden: Vec<Capture>,
    pub baseline: Vec<Capture>,
}

impl Unrecorded {
    /// Fits the preprocessing, the template and the leakage: to the clean traces, or to `peers` where there are none.
    pub fn new(
        golden: Option<&TraceSet>,
        baseline: Option<&TraceSet>,
        peers: &TraceSet,
        steps: &[Step],
    ) -> Result<Self, ScreenError> {
        let first = golden.or(baseline).unwrap_or(peers);
        let preprocessing = Preprocessing::fit(steps, first)?;
        let processed = preprocessing.apply(first)?;
        let samples = processed.info().samples;
        if samples < MIN_SAMPLES {
            let detail = format!("traces of {samples} samples are too short to screen");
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
        let template = Template::learn(&models, samples)?;
        let views = Views::new(&template);
        let leakage = Leakage::learn(&models, &template, &views.overview(&template))?;
        let reference =
            Reference { preprocessing, template, leakage, golden: Vec::new(), baseline: Vec::new(), warnings };
        Ok(Self { reference, views, golden, baseline })
    }
}

impl Reference {
    /// Reads the golden traces. `steps` are applied to them, and later to each lot.
    pub fn fit(golden: &TraceSet, steps: &[Step], progress: Progress) -> Result<Self, ScreenError> {
        let Unrecorded { mut reference, views, golden, .. } = Unrecorded::new(Some(golden), None, golden, steps)?;
        reference.golden = reference.recorder(&views).read_all(&golden, progress)?;
        Ok(reference)
    }

    /// Adds golden chips, which are aligned with the first ones. A capture that is there already is left as it is.
    pub fn extend(&mut self, golden: &TraceSet, progress: Progress) -> Result<(), ScreenError> {
        let captures = trusted(Some(&self.preprocess(golden)?), &mut self.warnings)?;
        for record in self.recorder(&Views::new(&self.template)).read_all(&captures, progress)? {
            if !self.golden.iter().any(|known| known.overview.is_copy_of(&record.overview)) {
                self.golden.push(record);
            }
        }
        Ok(())
    }

    /// The golden chips' ids, in the order that they were added.
    pub fn chips(&self) -> Vec<&str> {
        self.golden.iter().map(|record| record.overview.facts.chip.as_str()).unique().collect()
    }

    /// The golden traces in all.
    pub fn traces(&self) -> usize {
        self.golden.iter().map(|record| record.overview.facts.traces).sum()
    }

    /// The samples in a trace, once it is preprocessed.
    pub fn samples(&self) -> usize {
        self.template.shape.len()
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
        let views = Views::new(&self.template);
        let records = self.recorder(&views).read_all(&captures(lot.captures())?, progress)?;
        self.judge_records(&lot, &records, &views, false_alarm)
    }

    pub(super) fn recorder<'a>(&'a self, views: &'a Views) -> Recorder<'a> {
        Recorder {
            template: &self.template,
            leakage: self.leakage.as_ref(),
            views,
            overview: views.overview(&self.template),
        }
    }

    pub(super) fn preprocess(&self, lot: &TraceSet) -> Result<TraceSet, ScreenError> {
        Ok(self.preprocessing.apply(lot)?)
    }

    /// `records` are those of the captures of `lot`.
    pub(super) fn judge_records(
        &self,
        lot: &TraceSet,
        records: &[Record],
        views: &Views,
        false_alarm: FalseAlarmRate,
    ) -> Result<TraceScreening, ScreenError> {
        let mut warnings = Warning::of_reader(&lot.notes);
        warnings.extend_from_slice(&self.warnings);
        let sides = [&self.golden[..], &self.baseline, records];
        Ok(judge_lot(sides, &self.recorder(views), lot.info(), false_alarm, warnings)?)
    }
}
