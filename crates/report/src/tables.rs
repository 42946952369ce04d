//! Tables of readings: a summary for `inspect`, and the table itself as CSV.

use std::io::{self, Write};

use itertools::Itertools;
use laocoon_core::first_few;
pub use laocoon_tables::TableSummary;
use laocoon_tables::{Progress, Table};

use crate::data_table::CsvWriter;
use crate::{Cell, DataTable, Document, Report, significant};

/// Rows, columns and names shown before the rest is cut.
const PREVIEW: usize = 8;

fn first_rows(summary: &TableSummary, rows: usize, columns: usize) -> DataTable {
    let texts = summary.table.texts();
    let header = texts.iter().map(|text| text.name()).chain(summary.columns.iter().take(columns).map(String::as_str));
    let values = summary.table.values();
    let row = |row: usize| {
        let numbers = values
            .row(row)
            .into_iter()
            .take(columns)
            .map(|&value| Cell::shown_as(value, value.to_string()))
            .collect_vec();
        texts.iter().map(move |text| text.get(row).into()).chain(numbers)
    };
    DataTable::new(header).with_rows((0..rows.min(summary.rows)).map(row))
}

/// `names` are the first of `count`.
fn preview(count: usize, names: &[String]) -> String {
    format!(
        "{count}: {}",
        first_few((0..count).map(|place| names.get(place).map_or("", String::as_str)), PREVIEW.min(names.len()))
    )
}

impl Report for TableSummary {
    fn document(&self) -> Document {
        let readings = self.readings_per_chip.iter().dedup().join(" to ");
        let [minimum, median, maximum] = [self.minimum, self.median, self.maximum].map(|value| significant(value, 6));
        let mut facts = vec![
            ("Rows".to_owned(), self.rows.to_string()),
            ("Chips".to_owned(), format!("{}; readings of each: {readings}", self.chips)),
            ("Header".to_owned(), if self.header { "yes" } else { "none" }.to_owned()),
            ("Numeric columns".to_owned(), preview(self.columns.len(), &self.columns)),
            ("Values".to_owned(), format!("{minimum} to {maximum}, median {median}; {} missing", self.missing_values)),
        ];
        facts.extend(
            self.text_columns
                .iter()
                .map(|text| (format!("Column `{}`", text.name), preview(text.distinct, &text.first_values))),
        );
        Document::new(format!("Table read from {}", self.table.source().display()))
            .facts(facts)
            .table(first_rows(self, PREVIEW, PREVIEW))
            .warnings(&self.notes)
    }

    /// The whole table, as it was understood.
    fn csv(&self) -> DataTable {
        first_rows(self, usize::MAX, usize::MAX)
    }
}

/// Writes a table of any size as CSV, its text columns first.
pub fn write_table(table: &Table, output: impl Write, progress: Progress) -> io::Result<()> {
    let header = table.texts().iter().map(|text| text.name()).chain(table.columns().iter().map(String::as_str));
    let mut csv = CsvWriter::new(output, header)?;
    for (row, values) in table.values().rows().into_iter().enumerate() {
        table.texts().iter().try_for_each(|text| csv.text(text.get(row)))?;
        values.iter().try_for_each(|&value| csv.number(value))?;
        csv.end_row()?;
        progress(row + 1, table.row_count());
    }
    csv.finish()
}
