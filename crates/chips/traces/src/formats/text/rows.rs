//! A trace a row. The table reader does the parsing, a piece of the file at a time.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use laocoon_tables::syntax::{is_condition, key};
use laocoon_tables::{ReadError, ReadOptions, Table, TextColumn};

use super::head::{even_step, names_samples, read_line, stem};
use super::{Cause, Contents, Input, Parsed, Text, open};
use crate::formats::period;
use crate::storage::{Layout, Stored};
use crate::{SampleType, TraceInfo};

const PIECE_BYTES: usize = 24 << 20;
const OWNERS: [&str; 3] = ["chip", "label", "batch"];

/// The traces of the pieces so far.
struct Rows {
    names: Vec<String>,
    samples: Vec<usize>,
    parsed: Parsed,
    traces: usize,
    owners: Vec<(&'static str, Vec<String>)>,
    /// The start and period, where the first row holds times.
    times: Option<(f64, f64)>,
    notes: Vec<String>,
}

impl Rows {
    fn new(table: &Table) -> Result<Self, ReadError> {
        let names = table.columns().to_vec();
        // Beside `s0, s1, …`, a column such as `key0` or `temperature` is no sample.
        let stems = names.iter().map(|name| stem(name)).collect_vec();
        let series =
            stems.iter().counts().into_iter().find(|&(_, count)| 2 * count > names.len()).map(|(stem, _)| stem);
        let is_sample =
            |&column: &usize| series.map_or(!is_condition(&names[column]), |series| stems[column] == *series);
        let (mut samples, others): (Vec<_>, Vec<_>) = (0..names.len()).partition(is_sample);
        // `s2` belongs before `s10`, wherever their columns stand.
        if names_samples(&names) {
            samples.sort_by_cached_key(|&column| {
                key(&names[column]).trim_start_matches(char::is_alphabetic).parse::<u64>().ok()
            });
        }
        if samples.is_empty() {
            return Err(ReadError::new(table.file(), "there is no column of samples"));
        }
        let mut notes = Vec::new();
        if !others.is_empty() {
            notes.push(format!(
                "not read as samples: {}",
                others.iter().map(|&column| format!("`{}`", names[column])).join(", ")
            ));
        }
        let step = |row: usize| even_step(&table.values().row(row).to_vec());
        let has_times = !table.has_header() && names.len() >= 8 && table.row_count() > 1 && step(1).is_none();
        let times = has_times.then(|| step(0).and_then(period)).flatten().map(|step| (table.values()[[0, 0]], step));
        notes.extend(times.map(|_| "the first row rises evenly, and is read as the samples' times".to_owned()));
        let owners =
            OWNERS.into_iter().filter(|name| table.text(name).is_some()).map(|name| (name, Vec::new())).collect();
        Ok(Self { names, samples, parsed: Parsed::new(), traces: 0, owners, times, notes })
    }

    fn push(&mut self, table: &Table) -> Result<(), Cause> {
        if table.columns() != self.names {
            return Err(table.error_at(0, "the columns from here on differ from those above").into());
        }
        let prefix = format!("{}: ", table.file().display());
        self.notes.extend(table.notes().iter().map(|note| note.trim_start_matches(&prefix).to_owned()));
        let first = usize::from(self.traces == 0 && self.times.is_some());
        for (row, values) in table.values().rows().into_iter().enumerate().skip(first) {
            for (sample, &column) in self.samples.iter().enumerate() {
                if values[column].is_nan() {
                    return Err(table.error_at(row, format!("sample {sample} of this trace is missing")).into());
                }
                self.parsed.push(values[column])?;
            }
            for (name, cells) in &mut self.owners {
                cells.push(table.text(name).map_or("", |text| text.get(row)).to_owned());
            }
            self.traces += 1;
        }
        Ok(())
    }

    fn finish(self, input: &Input, layout: Layout) -> Result<Contents, Cause> {
        let (mut traces, mut samples) = (self.traces, self.samples.len());
        let mut texts = self.owners.iter().map(|(name, cells)| TextColumn::new(name, cells)).collect_vec();
        if layout == Layout::Columns {
            (traces, samples, texts) = (samples, traces, Vec::new());
        }
        let mut info = TraceInfo::new("text", traces, samples, SampleType::Float64);
        (info.start_s, info.sample_period_s) = self.times.unzip();
        let stored = Stored { layout, ..self.parsed.finish(info, input)? };
        Ok(Contents {
            sources: vec![Arc::new(stored)],
            texts,
            notes: self.notes.into_iter().unique().collect(),
            channels: Vec::new(),
        })
    }
}

pub(super) fn read(input: &Input) -> Result<Contents, Cause> {
    let (mut text, mut line, mut options) = (open(input.path)?, Vec::new(), input.options.table.clone());
    let (mut rows, mut piece, mut lines) = (None::<Rows>, Vec::new(), 0);
    let (mut header, mut header_lines) = (Vec::new(), 0);
    loop {
        let (start, mut filled) = (piece.len(), false);
        while piece.len() - start < PIECE_BYTES && read_line(&mut text, &mut line)? {
            filled |= line.iter().any(u8::is_ascii_digit);
            piece.extend_from_slice(&line);
            piece.push(b'\n');
            lines += 1;
        }
        if let Some(rows) = rows.take_if(|_| !filled) {
            return rows.finish(input, Layout::Packed);
        }
        let mut table = Table::parse(input.path, &piece, &options)?;
        table.drop_summary_rows();
        if rows.is_none() {
            header_lines = table.line(0) - 1;
            header = piece.split_inclusive(|&byte| byte == b'\n').take(header_lines).flatten().copied().collect();
            options.header = Some(table.has_header());
            rows = Some(Rows::new(&table)?);
        }
        rows.as_mut().expect("set above").push(&table)?;
        // Later pieces get the header again, and blank lines that keep the line numbers true.
        piece.clone_from(&header);
        piece.resize(header.len() + lines - header_lines, b'\n');
    }
}

pub fn read_workbook(input: &Input) -> Result<Contents, Cause> {
    read_table(Table::read_sheet(input.path, &input.options.table)?, input)
}

pub fn read_table(mut table: Table, input: &Input) -> Result<Contents, Cause> {
    table.drop_summary_rows();
    let mut rows = Rows::new(&table)?;
    rows.push(&table)?;
    let down_columns = input.options.table.transpose || rows.samples.len() == 1;
    rows.finish(input, if down_columns { Layout::Columns } else { Layout::Packed })
}

pub(super) fn classify_workbook(path: &Path, options: &ReadOptions) -> Text {
    match Table::read_sheet(path, options) {
        Ok(table) if table.text("file").is_some() && table.columns().len() <= 2 => Text::Manifest,
        table => classify_header(table.as_ref().map(Table::columns).ok()),
    }
}

pub fn classify_header(columns: Option<&[String]>) -> Text {
    if columns.is_some_and(|columns| columns.len() > 9 && names_samples(columns)) {
        Text::TraceRows
    } else {
        Text::Numbers
    }
}
