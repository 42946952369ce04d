use std::path::{Path, PathBuf};

use itertools::Itertools;
use laocoon_netlist::{FileKind, Library, Netlist, ReadOptions, files_in};

use crate::error::{About, Refusal, Result};
use crate::input::Input;
use crate::options::options;
use crate::run::Run;

options! {
    /// How to read a design, for every command that reads one.
    pub struct DesignOptions {
        /// A Liberty file, or a .cells description; may be repeated.
        lib: Vec<PathBuf> = Vec::new(),
        /// The top module, where several could be.
        top: Option<String> = None,
        /// Read cells of unknown function as boxes.
        opaque: bool = false,
    }
}

impl DesignOptions {
    /// Every path among the options, for a worker that has another working folder.
    pub(crate) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.lib.iter_mut()
    }

    pub(crate) fn for_reader(&self) -> Result<ReadOptions> {
        let libraries = self.lib.iter().map(|path| Library::read(path)).try_collect()?;
        Ok(ReadOptions { libraries, top: self.top.clone(), opaque: self.opaque, ..ReadOptions::default() })
    }

    /// The files as one design.
    pub(crate) fn read(&self, paths: &[PathBuf], run: &Run) -> Result<Netlist> {
        if let Some(folder) = paths.iter().find(|path| path.is_dir()) {
            return Err(Refusal::DesignIsFolder(folder.clone()).into());
        }
        run.read(Netlist::read(paths, &self.for_reader()?))
    }
}

/// Whether this is a netlist, a library or a synthesis report, or a folder that holds netlists or reports.
pub(crate) fn is_of_designs(input: &Input) -> bool {
    let holds = |folder: &Path, kind| files_in(folder, kind).is_ok_and(|files| !files.is_empty());
    match input.path() {
        Some(folder) if folder.is_dir() => holds(folder, FileKind::Verilog) || holds(folder, FileKind::SynthesisReport),
        Some(file) => FileKind::of(file).is_some(),
        None => false,
    }
}

/// The paths, with each folder replaced by its files of these kinds.
pub(crate) fn expand_folders(
    paths: &[PathBuf],
    kinds: &[FileKind],
    if_empty: fn(PathBuf) -> Refusal,
) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let before = files.len();
        for &kind in kinds {
            files.extend(files_in(path, kind).about(path.display())?);
        }
        if files.len() == before {
            return Err(if_empty(path.clone()).into());
        }
    }
    Ok(files)
}
