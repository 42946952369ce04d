//! From the paths that a user gave to tables whose rows know their chip.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use ndarray::Axis;
use rayon::prelude::*;

use crate::stats::Moments;
use crate::table_files::{list_folder, of_readings, stem};
use crate::{
    ChipPer, Frame, NoteKind, Progress, ReadError, ReadOptions, Table, TableInput, TextColumn, floorplan, manifest,
    reshape, sheet,
};

/// Separate dies differ by more than this share of their frequency; readings of one die by less.
const REPEAT_SPREAD: f64 = 0.002;

/// One table for each file or manifest row, at least one in all.
pub(crate) fn read(
    paths: &[impl TableInput],
    options: &ReadOptions,
    progress: Progress,
) -> Result<Vec<Table>, ReadError> {
    let mut files = Vec::new();
    let mut notes = Vec::new();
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
            return Ok((Vec::new(), Some(NoteKind::ListingLeftOut.about(path))));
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
    let first = parts.first_mut().ok_or_else(|| {
        let cause = "there is no CSV, TSV, XLSX, Parquet or STDF file of readings here; a design is for `scan`";
        ReadError::new(first_path, cause)
    })?;
    first.notes.extend(notes);
    Ok(parts)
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
            table.note(NoteKind::RowsAreRepeats);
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
