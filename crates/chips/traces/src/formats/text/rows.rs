//! A trace a row. The table reader does the parsing, a part of the file at a time.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use laocoon_tables::syntax::{OWNERS, is_condition, key};
use laocoon_tables::{NoteKind, Problem, ReadError, ReadOptions, Table, TableParts, TextColumn};

use super::head::{Text, even_step, names_samples, stem};
use crate::formats::contents::{Cause, Contents, Input, period};
use crate::formats::parsed::Parsed;
use crate::storage::{Layout, Stored};
use crate::{SampleType, TraceInfo};

/// The traces of the parts so far.
struct Rows {
    samples: Vec<usize>,
    parsed: Parsed,
    traces: usize,
    owners: Vec<(&'static str, Vec<String>)>,
    /// The start and period, where the first row holds times.
    times: Option<(f64, f64)>,
    notes: Vec<NoteKind>,
}

impl Rows {
    fn new(table: &Table) -> Result<Self, ReadError> {
        let names = table.columns();
        // Beside `s0, s1, …`, a column such as `key0` or `temperature` is no sample.
        let stems = names.iter().map(|name| stem(name)).collect_vec();
        let series =
            stems.iter().counts().into_iter().find(|&(_, count)| 2 * count > names.len()).map(|(stem, _)| stem);
        let is_sample =
            |&column: &usize| series.map_or(!is_condition(&names[column]), |series| stems[column] == *series);
        let (mut samples, others): (Vec<_>, Vec<_>) = (0..names.len()).partition(is_sample);
        // `s2` belongs before `s10`, wherever their columns stand.
        if names_samples(names) {
            samples.sort_by_cached_key(|&column| {
                key(&names[column]).trim_start_matches(char::is_alphabetic).parse::<u64>().ok()
            });
        }
        if samples.is_empty() {
            return Err(ReadError::new(table.file(), "there is no column of samples"));
        }
        let mut notes = Vec::new();
        if !others.is_empty() {
            let columns = others.iter().map(|&column| names[column].clone()).collect();
            notes.push(NoteKind::ColumnsNotSamples { columns });
        }
        let step = |row: usize| even_step(&table.values().row(row).to_vec());
        let has_times = !table.has_header() && names.len() >= 8 && table.row_count() > 1 && step(1).is_none();
        let mut times = None;
        if has_times && let Some(period_s) = step(0).and_then(period) {
            times = Some((table.values()[[0, 0]], period_s));
            notes.push(NoteKind::FirstRowIsTime);
        }
        let owners =
            OWNERS.into_iter().filter(|name| table.text(name).is_some()).map(|name| (name, Vec::new())).collect();
        Ok(Self { samples, parsed: Parsed::new(), traces: 0, owners, times, notes })
    }

    fn push(&mut self, table: &Table) -> Result<(), Cause> {
        self.notes.extend(table.notes().details().iter().map(|note| note.kind.clone()));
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
        let mut traces = self.traces;
        let mut samples = self.samples.len();
        let mut texts = self.owners.iter().map(|(name, cells)| TextColumn::new(name, cells)).collect_vec();
        if layout == Layout::Columns {
            std::mem::swap(&mut traces, &mut samples);
            texts.clear();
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
    let mut rows: Option<Rows> = None;
    for table in TableParts::open(input.path, &input.options.table)? {
        let mut table = table?;
        table.drop_summary_rows();
        let rows = match &mut rows {
            Some(rows) => rows,
            none => none.insert(Rows::new(&table)?),
        };
        rows.push(&table)?;
    }
    rows.ok_or(Problem::Empty)?.finish(input, Layout::Packed)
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
