//! One file to one [`Table`]: text and workbooks both become rows of cells, then share the rest.

mod layout;
mod rows;
mod source;
mod text;
mod workbook;

use std::path::Path;

pub use text::TableParts;

pub(crate) use crate::delimited::number;
use crate::{Problem, ReadError, ReadOptions, Table, parquet, stdf};

pub(crate) fn has_extension(path: &Path, choices: &[&str]) -> bool {
    path.extension().is_some_and(|extension| choices.iter().any(|choice| extension.eq_ignore_ascii_case(choice)))
}

pub(crate) fn read(path: &Path, options: &ReadOptions) -> Result<Table, ReadError> {
    laocoon_core::inputs::note(path);
    if has_extension(path, &["xlsx", "xlsm"]) {
        workbook::read(path, options)
    } else if parquet::is_parquet(path) {
        parquet::read_table(path, options)
    } else if stdf::is_stdf(path) {
        stdf::read(path, options)
    } else if has_extension(path, &["xls", "xlsb", "ods"]) {
        Err(Problem::Unsupported("this kind of workbook is not supported; save it as XLSX or CSV".into()).in_file(path))
    } else {
        text::read(path, options)
    }
}
