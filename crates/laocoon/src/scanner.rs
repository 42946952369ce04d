//! A scan's inputs, here or on a cluster's workers.

use std::ops::Range;
use std::path::{Path, PathBuf};

use laocoon_core::FalseAlarmRate;
use laocoon_netlist::{Netlist, ReadOptions};
use laocoon_scan::{Batch, Bound, Model, Scan, Settings, scan, scan_files};
use serde::{Deserialize, Serialize};

use crate::choice::written;
use crate::error::{About, Result};
use crate::reading::designs::DesignOptions;

/// All that another machine needs to scan the same designs.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ScanInputs {
    /// The files of each.
    pub designs: Vec<Vec<PathBuf>>,
    pub golden: Vec<PathBuf>,
    pub model: Option<PathBuf>,
    pub reading: DesignOptions,
    #[serde(with = "written")]
    pub false_alarm: Option<FalseAlarmRate>,
    pub prove: Option<Bound>,
    pub seed: u64,
}

impl ScanInputs {
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let designs = self.designs.iter_mut().flatten().chain(&mut self.golden);
        designs.chain(&mut self.model).chain(self.reading.paths_mut())
    }
}

/// With what its designs share already read.
pub(crate) struct Scanner {
    pub inputs: ScanInputs,
    options: ReadOptions,
    model: Option<Model>,
    golden: Option<Netlist>,
}

fn read_model(path: &Path) -> Result<Model> {
    Model::from_json(&laocoon_netlist::read_text(path)?).about(path.display())
}

impl Scanner {
    pub fn open(inputs: ScanInputs) -> Result<Self> {
        let options = inputs.reading.for_reader()?;
        let model = inputs.model.as_deref().map(read_model).transpose()?;
        let golden = match &inputs.golden[..] {
            [] => None,
            files => Some(Netlist::read(files, &options)?),
        };
        Ok(Self { inputs, options, model, golden })
    }

    pub fn design_count(&self) -> usize {
        self.inputs.designs.len()
    }

    fn settings(&self) -> Settings<'_> {
        Settings {
            model: self.model.as_ref(),
            false_alarm: self.inputs.false_alarm,
            golden: self.golden.as_ref(),
            prove: self.inputs.prove,
            seed: self.inputs.seed,
        }
    }

    /// A design that cannot be read is listed in the result.
    pub fn scan(&self, designs: Range<usize>, progress: impl Fn(usize, usize) + Sync) -> Result<Batch> {
        Ok(scan_files(&self.inputs.designs[designs], &self.options, &self.settings(), progress)?)
    }

    pub fn read_first(&self) -> Result<Netlist> {
        Ok(Netlist::read(&self.inputs.designs[0], &self.options)?)
    }

    pub fn scan_first(&self, netlist: &Netlist) -> Result<Scan> {
        let file = self.inputs.designs[0].first().cloned();
        Ok(Scan { file, ..scan(netlist, &self.settings())? })
    }
}
