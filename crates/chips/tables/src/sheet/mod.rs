//! One file to one [`Table`]: text and workbooks both become rows of cells, then share the rest.

pub(crate) mod delimited;
mod layout;
pub(crate) mod number;
mod piece;
mod rows;
mod workbook;

use std::path::Path;

use csv::ByteRecord;

use crate::{ReadError, ReadOptions, Table};

/// Rows that the layout is worked out from.
const SAMPLE_ROWS: usize = 100;

/// A row that is not blank, and its line.
struct Record {
    line: u32,
    cells: ByteRecord,
}

impl Record {
    fn cell(&self, column: usize) -> &str {
        cell_text(self.cells.get(column).unwrap_or_default())
    }
}

fn cell_text(cell: &[u8]) -> &str {
    std::str::from_utf8(cell).expect("cells are cut from text at ASCII marks").trim()
}

/// Words errors in the file's own terms: lines, or cell addresses.
#[derive(Clone, Copy)]
struct Source<'a> {
    path: &'a Path,
    /// The field separator; `None` in a workbook.
    separator: Option<u8>,
}

impl Source<'_> {
    fn error(self, line: u32, column: usize, cause: impl std::fmt::Display) -> ReadError {
        match self.separator {
            Some(_) => ReadError::at(self.path, line, format!("column {}: {cause}", column + 1)),
            None => ReadError::at(self.path, format!("{}{line}", workbook::column_letters(column)), cause),
        }
    }
}

pub(crate) fn has_extension(path: &Path, choices: &[&str]) -> bool {
    path.extension().is_some_and(|extension| choices.iter().any(|choice| extension.eq_ignore_ascii_case(choice)))
}

pub(crate) fn read(path: &Path, options: &ReadOptions) -> Result<Table, ReadError> {
    laocoon_core::inputs::note(path);
    if has_extension(path, &["xlsx", "xlsm"]) {
        workbook::read(path, options)
    } else if has_extension(path, &["xls", "xlsb", "ods"]) {
        Err(ReadError::new(path, "this kind of workbook is not supported; save it as XLSX or CSV"))
    } else {
        delimited::read(path, options)
    }
}
