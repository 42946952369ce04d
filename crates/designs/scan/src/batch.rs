//! Many designs in one call.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use laocoon_core::{Coded, Verdict};
use laocoon_netlist::{Cause, Netlist, ReadError, ReadOptions};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::builds::scan;
use crate::checks::{ScanError, Settings};
use crate::result::{Audit, Scan};

/// Larger designs are scanned one at a time, each on every thread, so that memory does not grow with the threads.
const SIDE_BY_SIDE_BYTES: u64 = 8 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Batch {
    /// The worst. A design that could not be read counts as inconclusive.
    pub verdict: Verdict,
    /// In the order given.
    pub designs: Vec<Scan>,
    pub errors: Vec<Failure>,
    /// The files of a folder that are no designs.
    #[serde(default)]
    pub left_out: Vec<PathBuf>,
    #[serde(flatten)]
    pub audit: Audit,
}

/// A design that could not be read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub file: PathBuf,
    pub code: String,
    pub message: String,
}

/// A netlist has no parameters left, so those given may be for its golden RTL alone.
fn read(files: &[PathBuf], options: &ReadOptions, settings: &Settings) -> Result<Netlist, ReadError> {
    let has_golden_rtl = settings.golden.is_some_and(|golden| golden.words().is_some());
    match Netlist::read(files, options) {
        Err(error) if has_golden_rtl && matches!(error.cause(), Cause::UnknownParameter { .. }) => {
            let netlist = Netlist::read(files, &ReadOptions { parameters: Vec::new(), ..options.clone() })?;
            if netlist.words().is_some() { Err(error) } else { Ok(netlist) }
        }
        read => read,
    }
}

/// Each design is a list of files. `progress` gets the designs done, and the designs in all.
pub fn scan_files(
    designs: &[Vec<PathBuf>],
    options: &ReadOptions,
    settings: &Settings,
    progress: impl Fn(usize, usize) + Sync,
) -> Result<Batch, ScanError> {
    settings.check()?;
    let done = AtomicUsize::new(0);
    let one = |index: usize| {
        laocoon_core::stop::check();
        let files = &designs[index];
        let file = designs[index].first().or(options.file_lists.first()).cloned().unwrap_or_default();
        let result = match read(files, options, settings).map(|netlist| scan(&netlist, settings)) {
            Ok(Ok(scan)) => Ok(Scan { file: Some(file), ..scan }),
            Ok(Err(error)) => {
                Err(Failure { message: format!("{}: {error}", file.display()), code: error.code().into(), file })
            }
            Err(error) => Err(Failure { file, code: error.code().into(), message: error.to_string() }),
        };
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, designs.len());
        (index, result)
    };
    let bytes = |index: usize| designs[index].iter().filter_map(|file| Some(file.metadata().ok()?.len())).sum::<u64>();
    let (small, large): (Vec<_>, Vec<_>) = (0..designs.len()).partition(|&index| bytes(index) < SIDE_BY_SIDE_BYTES);
    let mut results: Vec<_> = small.into_par_iter().with_max_len(1).map(one).collect();
    results.extend(large.into_iter().map(one));
    results.sort_by_key(|(index, _)| *index);
    let (designs, errors) = results.into_iter().map(|(_, result)| result).partition_result();
    Ok(Batch::of(designs, errors))
}

impl Batch {
    fn of(designs: Vec<Scan>, errors: Vec<Failure>) -> Self {
        let unread = errors.iter().map(|_| Verdict::Inconclusive);
        let verdict = designs.iter().map(|scan| scan.verdict).chain(unread).min().unwrap_or(Verdict::Inconclusive);
        Self { verdict, designs, errors, left_out: Vec::new(), audit: Audit::default() }
    }

    /// As if their designs had been scanned in one call.
    pub fn join(batches: impl IntoIterator<Item = Self>) -> Self {
        let (designs, errors): (Vec<_>, Vec<_>) = batches.into_iter().map(|part| (part.designs, part.errors)).unzip();
        Self::of(designs.into_iter().flatten().collect(), errors.into_iter().flatten().collect())
    }
}
