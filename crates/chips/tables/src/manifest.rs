//! A manifest says which rows of which files belong to which chip, label and batch.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rayon::prelude::*;

use crate::limits::MAX_VALUES;
use crate::roles::purpose_by_name;
use crate::{Problem, ReadError, ReadOptions, Table, reshape, sheet, table_files};

/// One file or folder that a manifest lists.
#[derive(Clone, Debug)]
pub struct Listed<'a> {
    pub path: PathBuf,
    manifest: &'a Table,
    row: usize,
}

impl<'a> Listed<'a> {
    /// What the manifest says of it in a column, if anything.
    pub fn cell(&self, column: &str) -> Option<&'a str> {
        self.manifest.text(column).map(|text| text.get(self.row)).filter(|cell| !cell.is_empty())
    }

    /// An error that points at its line of the manifest.
    pub fn error(&self, cause: impl std::fmt::Display) -> ReadError {
        self.manifest.error_at(self.row, cause)
    }
}

/// What each row names: a path from the manifest's folder, or all that match a pattern such as `day1/*.csv`.
pub fn list(manifest: &Table) -> Result<Vec<Listed<'_>>, ReadError> {
    let mut names = manifest.columns.iter().map(String::as_str).chain(manifest.texts.iter().map(|text| text.name()));
    if let Some(unknown) = names.find(|name| crate::names::key(name) == "row") {
        return Err(ReadError::new(manifest.file(), format!("a manifest's column is named `rows`, not `{unknown}`")));
    }
    let folder = manifest.file().with_file_name("");
    let mut all = Vec::new();
    for row in 0..manifest.row_count() {
        let line = Listed { path: PathBuf::new(), manifest, row };
        let name = line.cell("file").ok_or_else(|| line.error("the `file` cell is empty"))?.replace('\\', "/");
        let path = folder.join(&name);
        let found = if path.exists() { vec![path.clone()] } else { matching(&folder, &name, manifest.file()) };
        if found.is_empty() {
            return Err(line.error(format!("there is no file {}; paths are relative to the manifest", path.display())));
        }
        all.extend(found.into_iter().map(|path| Listed { path, ..line }));
    }
    Ok(all)
}

/// In natural order, and without hidden files, lock files or the manifest itself.
fn matching(folder: &Path, pattern: &str, manifest: &Path) -> Vec<PathBuf> {
    let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(pattern);
    let own = manifest.canonicalize().ok();
    let paths = glob::glob(&pattern.to_string_lossy()).into_iter().flatten().flatten();
    let wanted = paths.filter(|path| !crate::folder::is_hidden(path) && path.canonicalize().ok() != own);
    wanted.sorted_by(|a, b| crate::folder::natural_order(a, b)).collect()
}

pub(crate) fn is_manifest(table: &Table) -> bool {
    let names_a_table = |file: &str| table_files::is_table(file.as_ref());
    // A table of readings may also note each row's source file; it then has many numeric columns.
    let readings = table.columns.iter().filter(|name| purpose_by_name(name).is_none()).count();
    table.text("file").is_some_and(|files| table.columns.is_empty() || readings <= 2 && files.iter().all(names_a_table))
}

pub(crate) fn read(manifest: &Table, options: &ReadOptions) -> Result<Vec<Table>, ReadError> {
    let mut manifest = manifest.clone();
    let describes_chip = |name: &str| options.for_lot && options.purpose(name).is_some();
    manifest.turn_into_text(describes_chip);
    let manifest = &manifest;
    let described = manifest.texts.iter().map(|text| text.name()).filter(|name| describes_chip(name)).collect_vec();
    let mut entries = Vec::new();
    let mut notes = Vec::new();
    for listed in list(manifest)? {
        let files = if listed.path.is_dir() {
            table_files::list_folder(&listed.path, &mut notes)?
        } else {
            vec![listed.path.clone()]
        };
        if files.is_empty() {
            return Err(listed.error(format!("there is no table in {}", listed.path.display())));
        }
        entries.extend(files.into_iter().map(|path| Listed { path, ..listed }));
    }
    let source = |entry: &Listed| (entry.path.clone(), entry.cell("sheet").map(str::to_owned));
    let distinct = entries.iter().map(source).unique().collect_vec();
    let read_file = |(path, sheet): &(PathBuf, Option<String>)| {
        let options = ReadOptions { sheet: sheet.clone().or(options.sheet.clone()), ..options.clone() };
        table_files::of_readings(sheet::read(path, &options)?, &options)
    };
    let tables: Vec<_> = distinct.par_iter().map(read_file).collect();
    let tables: HashMap<_, _> = distinct.into_iter().zip(tables).collect();
    let mut values = 0;
    let select = |entry: &Listed| {
        let table = tables[&source(entry)].as_ref().map_err(Clone::clone)?;
        let mut part = match entry.cell("rows") {
            Some(rows) => table
                .select_rows(&parse_rows(rows, table.row_count(), table.file()).map_err(|cause| entry.error(cause))?),
            None => table.clone(),
        };
        values += part.values.len();
        if values > MAX_VALUES {
            return Err(manifest.problem_at(
                entry.row,
                Problem::Limit(format!("the manifest lists more than the limit of {MAX_VALUES} numbers")),
            ));
        }
        part.notes.extend(notes.drain(..));
        part.take_text(reshape::HEADINGS);
        if part.chip().is_none() {
            part.fill_text("chip", entry.cell("sheet").unwrap_or(&table_files::stem(table.file())));
        }
        for name in crate::names::OWNERS.iter().chain(&described) {
            if let Some(value) = entry.cell(name) {
                part.fill_text(name, value);
            }
        }
        Ok(part)
    };
    entries.iter().map(select).collect()
}

/// `3`, `2-24` or `1 25`, counting a file's readings from 1.
pub fn parse_rows(text: &str, row_count: usize, file: &Path) -> Result<Vec<usize>, String> {
    let mut rows = Vec::new();
    let compact = text.split(['-', '–']).map(str::trim).join("-");
    for range in compact.split([',', ';', ' ']).filter(|range| !range.is_empty()) {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        // pandas writes `3.0` for a column that has gaps.
        let number = |text: &str| text.trim_end_matches(".0").parse::<usize>().ok();
        let bounds = number(first).zip(number(last)).filter(|&(first, last)| 0 < first && first <= last);
        let (first, last) =
            bounds.ok_or_else(|| format!("`{text}` is not a row or a range such as 2-24; rows count from 1"))?;
        if last > row_count {
            return Err(format!("row {last} is asked for, but {} has {row_count} rows of data", file.display()));
        }
        rows.extend(first - 1..last);
        // By now some row has come twice.
        if rows.len() > row_count {
            break;
        }
    }
    if let Some(twice) = rows.iter().duplicates().next() {
        return Err(format!("row {} is listed twice, which would count it twice", twice + 1));
    }
    if rows.is_empty() { Err(format!("`{text}` names no rows")) } else { Ok(rows) }
}

/// The inverse of [`parse_rows`], for rows that rise: a text for each run of them.
pub fn spell_rows(rows: impl IntoIterator<Item = usize>) -> impl Iterator<Item = String> {
    let join = |a: (usize, usize), b: (usize, usize)| if a.1 + 1 == b.0 { Ok((a.0, b.1)) } else { Err((a, b)) };
    let runs = rows.into_iter().map(|row| (row + 1, row + 1)).coalesce(join);
    runs.map(|(first, last)| if first == last { first.to_string() } else { format!("{first}-{last}") })
}
