//! Traces as text: a trace a row, or a column against time as oscilloscopes export it.

mod columns;
mod head;
mod rows;
mod worksheet;

use std::path::Path;

use laocoon_tables::ReadOptions;
use laocoon_tables::parquet::is_parquet;

use super::contents::{Cause, Contents, Input, extension};
use head::Head;
pub(crate) use head::Text;
pub(super) use worksheet::{classify_header, read_table, read_workbook};

fn is_workbook(path: &Path) -> bool {
    extension(path).starts_with("xls")
}

pub(crate) fn classify_text(path: &Path, options: &ReadOptions) -> Text {
    if is_workbook(path) || is_parquet(path) {
        return worksheet::classify_workbook(path, options);
    }
    Head::read(path).map_or(Text::Numbers, |head| head.classify())
}

pub(super) fn read(input: &Input) -> Result<Contents, Cause> {
    if is_workbook(input.path) {
        return read_workbook(input);
    }
    let head = Head::read(input.path)?;
    if input.options.table.transpose || head.runs_down_columns() {
        columns::read(input, &head)
    } else {
        rows::read(input)
    }
}
