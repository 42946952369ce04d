use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use itertools::Itertools;
use laocoon_netlist::{FileKind, FrontEnd, Library, Listing, Netlist, ReadOptions, Step, Watcher, files_in};

use crate::error::{About, Refusal, Result};
use crate::input::Input;
use crate::options::options;
use crate::run::Run;
use crate::session::{Caller, Progress, Session};

options! {
    /// How to read a design, for every command that reads one.
    pub struct DesignOptions {
        /// A Liberty file, or a .cells description; may be repeated.
        lib: Vec<PathBuf> = Vec::new(),
        /// The top module, where several could be.
        top: Option<String> = None,
        /// Read cells of unknown function as boxes.
        opaque: bool = false,
        /// A list of the design's files and options, as simulators take it; may be repeated.
        file_list: Vec<PathBuf> = Vec::new(),
        /// A folder of included files and memory images, which the design may then read; may be repeated.
        include: Vec<PathBuf> = Vec::new(),
        /// A macro; may be repeated.
        define: Vec<String> = Vec::new(),
        /// A parameter or generic of the top module; may be repeated.
        parameter: Vec<String> = Vec::new(),
        /// The library that VHDL files belong to [default: work].
        work: Option<String> = None,
        /// A clock; repeat it for each [default: those that the wiring shows].
        clock: Vec<String> = Vec::new(),
        /// A reset, optionally with the level that resets; repeat it for each [default: those that the wiring shows].
        reset: Vec<String> = Vec::new(),
        /// The seconds of processor time for each elaboration of RTL [default: 30, and more for large designs].
        time_limit: Option<u64> = None,
    }
}

impl DesignOptions {
    pub(crate) fn has_list(&self) -> bool {
        !self.file_list.is_empty()
    }

    /// Begins a command that needs inputs, unless a file list names them.
    pub(crate) fn begin_on<'a, T>(&self, inputs: &[T], session: &'a Session) -> Result<Run<'a>> {
        if self.has_list() { Run::begin(session) } else { Run::begin_on(inputs, session) }
    }

    /// Every path among the options, for a worker that has another working folder.
    pub(crate) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.lib.iter_mut().chain(&mut self.file_list).chain(&mut self.include)
    }

    /// `caller` is shown how the RTL front end is getting on.
    pub(crate) fn for_reader(&self, caller: Option<&Arc<dyn Caller>>) -> Result<ReadOptions> {
        let front_end = FrontEnd {
            time_limit: self.time_limit.map(Duration::from_secs),
            progress: caller.cloned().map(watcher),
            ..FrontEnd::default()
        };
        Ok(ReadOptions {
            libraries: self.lib.iter().map(|path| Library::read(path)).try_collect()?,
            top: self.top.clone(),
            opaque: self.opaque,
            file_lists: self.file_list.clone(),
            include_folders: self.include.clone(),
            defines: self.define.clone(),
            parameters: self.parameter.clone(),
            work: self.work.clone(),
            clocks: self.clock.clone(),
            resets: self.reset.clone(),
            obeys_case_pragmas: false,
            front_end,
        })
    }

    /// The files and folders as one design.
    pub(crate) fn read(&self, paths: &[PathBuf], run: &Run) -> Result<Netlist> {
        run.read(Netlist::read(paths, &self.for_reader(Some(&run.session.caller))?))
    }
}

fn watcher(caller: Arc<dyn Caller>) -> Watcher {
    /// A shorter run is over before anyone wonders.
    const QUIET: Duration = Duration::from_secs(2);
    let meter = Mutex::new(None);
    Arc::new(move |step| {
        let mut meter = meter.lock().unwrap_or_else(PoisonError::into_inner);
        match step {
            Step::FirstRun => caller.note(&"The RTL front end is compiling itself, which takes about a minute, once."),
            Step::Running { elapsed, limit } if elapsed > QUIET => {
                if let Some(meter) = meter.get_or_insert_with(|| caller.meter("Elaborating, seconds of the limit")) {
                    meter(Progress {
                        done: elapsed.min(limit).as_secs() as usize,
                        total: limit.as_secs() as usize,
                        loss: None,
                    });
                }
            }
            Step::Running { .. } => {}
            Step::Finished => *meter = None,
        }
    })
}

/// Whether this is a netlist, a library or a synthesis report, or a folder that holds netlists or reports.
pub(crate) fn is_of_designs(input: &Input) -> bool {
    let holds_designs = |folder: &Path| Listing::of(folder).is_ok_and(|listing| !listing.designs.is_empty());
    let holds_reports =
        |folder: &Path| files_in(folder, FileKind::SynthesisReport).is_ok_and(|files| !files.is_empty());
    match input.path() {
        Some(folder) if folder.is_dir() => holds_designs(folder) || holds_reports(folder),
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
