use laocoon_screen::traces::{Inputs, Prepared};
use laocoon_traces::{Preprocessing, Step, TraceSet, needs_trace_reader};
use serde::{Deserialize, Serialize};

use super::tables::{Kind, TableOptions};
use crate::choice::written;
use crate::error::Result;
use crate::input::Input;
use crate::options::options;
use crate::run::Run;

options! {
    /// How to read traces.
    pub struct TraceOptions {
        /// The channel, array or dataset to read in files that hold several. `screen` takes a list, with commas.
        channel: Option<String> = None,
        /// The type of the samples in files that hold nothing else, such as int16, float32, int16be (big-endian),
        /// iq-float32 (I/Q pairs) or int16:64 (after 64 bytes of header).
        raw: Option<String> = None,
        /// Cut a raw file or a TDMS channel into traces of this many samples.
        trace_length: Option<usize> = None,
        /// Steps in order: crop=START:END, average=N, decimate=N, lowpass=F, highpass=F, bandpass=F:F, normalise,
        /// spectrum, align[=N]. F is such as 20MHz, or a share of the sample rate.
        #[serde(with = "written")]
        preprocess: Vec<Step> = Vec::new(),
    }
}

impl TraceOptions {
    pub(crate) fn are_given(&self) -> bool {
        !self.preprocess.is_empty() || self.channel.is_some() || self.raw.is_some() || self.trace_length.is_some()
    }
}

/// Traces and how to read them: all that another machine needs to open the same ones.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct TraceInputs {
    pub lot: Vec<Input>,
    pub golden: Vec<Input>,
    pub baseline: Vec<Input>,
    traces: TraceOptions,
    tables: TableOptions,
}

impl TraceInputs {
    pub fn new(lot: &[Input], traces: &TraceOptions, tables: &TableOptions) -> Self {
        Self {
            lot: lot.to_vec(),
            golden: Vec::new(),
            baseline: Vec::new(),
            traces: traces.clone(),
            tables: tables.clone(),
        }
    }

    /// Whether a model must take the lot as traces, and not as a plain table.
    pub fn need_trace_reader(&self, kind: Option<Kind>) -> bool {
        match kind {
            Some(kind) => kind == Kind::Traces,
            None => self.traces.are_given() || needs_trace_reader(&self.lot, &self.tables.for_reader()),
        }
    }

    fn open(&self, inputs: &[Input], any_channel: bool, run: &Run) -> Result<TraceSet> {
        let TraceOptions { channel, raw, trace_length, .. } = self.traces.clone();
        let options =
            laocoon_traces::TraceOptions { channel, any_channel, raw, trace_length, table: self.tables.for_reader() };
        run.read(TraceSet::open(inputs, &options, &run.progress("Reading")))
    }

    /// The lot as it is stored.
    pub fn stored(&self, run: &Run) -> Result<TraceSet> {
        self.open(&self.lot, false, run)
    }

    /// The lot after its preprocessing, and those steps as they were fitted.
    pub fn preprocessed(&self, run: &Run) -> Result<(TraceSet, Preprocessing)> {
        let traces = self.stored(run)?;
        let preprocessing = Preprocessing::fit(&self.traces.preprocess, &traces)?;
        Ok((preprocessing.apply(&traces)?, preprocessing))
    }

    /// The lot for a preview, which may take the first of several channels.
    pub fn previewed(&self, run: &Run) -> Result<TraceSet> {
        let traces = self.open(&self.lot, true, run)?;
        if self.traces.preprocess.is_empty() {
            return Ok(traces);
        }
        Ok(Preprocessing::fit(&self.traces.preprocess, &traces)?.apply(&traces)?)
    }

    pub fn with_references(&self, run: &Run) -> Result<Inputs> {
        let reference = |inputs: &[Input]| match inputs {
            [] => Ok(None),
            _ => self.open(inputs, false, run).map(Some),
        };
        Ok(Inputs { lot: self.stored(run)?, golden: reference(&self.golden)?, baseline: reference(&self.baseline)? })
    }

    /// Ready for the default screen.
    pub fn prepared(&self, run: &Run) -> Result<Prepared> {
        Ok(Prepared::new(self.with_references(run)?, &self.traces.preprocess)?)
    }

    /// The same with absolute paths, as workers have working folders of their own. `None` if any input is in memory,
    /// which is cheaper to read here than to send.
    pub fn for_workers(&self) -> Result<Option<Self>> {
        let mut sent = self.clone();
        for input in sent.lot.iter_mut().chain(&mut sent.golden).chain(&mut sent.baseline) {
            let Input::Path(path) = input else { return Ok(None) };
            *path = std::path::absolute(&*path)?;
        }
        Ok(Some(sent))
    }
}
