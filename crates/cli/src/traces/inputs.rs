use std::path::PathBuf;

use itertools::Itertools;
use laocoon_screen::traces::{Inputs, Prepared};
use laocoon_traces::TraceSet;
use serde::{Deserialize, Serialize};

use super::TraceFlags;
use crate::cluster::Cluster;
use crate::reading::ReadFlags;
use crate::shared::Shared;

/// Trace files and how to read them: all that another machine needs to open the same traces.
#[derive(Clone, Serialize, Deserialize)]
pub struct TraceInputs {
    pub lot: Vec<PathBuf>,
    pub golden: Vec<PathBuf>,
    pub baseline: Vec<PathBuf>,
    pub traces: TraceFlags,
    pub read: ReadFlags,
}

impl TraceInputs {
    pub fn new(lot: &[PathBuf], traces: &TraceFlags, read: &ReadFlags) -> Self {
        Self { lot: lot.to_vec(), golden: Vec::new(), baseline: Vec::new(), traces: traces.clone(), read: read.clone() }
    }

    pub fn open(&self, shared: &Shared) -> anyhow::Result<Inputs> {
        let open = |paths: &[PathBuf]| self.traces.open(paths, &self.read, shared);
        let reference = |paths: &[PathBuf]| (!paths.is_empty()).then(|| open(paths)).transpose();
        Ok(Inputs { lot: open(&self.lot)?, golden: reference(&self.golden)?, baseline: reference(&self.baseline)? })
    }

    /// Ready for the default screen.
    pub fn prepared(&self, shared: &Shared) -> anyhow::Result<Prepared> {
        Ok(Prepared::new(self.open(shared)?, &self.traces.preprocess)?)
    }

    /// The lot, after `--preprocess`.
    pub fn preprocessed(&self, shared: &Shared) -> anyhow::Result<TraceSet> {
        Ok(self.traces.prepare(&self.lot, &self.read, shared)?.0)
    }

    /// The cluster that is to read these traces. Arrays are read here, which is cheaper than sending them.
    pub fn cluster(&self, shared: &Shared) -> Option<Cluster> {
        let frames = self.read.options(shared).frames;
        let mut paths = self.lot.iter().chain(&self.golden).chain(&self.baseline);
        shared.cluster().filter(|_| !paths.any(|path| frames.contains_key(path)))
    }

    /// Workers have working folders of their own.
    pub fn for_workers(&self) -> std::io::Result<Self> {
        let absolute = |paths: &[PathBuf]| paths.iter().map(std::path::absolute).try_collect();
        let (lot, golden, baseline) = (absolute(&self.lot)?, absolute(&self.golden)?, absolute(&self.baseline)?);
        Ok(Self { lot, golden, baseline, ..self.clone() })
    }
}
