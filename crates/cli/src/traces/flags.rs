//! The flags that say how to read traces.

use std::path::PathBuf;

use laocoon_tables::Table;
use laocoon_traces::{Preprocessing, Step, TraceOptions, TraceSet, needs_trace_reader};

use crate::reading::{Kind, ReadFlags};
use crate::shared::Shared;

#[derive(Clone, Default, clap::Args, serde::Serialize, serde::Deserialize)]
#[command(next_help_heading = "Traces")]
pub struct TraceFlags {
    /// The channel, array or dataset to read in files that hold several
    #[arg(long, value_name = "NAME")]
    pub channel: Option<String>,
    /// Steps in order: crop=START:END, average=N, decimate=N, lowpass=F, highpass=F, bandpass=F:F, normalise,
    /// spectrum, align[=N]. F is such as 20MHz, or a share of the sample rate
    #[arg(long, value_name = "STEP", value_delimiter = ',')]
    pub preprocess: Vec<Step>,
}

impl TraceFlags {
    pub fn options(&self, read: &ReadFlags, shared: &Shared) -> TraceOptions {
        let arrays = shared.caller.as_ref().map(|caller| caller.arrays.clone()).unwrap_or_default();
        TraceOptions { channel: self.channel.clone(), any_channel: false, table: read.options(shared), arrays }
    }

    /// The traces as they are stored.
    pub fn open(&self, paths: &[PathBuf], read: &ReadFlags, shared: &Shared) -> anyhow::Result<TraceSet> {
        let traces = TraceSet::open(paths, &self.options(read, shared), &shared.progress("Reading"))?;
        shared.outputs.check()?;
        Ok(traces)
    }

    /// The traces after `--preprocess`, and those steps as they were fitted.
    pub fn prepare(
        &self,
        paths: &[PathBuf],
        read: &ReadFlags,
        shared: &Shared,
    ) -> anyhow::Result<(TraceSet, Preprocessing)> {
        let traces = self.open(paths, read, shared)?;
        let preprocessing = Preprocessing::fit(&self.preprocess, &traces)?;
        Ok((preprocessing.apply(&traces)?, preprocessing))
    }

    /// Whether these inputs are read as traces.
    pub fn applies(&self, paths: &[PathBuf], kind: Option<Kind>, read: &ReadFlags, shared: &Shared) -> bool {
        let seems_traces = || {
            !self.preprocess.is_empty() || self.channel.is_some() || needs_trace_reader(paths, &read.options(shared))
        };
        kind.map_or_else(seems_traces, |kind| kind == Kind::Traces)
    }

    /// A table to learn from or to judge, and how it was made if that was from traces.
    pub fn table(
        &self,
        paths: &[PathBuf],
        kind: Option<Kind>,
        read: &ReadFlags,
        shared: &Shared,
    ) -> anyhow::Result<(Table, Option<Preprocessing>)> {
        if !self.applies(paths, kind, read, shared) {
            return Ok((Table::read(paths, &read.options(shared))?, None));
        }
        let (traces, preprocessing) = self.prepare(paths, read, shared)?;
        Ok((traces.to_table()?, Some(preprocessing)))
    }
}
