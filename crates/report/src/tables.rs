//! Tables of readings: a summary for `inspect`, and the table itself as CSV.

use std::io::{self, Write};

use itertools::Itertools;
use laocoon_core::first_few;
use laocoon_tables::{Progress, Table};
use serde::Serialize;

use crate::data_table::CsvWriter;
use crate::spread::Spread;
use crate::{Cell, DataTable, Document, Report, significant};

/// Rows, columns and names shown before the rest is cut.
const PREVIEW: usize = 8;

/// What was understood of a table.
#[derive(Serialize)]
pub struct TableSummary {
    kind: &'static str,
    rows: usize,
    chips: usize,
    /// The fewest and the most.
    readings_per_chip: [usize; 2],
    header: bool,
    columns: Vec<String>,
    text_columns: Vec<TextSummary>,
    missing_values: usize,
    minimum: f64,
    median: f64,
    maximum: f64,
    first_values: Vec<Vec<f64>>,
    notes: Vec<String>,
    #[serde(skip)]
    table: Table,
}

#[derive(Serialize)]
struct TextSummary {
    name: String,
    distinct: usize,
    first_values: Vec<String>,
}

impl TableSummary {
    pub fn new(table: &Table) -> Self {
        let values = table.values();
        let readings = table.chip().map_or(vec![1], |chips| chips.codes().iter().counts().into_values().collect());
        let Spread { missing, minimum, median, maximum } =
            Spread::of(values.as_standard_layout().as_slice().expect("standard layout"));
        let summarise = |text: &laocoon_tables::TextColumn| TextSummary {
            name: text.name().to_owned(),
            distinct: text.levels().len(),
            first_values: text.levels().take(PREVIEW).map(str::to_owned).collect(),
        };
        Self {
            kind: "table",
            rows: table.row_count(),
            chips: table.chip().map_or(table.row_count(), |chips| chips.levels().len()),
            readings_per_chip: readings.into_iter().minmax().into_option().unwrap_or_default().into(),
            header: table.has_header(),
            columns: table.columns().to_vec(),
            text_columns: table.texts().iter().map(summarise).collect(),
            missing_values: missing,
            minimum,
            median,
            maximum,
            first_values: values.rows().into_iter().take(PREVIEW).map(|row| row.to_vec()).collect(),
            notes: table.notes().to_vec(),
            table: table.clone(),
        }
    }

    /// With every row among its `first_values`.
    pub fn whole(table: &Table) -> Self {
        let texts = table.texts().iter().map(|text| TextSummary {
            name: text.name().to_owned(),
            distinct: text.levels().len(),
            first_values: text.iter().map(str::to_owned).collect(),
        });
        Self {
            first_values: table.values().rows().into_iter().map(|row| row.to_vec()).collect(),
            text_columns: texts.collect(),
            ..Self::new(table)
        }
    }

    fn first(&self, rows: usize, columns: usize) -> DataTable {
        let texts = self.table.texts();
        let header = texts.iter().map(|text| text.name()).chain(self.columns.iter().take(columns).map(String::as_str));
        let values = self.table.values();
        let row = |row: usize| {
            let numbers = values
                .row(row)
                .into_iter()
                .take(columns)
                .map(|&value| Cell::shown_as(value, value.to_string()))
                .collect_vec();
            texts.iter().map(move |text| text.get(row).into()).chain(numbers)
        };
        DataTable::new(header).with_rows((0..rows.min(self.rows)).map(row))
    }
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
            .table(self.first(PREVIEW, PREVIEW))
            .warnings(&self.notes)
    }

    /// The whole table, as it was understood.
    fn csv(&self) -> DataTable {
        self.first(usize::MAX, usize::MAX)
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
