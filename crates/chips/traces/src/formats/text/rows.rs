//! A trace a row. The table reader does the parsing, a part of the file at a time.

use std::sync::Arc;

use itertools::Itertools;
use laocoon_tables::syntax::{OWNERS, is_condition, key};
use laocoon_tables::{NoteKind, Problem, ReadError, Table, TableParts, TextColumn};

use super::head::{even_step, names_samples, over_range};
use crate::formats::contents::{Cause, Contents, Input, period};
use crate::formats::names::stem;
use crate::formats::parsed::Parsed;
use crate::formats::stimuli::{ByteRows, STIMULUS_NAMES, with_stimuli};
use crate::storage::{Layout, Stored};
use crate::{InMemory, SampleType, TraceInfo};

/// A plaintext or a key in each row: a column of hexadecimal text, or a column of numbers for each byte.
enum Stimulus {
    Hex(TextColumn),
    Bytes { columns: Vec<usize>, values: Vec<f64> },
}

impl Stimulus {
    fn find(table: &Table, others: &[usize], name: &str) -> Option<Self> {
        if let Some(text) = table.texts().iter().find(|text| key(text.name()) == name) {
            return Some(Self::Hex(TextColumn::empty(text.name())));
        }
        let names = table.columns();
        let columns = others.iter().copied().filter(|&column| stem(&names[column]) == name);
        let columns = columns.sorted_by_key(|&column| number_in(&names[column])).collect_vec();
        if columns.is_empty() { None } else { Some(Self::Bytes { columns, values: Vec::new() }) }
    }

    fn push(&mut self, table: &Table, row: usize) {
        match self {
            Self::Hex(cells) => cells.push(table.text(cells.name()).map_or("", |text| text.get(row))),
            Self::Bytes { columns, values } => {
                values.extend(columns.iter().map(|&column| table.values()[[row, column]]))
            }
        }
    }

    fn finish(self, traces: usize) -> Option<ByteRows> {
        match self {
            Self::Hex(cells) => ByteRows::from_hex(cells.iter(), traces),
            Self::Bytes { columns, values } => {
                ByteRows::new(Arc::new(InMemory::new(values, columns.len())), traces, false)
            }
        }
    }
}

/// 12 for `s12`.
fn number_in(name: &str) -> Option<u64> {
    key(name).trim_start_matches(char::is_alphabetic).parse().ok()
}

/// The traces of the parts so far.
struct Rows {
    samples: Vec<usize>,
    parsed: Parsed,
    traces: usize,
    owners: Vec<(&'static str, Vec<String>)>,
    stimuli: [Option<Stimulus>; 2],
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
            samples.sort_by_cached_key(|&column| number_in(&names[column]));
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
        let stimuli = STIMULUS_NAMES.map(|names| names.iter().find_map(|name| Stimulus::find(table, &others, name)));
        Ok(Self { samples, parsed: Parsed::new(), traces: 0, owners, stimuli, times, notes })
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
            self.stimuli.iter_mut().flatten().for_each(|stimulus| stimulus.push(table, row));
            self.traces += 1;
        }
        Ok(())
    }

    fn finish(mut self, input: &Input, layout: Layout) -> Result<Contents, Cause> {
        let mut traces = self.traces;
        let mut samples = self.samples.len();
        let mut texts = self.owners.iter().map(|(name, cells)| TextColumn::new(name, cells)).collect_vec();
        if layout == Layout::Columns {
            std::mem::swap(&mut traces, &mut samples);
            texts.clear();
            self.stimuli = [None, None];
        }
        let mut info = TraceInfo::new("text", traces, samples, SampleType::Float64);
        (info.start_s, info.sample_period_s) = self.times.unzip();
        self.notes.extend(self.parsed.notes());
        let stimuli = self.stimuli.map(|stimulus| stimulus?.finish(traces));
        let stored = Stored { layout, ..self.parsed.finish(info, input)? };
        Ok(Contents {
            sources: vec![with_stimuli(Arc::new(stored), stimuli)],
            texts,
            notes: self.notes.into_iter().unique().collect(),
            channels: Vec::new(),
        })
    }
}

pub(super) fn read(input: &Input) -> Result<Contents, Cause> {
    let mut rows: Option<Rows> = None;
    for table in TableParts::open(input.path, &input.options.table)? {
        let mut table = table.map_err(naming_over_range)?;
        table.drop_summary_rows();
        let rows = match &mut rows {
            Some(rows) => rows,
            none => none.insert(Rows::new(&table)?),
        };
        rows.push(&table)?;
    }
    rows.ok_or(Problem::Empty)?.finish(input, Layout::Packed)
}

fn naming_over_range(error: ReadError) -> ReadError {
    match &error.cause {
        Problem::NotANumber { cell, .. } if over_range(cell).is_some() => {
            let detail = format!("`{cell}` marks a sample as over range; record it on a wider range");
            ReadError { cause: Problem::Unusable(detail), ..error }
        }
        _ => error,
    }
}

pub(super) fn read_table(table: &Table, input: &Input) -> Result<Contents, Cause> {
    let mut rows = Rows::new(table)?;
    rows.push(table)?;
    let down_columns = input.options.table.transpose || rows.samples.len() == 1;
    rows.finish(input, if down_columns { Layout::Columns } else { Layout::Packed })
}
