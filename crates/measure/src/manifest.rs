//! A manifest says which rows of which files belong to which chip, label and batch.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rayon::prelude::*;

use crate::{ReadError, ReadOptions, Table, reshape, sheet, sources};

pub(crate) fn is_manifest(table: &Table) -> bool {
    let names_a_table = |file: &str| sheet::has_extension(file.as_ref(), &sources::EXTENSIONS);
    // A table of readings may also note each row's source file; it then has many numeric columns.
    table
        .text("file")
        .is_some_and(|files| table.columns.is_empty() || table.columns.len() <= 2 && files.iter().all(names_a_table))
}

pub(crate) fn read(manifest: &Table, options: &ReadOptions) -> Result<Vec<Table>, ReadError> {
    let cell = |name: &str, row: usize| manifest.text(name).map(|text| text.get(row)).filter(|cell| !cell.is_empty());
    if let Some(unknown) = manifest.columns.iter().find(|name| crate::names::key(name) == "row") {
        return Err(ReadError::new(manifest.file(), format!("a manifest's column is named `rows`, not `{unknown}`")));
    }
    let folder = manifest.file().parent().expect("a file has a folder");
    let locate = |row: usize| {
        let file = cell("file", row).ok_or_else(|| manifest.error_at(row, "the `file` cell is empty"))?;
        let path = folder.join(file.replace('\\', "/"));
        if !path.is_file() {
            return Err(manifest
                .error_at(row, format!("there is no file {}; paths are relative to the manifest", path.display())));
        }
        Ok((path, cell("sheet", row)))
    };
    let entries: Vec<(PathBuf, Option<&str>)> = (0..manifest.row_count()).map(locate).try_collect()?;
    let distinct = entries.iter().unique().collect_vec();
    let read_file = |(path, sheet): &(PathBuf, Option<&str>)| {
        let options = ReadOptions { sheet: sheet.map(str::to_owned).or(options.sheet.clone()), ..options.clone() };
        sources::of_readings(sheet::read(path, &options)?, &options)
    };
    let tables: Vec<_> = distinct.par_iter().map(|entry| read_file(entry)).collect();
    let tables: HashMap<_, _> = distinct.into_iter().zip(tables).collect();
    let select = |(row, entry)| {
        let table = tables[entry].as_ref().map_err(Clone::clone)?;
        let mut part = match cell("rows", row) {
            Some(rows) => table.select_rows(
                &parse_rows(rows, table.row_count(), table.file()).map_err(|cause| manifest.error_at(row, cause))?,
            ),
            None => table.clone(),
        };
        part.take_text(reshape::HEADINGS);
        if part.chip().is_none() {
            part.fill_text("chip", cell("sheet", row).unwrap_or(&sources::stem(table.file())));
        }
        for name in ["chip", "label", "batch"] {
            cell(name, row).inspect(|value| part.fill_text(name, value));
        }
        Ok(part)
    };
    entries.iter().enumerate().map(select).collect()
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
    }
    if rows.is_empty() { Err(format!("`{text}` names no rows")) } else { Ok(rows) }
}
