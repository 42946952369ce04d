//! From the paths that a user gave to tables whose rows know their chip.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use ndarray::Axis;
use rayon::prelude::*;

use crate::stats::Moments;
use crate::{
    ChipPer, Frame, Progress, ReadError, ReadOptions, Table, TableInput, TextColumn, floorplan, manifest, reshape,
    sheet,
};

/// The last two are read from a folder only when it has none of the others: they are often notes.
pub(crate) const EXTENSIONS: [&str; 6] = ["csv", "tsv", "xlsx", "xlsm", "txt", "dat"];

/// Separate dies differ by more than this share of their frequency; readings of one die by less.
const REPEAT_SPREAD: f64 = 0.002;

/// One table for each file or manifest row, at least one in all.
pub(crate) fn read(
    paths: &[impl TableInput],
    options: &ReadOptions,
    progress: Progress,
) -> Result<Vec<Table>, ReadError> {
    let (mut files, mut notes) = (Vec::new(), Vec::new());
    for input in paths {
        let path = input.name();
        if input.frame().is_none() && path.is_dir() {
            files.extend(list_folder(path, &mut notes)?.into_iter().map(|file| (file, true, None)));
        } else {
            files.push((path.to_owned(), false, input.frame()));
        }
    }
    let stems = files.iter().map(|(file, ..)| stem(file)).counts();
    let done = AtomicUsize::new(0);
    let read_file = |(path, in_folder, frame): &(PathBuf, bool, Option<&Frame>)| {
        let table = match frame {
            Some(frame) => frame.table(path, options)?,
            None => sheet::read(path, options)?,
        };
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, files.len());
        let is_manifest = manifest::is_manifest(&table);
        if *in_folder && (is_manifest || floorplan::is_positions(&table)) {
            return Ok((
                Vec::new(),
                Some(format!("{}: left out, as it lists files or ring positions", path.display())),
            ));
        }
        if is_manifest {
            return Ok((manifest::read(&table, options)?, None));
        }
        // `day1/a.csv` and `day2/a.csv` may be different chips.
        let id = if stems[&stem(path)] > 1 { path.display().to_string() } else { stem(path) };
        let alone = files.len() == 1 && !in_folder;
        Ok((vec![name_chips(of_readings(table, options)?, &id, alone, options.chip_per)], None))
    };
    let mut parts = Vec::new();
    // Collected first, so that the error reported is the first file's at any thread count.
    for result in files.par_iter().map(read_file).collect::<Vec<Result<_, ReadError>>>() {
        let (tables, note) = result?;
        parts.extend(tables);
        notes.extend(note);
    }
    let first_path = paths.first().map_or(Path::new("."), TableInput::name);
    let first = parts
        .first_mut()
        .ok_or_else(|| ReadError::new(first_path, "there is no CSV, TSV or XLSX file of readings here"))?;
    first.notes.extend(notes);
    Ok(parts)
}

/// A file's table with a reading in each row.
pub(crate) fn of_readings(mut table: Table, options: &ReadOptions) -> Result<Table, ReadError> {
    table.drop_summary_rows();
    let table = reshape::readings_in_rows(table, options.transpose)?;
    if table.columns.is_empty() || table.row_count() == 0 {
        let example = table
            .texts
            .last()
            .filter(|_| table.row_count() > 0)
            .map(|text| format!("; `{}` is not a number", text.get(0).escape_debug()));
        return Err(ReadError::new(
            table.file(),
            format!("there is no column of numbers{}", example.unwrap_or_default()),
        ));
    }
    Ok(table)
}

fn name_chips(mut table: Table, id: &str, alone: bool, chip_per: Option<ChipPer>) -> Table {
    let headings = table.take_text(reshape::HEADINGS);
    if table.chip().is_some() {
        return table;
    }
    let rows = table.row_count();
    match chip_per {
        Some(ChipPer::File) => table.fill_text("chip", id),
        None if !alone || rows == 1 => table.fill_text("chip", id),
        None if table.label().is_none() && rows_are_repeats(&table) => {
            table.note(
                "its rows agree too closely to be different chips, and are read as one; --chip-per row says otherwise",
            );
            table.fill_text("chip", id);
        }
        _ => match headings {
            Some(headings) => table.texts.push(TextColumn::new("chip", headings.iter())),
            None if !alone => table.texts.push(TextColumn::new("chip", (1..=rows).map(|row| format!("{id}:{row}")))),
            None => {}
        },
    }
    table
}

/// Whether most columns hardly change from row to row.
fn rows_are_repeats(table: &Table) -> bool {
    let steady = |column: &ndarray::ArrayView1<f64>| {
        let moments: Moments = column.iter().copied().filter(|value| !value.is_nan()).collect();
        moments.variance().sqrt() < REPEAT_SPREAD * moments.mean()
    };
    2 * table.values.axis_iter(Axis(1)).filter(steady).count() > table.columns.len()
}

pub(crate) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The folder's tables.
pub(crate) fn list_folder(folder: &Path, notes: &mut Vec<String>) -> Result<Vec<PathBuf>, ReadError> {
    let (paths, usual) = (crate::folder::contents(folder)?, &EXTENSIONS[..4]);
    let extensions = if paths.iter().any(|path| sheet::has_extension(path, usual)) { usual } else { &EXTENSIONS };
    let (tables, others): (Vec<_>, Vec<_>) =
        paths.into_iter().partition(|path| path.is_file() && sheet::has_extension(path, extensions));
    notes.extend(crate::folder::left_out(folder, &others));
    Ok(tables)
}
