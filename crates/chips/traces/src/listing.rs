//! From the paths that a user gave to a list of files, and what their places say of them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use laocoon_tables::parquet::is_parquet;
use laocoon_tables::syntax::OWNERS;
use laocoon_tables::{Notes, ReadError, ReadOptions, Table, folder, manifest};

use crate::formats::{
    Held, Text, TraceInput, classify_text, extension, has_binary_name, is_binary, is_store, side_files,
};

/// In order of preference: beside traces in one of these, files in a later one are notes.
const TEXT_EXTENSIONS: [&[&str]; 2] = [&["csv", "tsv", "xlsx", "parquet", "pq"], &["txt", "dat"]];
const MAX_DEPTH: usize = 4;
/// A larger file is not read whole just to see whether it is a manifest.
const MAX_PARQUET_MANIFEST_BYTES: u64 = 1 << 20;

/// A file, or some of its traces.
#[derive(Clone, Default)]
pub(crate) struct Entry {
    pub file: PathBuf,
    /// What is read instead, for an input in memory.
    pub held: Option<Held>,
    /// A manifest's `rows`, and an error that points at that line.
    pub rows: Option<(String, ReadError)>,
    /// A manifest's `chip`, `label` and `batch`.
    pub owners: [Option<String>; 3],
    /// The folder that stands for the chip, and the one for the batch, if the file holds a single trace.
    pub folders: (PathBuf, Option<String>),
}

impl Entry {
    fn alone(path: &Path) -> Self {
        Self { file: path.to_owned(), folders: (path.with_file_name(""), None), ..Self::default() }
    }
}

pub(crate) fn list(
    paths: &[impl TraceInput],
    options: &ReadOptions,
    notes: &mut Notes,
) -> Result<Vec<Entry>, ReadError> {
    let mut entries = Vec::new();
    for input in paths {
        let path = input.name();
        if let Some(held) = Held::of(input) {
            entries.push(Entry { held: Some(held), ..Entry::alone(path) });
        } else if is_manifest(path, options) {
            list_manifest(path, options, notes, &mut entries)?;
        } else {
            entries.extend(list_path(path, options, notes)?);
        }
    }
    Ok(entries)
}

fn is_manifest(path: &Path, options: &ReadOptions) -> bool {
    let is_large = path.metadata().is_ok_and(|file| file.len() > MAX_PARQUET_MANIFEST_BYTES);
    !(is_large && is_parquet(path))
        && path.is_file()
        && !is_binary(path)
        && classify_text(path, options) == Text::Manifest
}

fn list_path(path: &Path, options: &ReadOptions, notes: &mut Notes) -> Result<Vec<Entry>, ReadError> {
    if !path.is_dir() || is_store(path) {
        return Ok(vec![Entry::alone(path)]);
    }
    let mut files = Vec::new();
    let mut others = Vec::new();
    walk(path, 0, options, &mut files, &mut others)?;
    notes.extend(folder::note_left_out(path, &others));
    if files.is_empty() {
        return Err(ReadError::new(path, "there is no file of traces here"));
    }
    let entry = |file: PathBuf| {
        let mut below = file.parent().and_then(|folder| folder.strip_prefix(path).ok()).into_iter().flatten();
        let chip = path.join(below.next().unwrap_or_default());
        let batch = Some(below.map(|name| name.to_string_lossy()).join("/")).filter(|batch| !batch.is_empty());
        Entry { file, folders: (chip, batch), ..Entry::default() }
    };
    Ok(files.into_iter().map(entry).collect())
}

pub(crate) fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// A folder's trace files in natural order. Only a folder that has none is searched deeper.
fn walk(
    folder: &Path,
    depth: usize,
    options: &ReadOptions,
    files: &mut Vec<PathBuf>,
    others: &mut Vec<PathBuf>,
) -> Result<(), ReadError> {
    let paths = folder::contents(folder)?;
    let has_folders = paths.iter().any(|path| path.is_dir());
    let sides: HashSet<PathBuf> =
        paths.iter().filter(|path| extension(path) == "npy").flat_map(|path| side_files(path)).collect();
    let rank = |path: &PathBuf| match extension(path).as_str() {
        _ if is_store(path) => Some(1),
        _ if path.is_dir() && depth >= MAX_DEPTH => None,
        _ if path.is_dir() => Some(3),
        _ if sides.contains(path) => None,
        "cwp" => Some(0),
        _ if has_binary_name(path) => Some(1),
        // In a folder of many files, only one named like a manifest is opened to see if it is one.
        _ if name(path).to_lowercase().starts_with("readme")
            || (paths.len() < 64 || name(path).to_lowercase().contains("manifest")) && is_manifest(path, options) =>
        {
            None
        }
        extension => TEXT_EXTENSIONS
            .iter()
            .position(|known| known.contains(&extension))
            .map(|place| 2 + place * (1 + usize::from(has_folders))),
    };
    let ranks = paths.iter().map(rank).collect_vec();
    let best = ranks.iter().flatten().min().copied();
    for (path, rank) in paths.into_iter().zip(ranks) {
        if rank.is_none() || rank != best {
            others.push(path);
        } else if path.is_dir() && !is_store(&path) {
            walk(&path, depth + 1, options, files, others)?;
        } else {
            files.push(path);
        }
    }
    Ok(())
}

fn list_manifest(
    path: &Path,
    options: &ReadOptions,
    notes: &mut Notes,
    entries: &mut Vec<Entry>,
) -> Result<(), ReadError> {
    let manifest = Table::read_sheet(path, &ReadOptions::default())?;
    for listed in manifest::list(&manifest)? {
        let cell = |name| listed.cell(name).map(str::to_owned);
        let rows = cell("rows").map(|rows| (rows, listed.error("")));
        let owners = OWNERS.map(cell);
        let files = list_path(&listed.path, options, notes)?.into_iter();
        entries.extend(files.map(|entry| Entry { rows: rows.clone(), owners: owners.clone(), ..entry }));
    }
    Ok(())
}
