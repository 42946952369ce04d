//! Files of readings, whether a user or a manifest names them.

use std::path::{Path, PathBuf};

use crate::{Note, ReadError, ReadOptions, Table, folder, lot, parquet, reshape, sheet, stdf};

/// By its name. Files that are often notes do not count.
fn is_usual_table(path: &Path) -> bool {
    sheet::has_extension(path, &["csv", "tsv", "xlsx", "xlsm"]) || parquet::is_parquet(path) || stdf::is_stdf(path)
}

pub(crate) fn is_table(path: &Path) -> bool {
    is_usual_table(path) || sheet::has_extension(path, &["txt", "dat"])
}

/// The folder's tables.
pub(crate) fn list_folder(path: &Path, notes: &mut Vec<Note>) -> Result<Vec<PathBuf>, ReadError> {
    let paths = folder::contents(path)?;
    let is_wanted = if paths.iter().any(|path| is_usual_table(path)) { is_usual_table } else { is_table };
    let (tables, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| path.is_file() && is_wanted(path));
    notes.extend(folder::note_left_out(path, &others));
    Ok(tables)
}

/// A file's table with a reading in each row.
pub(crate) fn of_readings(mut table: Table, options: &ReadOptions) -> Result<Table, ReadError> {
    table.drop_summary_rows();
    let mut table = reshape::readings_in_rows(table, options)?;
    if !table.columns.is_empty() && table.row_count() > 0 {
        if options.for_lot {
            lot::identify_chips(&mut table, options);
        }
        return Ok(table);
    }
    let example = match table.texts.last() {
        Some(text) if table.row_count() > 0 => format!("; `{}` is not a number", text.get(0).escape_debug()),
        _ => String::new(),
    };
    Err(ReadError::new(table.file(), format!("there is no column of numbers{example}")))
}

pub(crate) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
