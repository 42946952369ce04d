//! Files of readings, whether a user or a manifest names them.

use std::path::{Path, PathBuf};

use crate::{Note, ReadError, ReadOptions, Table, folder, reshape, sheet};

/// The last two are read from a folder only when it has none of the others: they are often notes.
pub(crate) const EXTENSIONS: [&str; 6] = ["csv", "tsv", "xlsx", "xlsm", "txt", "dat"];

/// The folder's tables.
pub(crate) fn list_folder(path: &Path, notes: &mut Vec<Note>) -> Result<Vec<PathBuf>, ReadError> {
    let paths = folder::contents(path)?;
    let usual = &EXTENSIONS[..4];
    let extensions = if paths.iter().any(|path| sheet::has_extension(path, usual)) { usual } else { &EXTENSIONS };
    let (tables, others): (Vec<_>, Vec<_>) =
        paths.into_iter().partition(|path| path.is_file() && sheet::has_extension(path, extensions));
    notes.extend(folder::note_left_out(path, &others));
    Ok(tables)
}

/// A file's table with a reading in each row.
pub(crate) fn of_readings(mut table: Table, options: &ReadOptions) -> Result<Table, ReadError> {
    table.drop_summary_rows();
    let table = reshape::readings_in_rows(table, options.transpose)?;
    if !table.columns.is_empty() && table.row_count() > 0 {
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
