//! A scan's inputs, here or on a cluster's workers.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use laocoon_core::FalseAlarmRate;
use laocoon_netlist::{Cause, Netlist, ReadOptions};
use laocoon_scan::{Batch, Bound, Model, Pattern, Scan, Settings, Waivers, Waves, scan, scan_files};
use serde::{Deserialize, Serialize};

use crate::choice::written;
use crate::error::{About, Result};
use crate::patterns::read_patterns;
use crate::reading::designs::DesignOptions;
use crate::session::Caller;

/// All that another machine needs to scan the same designs.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ScanInputs {
    /// The files of each.
    pub designs: Vec<Vec<PathBuf>>,
    pub golden: Vec<PathBuf>,
    pub model: Option<PathBuf>,
    pub secret: Vec<String>,
    pub public: Vec<String>,
    pub tests: Vec<PathBuf>,
    pub waivers: Option<PathBuf>,
    pub known: Vec<PathBuf>,
    pub make_patterns: bool,
    pub reading: DesignOptions,
    #[serde(with = "written")]
    pub false_alarm: Option<FalseAlarmRate>,
    pub prove: Option<Bound>,
    pub seed: u64,
}

impl ScanInputs {
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let designs = self.designs.iter_mut().flatten().chain(&mut self.golden).chain(&mut self.known);
        designs.chain(&mut self.tests).chain(&mut self.model).chain(&mut self.waivers).chain(self.reading.paths_mut())
    }
}

/// With what its designs share already read.
pub(crate) struct Scanner {
    pub inputs: ScanInputs,
    options: ReadOptions,
    model: Option<Model>,
    golden: Option<Netlist>,
    known: Vec<Pattern>,
    tests: Vec<Waves>,
    pub waivers: Option<Waivers>,
}

fn read_model(path: &Path) -> Result<Model> {
    Model::from_json(&laocoon_netlist::read_text(path)?).about(path.display())
}

/// The file lists are the design's own. A golden netlist has no parameters left, where golden RTL has the design's.
fn read_golden(files: &[PathBuf], options: &ReadOptions) -> Result<Netlist> {
    let options = ReadOptions { file_lists: Vec::new(), ..options.clone() };
    match Netlist::read(files, &options) {
        Err(error) if matches!(error.cause(), Cause::UnknownParameter { .. }) => {
            Ok(Netlist::read(files, &ReadOptions { parameters: Vec::new(), ..options })?)
        }
        read => Ok(read?),
    }
}

impl Scanner {
    pub fn open(inputs: ScanInputs, caller: Option<&Arc<dyn Caller>>) -> Result<Self> {
        let options = inputs.reading.for_reader(caller)?;
        let model = inputs.model.as_deref().map(read_model).transpose()?;
        let golden = match &inputs.golden[..] {
            [] => None,
            files => Some(read_golden(files, &options)?),
        };
        let waivers = inputs.waivers.as_deref().map(|path| Waivers::load(path).about(path.display())).transpose()?;
        let known = read_patterns(&inputs.known, &options, caller)?;
        let tests = inputs.tests.iter().map(|path| Waves::read(path)).collect::<Result<_, _>>()?;
        Ok(Self { inputs, options, model, golden, known, tests, waivers })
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
            secrets: &self.inputs.secret,
            public: &self.inputs.public,
            tests: &self.tests,
            waivers: self.waivers.as_ref(),
            known: &self.known,
            make_patterns: self.inputs.make_patterns,
            seed: self.inputs.seed,
        }
    }

    /// A design that cannot be read is listed in the result.
    pub fn scan(&self, designs: Range<usize>, progress: impl Fn(usize, usize) + Sync) -> Result<Batch> {
        Ok(scan_files(&self.inputs.designs[designs], &self.options, &self.settings(), progress)?)
    }

    /// The files and folders as one design.
    pub fn read(&self, paths: &[PathBuf]) -> Result<Netlist> {
        Ok(Netlist::read(paths, &self.options)?)
    }

    pub fn scan_one(&self, netlist: &Netlist, paths: &[PathBuf]) -> Result<Scan> {
        let file = paths.first().or(self.options.file_lists.first()).cloned();
        Ok(Scan { file, ..scan(netlist, &self.settings())? })
    }
}
