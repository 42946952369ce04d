//! Traces that a program holds in memory.

use super::{Cause, Contents, Input, text};

/// An array is read where it lies. A table with a header is read as a worksheet is.
pub(super) fn read(input: &Input) -> Result<Contents, Cause> {
    let Some(source) = input.options.arrays.get(input.path) else { return text::read_workbook(input) };
    if input.options.table.transpose {
        return Err("an array in memory must have a trace in each row; pass its transpose".into());
    }
    let texts = input.options.table.frames[input.path].texts.clone();
    Ok(Contents { sources: vec![source.clone()], texts, ..Contents::default() })
}
