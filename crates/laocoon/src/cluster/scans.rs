//! A worker's scan of one design, and its paths on the way there and back.

use std::path::PathBuf;

use laocoon_core::inputs::{self, Ledger};
use laocoon_scan::{Batch, Replay};
use serde::{Deserialize, Serialize};

use crate::error::{Refusal, Result};
use crate::outcome::worded;
use crate::scanner::Scanner;

/// The caller's working folder. A worker's own may be any, so relative paths travel under this one.
pub(super) struct BaseFolder(String);

impl BaseFolder {
    pub fn current() -> Result<Self> {
        // The dot tells these paths from those that were absolute already.
        Ok(Self(std::env::current_dir()?.join(".").join("").display().to_string()))
    }

    pub fn anchor(&self, path: &mut PathBuf) {
        *path = PathBuf::from(&self.0).join(&*path);
    }

    fn release(&self, path: &mut PathBuf) {
        if let Some(relative) = path.to_str().and_then(|path| path.strip_prefix(&self.0)) {
            *path = relative.into();
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct ScanPart {
    /// As JSON, the form that a [`Batch`] is made to be read back from.
    batch: String,
    /// That form leaves them out.
    replays: Vec<Option<Replay>>,
    /// No output may replace what a worker read, such as an included file.
    files_read: Vec<PathBuf>,
}

fn replays(batch: &mut Batch) -> impl Iterator<Item = &mut Option<Replay>> {
    let findings = batch.designs.iter_mut().flat_map(|scan| &mut scan.findings);
    findings.filter_map(|finding| Some(&mut finding.proof.as_mut()?.replay))
}

fn damaged(error: serde_json::Error) -> Refusal {
    Refusal::JobDamaged(error.to_string())
}

impl ScanPart {
    pub fn of(scanner: &Scanner, design: usize) -> Result<Self> {
        let ledger = Ledger::open();
        let mut batch = scanner.scan(design..design + 1, |_, _| {})?;
        let replays = replays(&mut batch).map(Option::take).collect();
        Ok(Self { batch: serde_json::to_string(&batch).map_err(damaged)?, replays, files_read: ledger.files() })
    }

    /// The result with the caller's own paths. `None` if a reader's message names a file by the worker's path: the
    /// caller must then read that design itself.
    pub fn received(mut self, base: &BaseFolder) -> Result<Option<Batch>> {
        for file in &mut self.files_read {
            base.release(file);
            inputs::note(file);
        }
        let mut batch: Batch = serde_json::from_str(&self.batch).map_err(damaged)?;
        replays(&mut batch).zip(self.replays).for_each(|(replay, sent)| *replay = sent);
        for scan in &mut batch.designs {
            let items = scan.findings.iter_mut().chain(&mut scan.closest_calls).chain(&mut scan.review.waived);
            let gates = items.flat_map(|finding| &mut finding.gates);
            let differences = scan.golden.iter_mut().flat_map(|golden| &mut golden.gates);
            let locations = gates.map(|gate| &mut gate.location).chain(differences.map(|gate| &mut gate.location));
            let files = locations.flatten().map(|location| &mut location.file);
            let tests = scan.review.tests.iter_mut().flat_map(|tests| &mut tests.runs).map(|run| &mut run.file);
            files.chain(tests).chain(&mut scan.file).for_each(|file| base.release(file));
        }
        let mut warnings = batch.designs.iter().flat_map(|scan| worded(&scan.warnings));
        if !batch.errors.is_empty() || warnings.any(|warning| warning.contains(&base.0)) {
            return Ok(None);
        }
        Ok(Some(batch))
    }
}
