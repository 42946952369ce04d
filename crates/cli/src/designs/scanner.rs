//! A scan's inputs, here or on a cluster's workers.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Context;
use itertools::Itertools;
use laocoon_netlist::{Netlist, ReadOptions};
use laocoon_scan::{Batch, Bound, FalseAlarmRate, Model, Replay, Settings, scan_files};
use serde::{Deserialize, Serialize};

use super::reading::DesignFlags;

/// All that another machine needs to scan the same designs.
#[derive(Serialize, Deserialize)]
pub struct ScanInputs {
    /// The files of each.
    pub designs: Vec<Vec<PathBuf>>,
    pub golden: Vec<PathBuf>,
    pub model: Option<PathBuf>,
    pub read: DesignFlags,
    pub false_alarm: Option<f64>,
    pub prove: Option<Bound>,
    pub seed: u64,
}

/// With what its designs share already read.
pub struct Scanner {
    inputs: ScanInputs,
    options: ReadOptions,
    model: Option<Model>,
    golden: Option<Netlist>,
}

fn read_model(path: &Path) -> anyhow::Result<Model> {
    Model::from_json(&laocoon_netlist::read_text(path)?).with_context(|| path.display().to_string())
}

impl Scanner {
    pub fn open(inputs: ScanInputs) -> anyhow::Result<Self> {
        let (options, model) = (inputs.read.options()?, inputs.model.as_deref().map(read_model).transpose()?);
        let golden = (!inputs.golden.is_empty()).then(|| Netlist::read(&inputs.golden, &options)).transpose()?;
        Ok(Self { inputs, options, model, golden })
    }

    pub fn designs(&self) -> usize {
        self.inputs.designs.len()
    }

    pub fn scan(&self, designs: Range<usize>, progress: impl Fn(usize, usize) + Sync) -> anyhow::Result<Batch> {
        let settings = Settings {
            model: self.model.as_ref(),
            false_alarm: self.inputs.false_alarm.and_then(FalseAlarmRate::new),
            golden: self.golden.as_ref(),
            prove: self.inputs.prove,
            seed: self.inputs.seed,
        };
        Ok(scan_files(&self.inputs.designs[designs], &self.options, &settings, progress)?)
    }

    /// The inputs for a worker, whose own working folder may be any, and what was put before each relative path.
    pub fn for_workers(self) -> std::io::Result<(ScanInputs, String)> {
        // The dot tells these paths from those that were absolute already.
        let (mut inputs, folder) = (self.inputs, std::env::current_dir()?.join(".").join(""));
        let ScanInputs { designs, golden, model, read, .. } = &mut inputs;
        for path in designs.iter_mut().flatten().chain(golden).chain(model).chain(&mut read.libraries) {
            *path = folder.join(&*path);
        }
        Ok((inputs, folder.display().to_string()))
    }
}

fn replays(batch: &mut Batch) -> impl Iterator<Item = &mut Option<Replay>> {
    let findings = batch.designs.iter_mut().flat_map(|scan| &mut scan.findings);
    findings.filter_map(|finding| Some(&mut finding.proof.as_mut()?.replay))
}

/// A worker's result as JSON, with the replays that the usual form leaves out.
pub fn packed(mut batch: Batch) -> serde_json::Result<String> {
    let replays = replays(&mut batch).map(Option::take).collect_vec();
    serde_json::to_string(&(batch, replays))
}

/// Undoes [`packed`]. Paths lose `prefix` wherever they stand, in messages too.
pub fn unpacked(packed: &str, prefix: &str) -> serde_json::Result<Batch> {
    let text = packed.replace(serde_json::to_string(prefix)?.trim_matches('"'), "");
    let (mut batch, sent): (Batch, Vec<Option<Replay>>) = serde_json::from_str(&text)?;
    replays(&mut batch).zip(sent).for_each(|(replay, sent)| *replay = sent);
    Ok(batch)
}
