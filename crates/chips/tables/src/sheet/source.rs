//! Places errors in the file's own terms: lines and columns, or cell addresses.

use std::path::Path;

use crate::{Problem, ReadError};

#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub path: &'a Path,
    /// The field separator; `None` in a workbook.
    pub separator: Option<u8>,
}

impl Source<'_> {
    pub fn error(self, line: u32, column: usize, cause: Problem) -> ReadError {
        match self.separator {
            Some(_) => cause.in_field(self.path, line, column),
            None => cause.at(self.path, format!("{}{line}", column_letters(column))),
        }
    }
}

/// Column 0 is `A`, column 26 is `AA`.
fn column_letters(column: usize) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    if column < 26 { last.to_string() } else { format!("{}{last}", column_letters(column / 26 - 1)) }
}
