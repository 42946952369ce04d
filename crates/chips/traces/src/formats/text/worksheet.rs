//! Tables that another reader has parsed: worksheets, Parquet files, and tables in memory.

use std::path::Path;

use laocoon_tables::{Problem, ReadError, ReadOptions, Table};

use super::head::{Head, Text, names_samples};
use super::{columns, rows};
use crate::formats::contents::{Cause, Contents, Input};

/// The table's head, if its columns are channels against time.
fn against_time(table: &Table) -> Option<Head> {
    let head = Head::of_table(table)?;
    if head.runs_down_columns() && head.has_times() { Some(head) } else { None }
}

pub fn read_workbook(input: &Input) -> Result<Contents, Cause> {
    read_table(Table::read_sheet(input.path, &input.options.table)?, input)
}

pub fn read_table(mut table: Table, input: &Input) -> Result<Contents, Cause> {
    table.drop_summary_rows();
    match against_time(&table) {
        Some(head) => columns::read_table(input, &head, &table),
        None => rows::read_table(&table, input),
    }
}

pub(super) fn classify_workbook(path: &Path, options: &ReadOptions) -> Text {
    match Table::read_sheet(path, options) {
        Ok(table) => classify_table(&table),
        Err(ReadError { cause: Problem::ListColumn { .. }, .. }) => Text::Export,
        Err(_) => Text::Numbers,
    }
}

fn classify_table(table: &Table) -> Text {
    if table.text("file").is_some() && table.columns().len() <= 2 {
        return Text::Manifest;
    }
    against_time(table).map_or_else(|| classify_header(Some(table.columns())), |head| head.classify())
}

pub fn classify_header(columns: Option<&[String]>) -> Text {
    if columns.is_some_and(|columns| columns.len() > 9 && names_samples(columns)) {
        Text::TraceRows
    } else {
        Text::Numbers
    }
}
