//! Samples that run down columns, below whatever preamble the instrument wrote.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use laocoon_tables::delimited::number::{decimal_mark, is_missing, is_number, parse, parse_cell};
use laocoon_tables::delimited::{Blocks, Piece, Record, without_alignment};
use laocoon_tables::syntax::key;
use laocoon_tables::{DecimalMark, NoteKind, Problem, Table};

use super::head::{Head, is_blank, over_range, unquoted};
use crate::formats::contents::{Cause, Contents, Input, choose, chosen_first, period};
use crate::formats::iq::Magnitude;
use crate::formats::names::is_trace_name;
use crate::formats::parsed::Parsed;
use crate::sample::Mark;
use crate::storage::{Layout, Stored};
use crate::{SampleType, TraceInfo, units};

const BLOCK_BYTES: usize = 256 << 10;
const MAX_CHANNELS: usize = 8;
/// The names of the two columns of an I/Q recording.
const IQ_NAMES: [[&str; 2]; 3] = [["i", "q"], ["real", "imag"], ["re", "im"]];

/// Follows the time column, which starts again where a file holds several segments.
#[derive(Default)]
struct Clock {
    first: f64,
    previous: f64,
    longest_step: f64,
    rows: usize,
    /// The first segment's length and its last time.
    segment: Option<(usize, f64)>,
}

impl Clock {
    fn tick(&mut self, time: f64) -> Result<(), &'static str> {
        let restarts = self.rows > 0 && time < self.previous;
        if self.rows == 0 {
            self.first = time;
        } else if restarts && self.segment.is_none() && time - self.first < 1.5 * self.longest_step {
            self.segment = Some((self.rows, self.previous));
        } else if restarts != self.segment.is_some_and(|(length, _)| self.rows.is_multiple_of(length)) {
            return Err("the times are out of order, or segments differ in length");
        } else {
            self.longest_step = self.longest_step.max(time - self.previous);
        }
        self.previous = time;
        self.rows += 1;
        Ok(())
    }

    /// A segment's length, and the mean step in it.
    fn finish(&self) -> (usize, f64) {
        let (length, last) = self.segment.unwrap_or((self.rows, self.previous));
        (length, (last - self.first) / (length as f64 - 1.0))
    }
}

/// Hands over each row from the first of numbers on, but for comments.
fn for_each_row(path: &Path, head: &Head, mut each: impl FnMut(&Record) -> Result<(), Cause>) -> Result<(), Cause> {
    let first_line = head.lines[head.start].0;
    let mut blocks = Blocks::open(path)?;
    let mut record = Record::default();
    while let Some(block) = blocks.next(BLOCK_BYTES)? {
        let (text, separator) = without_alignment(&block.text, head.separator);
        let mut records = Piece::new(&text, block.first_line, separator).starting_at(first_line).records();
        while let Some(line) = records.next_into(&mut record.cells) {
            record.line = line;
            if line < first_line || is_blank(record.cells.as_slice()) {
                continue;
            }
            // It would swallow the samples below it.
            if record.spans_lines() {
                return Err(Problem::UnclosedQuote.at(path, line).into());
            }
            // `#N/A` is a lost sample, and no comment.
            let is_comment = record.cells[0].starts_with(b"#") && !is_missing(record.cell(0));
            if !is_comment {
                each(&record)?;
            }
        }
    }
    Ok(())
}

/// The samples of the rows so far.
struct Samples<'a> {
    input: &'a Input<'a>,
    head: &'a Head,
    contents: Contents,
    axis: Option<usize>,
    columns: Vec<usize>,
    parsed: Parsed,
    clock: Clock,
}

impl<'a> Samples<'a> {
    fn new(input: &'a Input, head: &'a Head) -> Result<Self, Cause> {
        let mut contents = Contents::default();
        let columns = choose_columns(input, head, &mut contents)?;
        Ok(Self { input, head, contents, axis: head.axis(), columns, parsed: Parsed::new(), clock: Clock::default() })
    }

    /// The columns to push from each row, in order.
    fn wanted(&self) -> Vec<usize> {
        self.axis.iter().chain(&self.columns).copied().sorted().collect()
    }

    fn push(&mut self, column: usize, value: f64) -> Result<(), Problem> {
        if Some(column) == self.axis {
            self.clock.tick(value).map_err(|detail| Problem::Malformed(detail.to_owned()))
        } else {
            Ok(self.parsed.push(value)?)
        }
    }

    fn finish(self, rows: usize, mark: DecimalMark) -> Result<Contents, Cause> {
        let Self { input, head, mut contents, columns, parsed, clock, .. } = self;
        let (samples, step) = if self.axis.is_some() { clock.finish() } else { (rows, f64::NAN) };
        let is_pair = is_iq_pair(head, &columns);
        let channels = if is_pair { 1 } else { columns.len() };
        if samples == 0 || !rows.is_multiple_of(samples) || rows > samples && channels > 1 {
            return Err(format!("{rows} rows do not make whole traces of {samples} samples").into());
        }
        let declared = head.setting(&["recordlength"]).and_then(|length| parse(length, mark));
        if let Some(declared) = declared.filter(|&length| length > rows as f64) {
            contents.notes.push(NoteKind::FewerSamplesThanDeclared { declared: declared as u64, samples: rows });
        }
        if clock.longest_step > 1.5 * step {
            contents.notes.push(NoteKind::UnevenSampling);
        }
        contents.notes.extend(parsed.notes());
        let mut info = TraceInfo::new("text", channels * (rows / samples), samples, SampleType::Float64);
        info.unit = head.unit(columns[0]).or(head.setting(&["verticalunits"])).map(units::symbol);
        (info.start_s, info.sample_period_s) = timing(head, mark, clock.first, step, &mut contents.notes).unzip();
        let layout = if channels > 1 { Layout::Columns } else { Layout::Packed };
        let stored = Stored { layout, ..parsed.finish(info, input)? };
        // Tektronix writes I and Q in turn, down one column.
        if is_pair || head.setting(&["waveformtype"]) == Some("IQ") {
            let magnitude = if is_pair { Magnitude::of_pairs(stored) } else { Magnitude::of_turns(stored)? };
            contents.sources.push(Arc::new(magnitude));
            contents.notes.push(NoteKind::MagnitudeRead);
        } else {
            contents.sources.push(Arc::new(stored));
        }
        Ok(contents)
    }

    /// What turns each column's values into the unit of the first.
    fn factors(&self) -> Result<Vec<f64>, Problem> {
        let unit = self.head.unit(self.columns[0]);
        let factor = |column: usize| {
            if Some(column) == self.axis { Ok(1.0) } else { units::conversion(self.head.unit(column), unit) }
        };
        let factors = self.wanted().into_iter().map(factor).try_collect();
        factors.map_err(|cause| Problem::Mismatch(format!("a column has {cause} in the first")))
    }
}

pub(super) fn read(input: &Input, head: &Head) -> Result<Contents, Cause> {
    let mut samples = Samples::new(input, head)?;
    let mark = find_decimal_mark(input, head)?;
    let wanted = samples.wanted().into_iter().zip(samples.factors()?).collect_vec();
    let width = head.lines[head.start..].iter().map(|(_, cells)| cells.len()).max().unwrap_or(0).max(head.names.len());
    let mut rows = 0;
    for_each_row(input.path, head, |record| {
        for &(column, factor) in &wanted {
            let cell = record.cells.get(column).unwrap_or_default();
            let unusual = || parse(unquoted(cell), mark).or(over_range(unquoted(cell)));
            let Some(value) = parse_cell(cell, mark).or_else(unusual) else {
                let cause = Problem::NotANumber { cell: unquoted(cell).to_owned(), column_name: None };
                return Err(cause.in_field(input.path, record.line, column).into());
            };
            samples.push(column, converted(value, factor)).map_err(|cause| cause.at(input.path, record.line))?;
        }
        if (width..record.cells.len()).any(|column| !record.cell(column).is_empty()) {
            return Err(Problem::Malformed(format!("this row has more than {width} fields"))
                .at(input.path, record.line)
                .into());
        }
        rows += 1;
        Ok(())
    })?;
    samples.finish(rows, mark)
}

/// The same from a table that is already parsed.
pub(super) fn read_table(input: &Input, head: &Head, table: &Table) -> Result<Contents, Cause> {
    let mut samples = Samples::new(input, head)?;
    samples.contents.notes.extend(table.notes().details().iter().map(|note| note.kind.clone()));
    let wanted = samples.wanted().into_iter().zip(samples.factors()?).collect_vec();
    for (row, values) in table.values().rows().into_iter().enumerate() {
        for &(column, factor) in &wanted {
            if values[column].is_nan() {
                return Err(table.error_at(row, format!("`{}` is missing", head.name(column))).into());
            }
            samples.push(column, converted(values[column], factor)).map_err(|cause| table.problem_at(row, cause))?;
        }
    }
    samples.finish(table.row_count(), DecimalMark::Point)
}

/// Marks stay as they are.
fn converted(value: f64, factor: f64) -> f64 {
    if Mark::of(value).is_none() { value * factor } else { value }
}

fn is_iq_pair(head: &Head, columns: &[usize]) -> bool {
    IQ_NAMES.iter().any(|names| columns.iter().map(|&column| key(head.name(column))).eq(names.iter().copied()))
}

/// One channel of several, or every column where each is a trace.
fn choose_columns(input: &Input, head: &Head, contents: &mut Contents) -> Result<Vec<usize>, Cause> {
    let ignored = input.options.table.ignore.iter().map(|name| key(name)).collect_vec();
    let is_bits =
        |cell: &str| cell.len() > 1 && cell.starts_with('0') && cell.bytes().all(|byte| byte.is_ascii_digit());
    // What stands left of the axis is a preamble, unless the axis comes last.
    let axis = head.axis();
    let is_beside_axis =
        |column| if axis.as_ref() == head.numeric.last() { Some(column) < axis } else { Some(column) > axis };
    let after_axis = head
        .numeric
        .iter()
        .copied()
        .filter(|&column| is_beside_axis(column) && !ignored.contains(&key(head.name(column))));
    // Digits padded with zeros are an input pattern or a serial number, if there is anything else to read.
    let (mut patterns, mut columns): (Vec<_>, Vec<_>) =
        after_axis.partition(|&column| head.column(column).any(is_bits));
    if columns.is_empty() {
        columns.append(&mut patterns);
    }
    contents.notes.extend(patterns.iter().map(|column| NoteKind::CodeColumnLeftOut { column: column + 1 }));
    if columns.iter().all(|&column| head.is_named_time(column) && head.step(column).is_some()) {
        return Err("there is no column of samples that holds plain numbers".into());
    }
    let named_traces = columns.iter().all(|&column| is_trace_name(head.name(column)));
    if input.options.channel.is_none()
        && (input.options.table.transpose || named_traces || is_iq_pair(head, &columns) || columns.len() > MAX_CHANNELS)
    {
        return Ok(columns);
    }
    let name = |&column: &usize| {
        if head.name(column).is_empty() { format!("column{}", column + 1) } else { head.name(column).to_owned() }
    };
    let names = columns.iter().map(name).collect_vec();
    let chosen = choose(&names, &(0..names.len()).collect_vec(), input.options, true)?;
    contents.channels = chosen_first(names, chosen);
    Ok(vec![columns[chosen]])
}

fn find_decimal_mark(input: &Input, head: &Head) -> Result<DecimalMark, Cause> {
    if let Some(mark) = input.options.table.decimal {
        return Ok(mark);
    }
    let cells = || head.numeric.iter().flat_map(|&column| head.column(column)).filter(|cell| is_number(cell));
    let ambiguous = |place| Problem::AmbiguousDecimalMark { cell: cells().nth(place).unwrap_or_default().to_owned() };
    Ok(decimal_mark(cells(), Some(head.separator)).map_err(ambiguous)?)
}

/// The first sample's time and the period in seconds, from the axis' first value and its step.
fn timing(head: &Head, mark: DecimalMark, first: f64, step: f64, notes: &mut Vec<NoteKind>) -> Option<(f64, f64)> {
    let setting = |names| head.setting(names).and_then(|value| parse(value, mark));
    let increment = setting(&["increment", "sampleinterval", "xincrement"]);
    let counted = |axis: &usize| step == 1.0 && increment.is_some() || !head.is_named_time(*axis) && step >= 0.5;
    let Some(axis) = head.axis().filter(|axis| !counted(axis)) else {
        let increment = increment.and_then(period)?;
        return Some((setting(&["start"]).unwrap_or(0.0) + first * increment, increment));
    };
    match head.seconds(axis) {
        Ok(seconds) => Some((first * seconds, period(step * seconds)?)),
        Err(unit) => {
            notes.push(NoteKind::UnknownTimeUnit { unit: unit.to_owned() });
            None
        }
    }
}
