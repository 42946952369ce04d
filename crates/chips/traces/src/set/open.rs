//! Opens the listed files, and gives every trace its chip, label and batch.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use laocoon_tables::syntax::{OWNERS, parse_rows};
use laocoon_tables::{ChipPer, Notes, Problem, Progress, ReadError, TextColumn};
use rayon::prelude::*;

use super::{Owners, Run, TraceSet};
use crate::TraceOptions;
use crate::formats::{self, Contents, Input, TraceInput};
use crate::listing::{self, Entry};
use crate::storage::Spool;

impl TraceSet {
    /// Opens files, folders and manifests. Only headers are read, except of text and compressed arrays.
    ///
    /// A file of several traces is a chip, and so is a folder of files that hold one trace each.
    pub fn open(paths: &[impl TraceInput], options: &TraceOptions, progress: Progress) -> Result<Self, ReadError> {
        let mut notes = Notes::default();
        let entries = listing::list(paths, &options.table, &mut notes)?;
        let files = entries.iter().map(|entry| entry.file.as_path()).unique().collect_vec();
        let held: HashMap<_, _> =
            entries.iter().filter_map(|entry| Some((entry.file.as_path(), entry.held.as_ref()?))).collect();
        let spool = Spool::default();
        let done = AtomicUsize::new(0);
        let read = |&path: &&Path| {
            progress(done.fetch_add(1, Ordering::Relaxed), files.len());
            formats::read(&Input { path, options, spool: &spool }, held.get(path).copied())
        };
        // Collected first, so that the error reported is the first file's at any thread count.
        let contents: Vec<Contents> = files.par_iter().map(read).collect::<Vec<_>>().into_iter().try_collect()?;
        notes.extend(summarise_notes(&files, &contents));
        let by_file: HashMap<&Path, &Contents> = files.iter().copied().zip(&contents).collect();
        let namer = Namer::new(&entries, options.table.chip_per);
        let mut runs = Vec::new();
        let mut used = HashMap::<PathBuf, Vec<Range<usize>>>::new();
        for entry in &entries {
            let contents = by_file[entry.file.as_path()];
            let ranges = chosen_ranges(entry, contents.traces())?;
            // An array in memory has a name, but no file.
            let file = entry.file.canonicalize().unwrap_or_else(|_| entry.file.clone());
            used.entry(file).or_default().extend(ranges.clone());
            ranges.into_iter().try_for_each(|range| push_runs(entry, contents, range, &namer, &mut runs))?;
        }
        for (file, ranges) in used.iter_mut().sorted_by_key(|(file, _)| *file) {
            ranges.sort_by_key(|range| range.start);
            if let Some((_, again)) = ranges.iter().tuple_windows().find(|(a, b)| b.start < a.end) {
                return Err(ReadError::new(
                    file,
                    format!("trace {} is listed twice, which would count it twice", again.start + 1),
                ));
            }
        }
        let mut set = Self::from_runs(runs)?;
        set.channels.clone_from(&contents[0].channels);
        set.notes.extend(notes);
        Ok(set)
    }
}

/// Each kind of note once, however many files it applies to.
fn summarise_notes(files: &[&Path], contents: &[Contents]) -> Notes {
    let by_file = files.iter().zip(contents);
    Notes::merged(by_file.flat_map(|(file, contents)| contents.notes.iter().map(|kind| kind.clone().about(file))))
}

fn chosen_ranges(entry: &Entry, traces: usize) -> Result<Vec<Range<usize>>, ReadError> {
    let Some((text, line)) = &entry.rows else { return Ok(std::iter::once(0..traces).collect()) };
    let rows = parse_rows(text, traces, &entry.file)
        .map_err(|detail| ReadError { cause: Problem::Unusable(detail), ..line.clone() })?;
    let join = |a: Range<usize>, b: Range<usize>| if a.end == b.start { Ok(a.start..b.end) } else { Err((a, b)) };
    Ok(rows.into_iter().map(|row| row..row + 1).coalesce(join).collect())
}

/// Names chips after files and folders, by their whole paths where two would share a name.
struct Namer {
    chip_per: Option<ChipPer>,
    alone: bool,
    names: HashMap<String, usize>,
}

fn short_name(path: &Path) -> String {
    let whole = std::path::absolute(Path::new(".").join(path)).unwrap_or_default();
    if whole.is_dir() && !formats::is_store(&whole) {
        listing::name(&whole)
    } else {
        whole.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }
}

impl Namer {
    fn new(entries: &[Entry], chip_per: Option<ChipPer>) -> Self {
        let paths = entries.iter().flat_map(|entry| [&entry.file, &entry.folders.0]).unique();
        Self { chip_per, alone: entries.len() == 1, names: paths.map(|path| short_name(path)).counts() }
    }

    fn name(&self, path: &Path) -> String {
        Some(short_name(path))
            .filter(|name| self.names[name] == 1 || self.alone)
            .unwrap_or_else(|| path.display().to_string())
    }

    /// A file's chip and batch, where nothing else names them.
    fn assume(&self, entry: &Entry, traces: usize) -> (String, Option<String>) {
        if traces == 1 && !self.alone && self.chip_per.is_none() {
            (self.name(&entry.folders.0), entry.folders.1.clone())
        } else {
            (self.name(&entry.file), None)
        }
    }
}

fn push_runs(
    entry: &Entry,
    contents: &Contents,
    range: Range<usize>,
    namer: &Namer,
    runs: &mut Vec<Run>,
) -> Result<(), ReadError> {
    let (assumed_chip, assumed_batch) = namer.assume(entry, contents.traces());
    let texts = OWNERS.map(|name| contents.texts.iter().find(|text| text.name() == name));
    let per_trace = namer.chip_per == Some(ChipPer::Row) && entry.owners[0].is_none() && texts[0].is_none();
    let cells = |trace: usize| {
        std::array::from_fn::<_, 3, _>(|owner| {
            entry.owners[owner].as_deref().or(texts[owner].map(|text| text.get(trace)))
        })
    };
    let file = Arc::<Path>::from(entry.file.as_path());
    let mut first = 0;
    let mut known = HashMap::new();
    for source in &contents.sources {
        let mut start = range.start.max(first);
        let end = range.end.min(first + source.info().traces);
        while start < end {
            let [chip, label, batch] = cells(start);
            if chip == Some("") {
                return Err(ReadError::at(&file, format!("trace {}", start + 1), "the `chip` cell is empty"));
            }
            let changes = |text: &&TextColumn, trace: usize| text.codes()[trace] != text.codes()[start];
            let differs = |&trace: &usize| per_trace || texts.iter().flatten().any(|text| changes(text, trace));
            let stop = if contents.texts.is_empty() && !per_trace {
                end
            } else {
                (start + 1..end).find(differs).unwrap_or(end)
            };
            let text = |cell: Option<&str>| cell.filter(|cell| !cell.is_empty()).map(str::to_owned);
            let assumed = || if per_trace { format!("{assumed_chip}:{}", start + 1) } else { assumed_chip.clone() };
            let own_trace = if per_trace { Some(start) } else { None };
            let owners = known.entry(([chip, label, batch], own_trace)).or_insert_with(|| {
                let batch = text(batch).or(assumed_batch.clone());
                Arc::new(Owners {
                    chip: text(chip).unwrap_or_else(assumed),
                    chip_is_assumed: chip.is_none(),
                    label: text(label),
                    batch,
                })
            });
            runs.push(Run {
                source: source.clone(),
                file: file.clone(),
                traces: start - first..stop - first,
                first: 0,
                owners: owners.clone(),
            });
            start = stop;
        }
        first += source.info().traces;
    }
    Ok(())
}
