//! The first lines of a text file: where its numbers start, and which way its traces run.

use std::path::Path;

use itertools::Itertools;
use laocoon_tables::delimited::number::{self, parse};
use laocoon_tables::delimited::{
    Blocks, Piece, Record, cell_text, find_separator, is_column_of_decimal_commas, without_alignment,
};
use laocoon_tables::syntax::{OWNERS, key, role};
use laocoon_tables::{DecimalMark, Problem, ReadError, Table};

use crate::formats::names::stem;
use crate::units::{Quantity, Unit};

const LINES: usize = 200;
const TABLE_LINES: usize = 32;
const BYTES: usize = 256 << 10;
const BLOCK_BYTES: usize = 16 << 10;
/// A time axis and eight channels.
const SCOPE_COLUMNS: usize = 9;

const TIME_NAMES: [&str; 12] =
    ["t", "time", "times", "timens", "timeus", "timems", "second", "seconds", "x", "xaxis", "sequence", "ins"];
const COUNT_NAMES: [&str; 5] = ["sample", "index", "n", "point", "unnamed0"];
const CHANNEL_STEMS: [&str; 16] = [
    "ch",
    "channel",
    "channela",
    "channelb",
    "c",
    "ampl",
    "amplitude",
    "v",
    "volt",
    "volts",
    "power",
    "current",
    "em",
    "ref",
    "math",
    "trace",
];
/// A table of rings may have a column of one of these too.
const SIGNAL_STEMS: [&str; 4] = ["voltage", "signal", "i", "q"];
/// No counter of rings is read as often as this, in seconds.
const SCOPE_PERIOD_S: f64 = 1e-5;
const SAMPLE_STEMS: [&str; 4] = ["s", "sample", "t", "point"];

/// What a text file or workbook holds, judged by its first lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Text {
    Manifest,
    /// A table whose header counts samples.
    TraceRows,
    /// Samples down a column, as an oscilloscope exports them.
    Export,
    /// Numbers that could as well be ring frequencies.
    Numbers,
}

pub(super) struct Head {
    pub separator: u8,
    /// The lines that are not blank, cut into cells, with their numbers.
    pub lines: Vec<(u32, Vec<String>)>,
    /// The columns that hold numbers.
    pub numeric: Vec<usize>,
    /// The place in `lines` of the first row of numbers.
    pub start: usize,
    pub names: Vec<String>,
    pub units: Vec<String>,
}

/// Whether a line holds nothing but separators.
pub(super) fn is_blank(line: &[u8]) -> bool {
    line.iter().all(|byte| b" \t\r,;".contains(byte))
}

/// Some instruments put a space before the quotes, which then stay in the cell.
pub(super) fn unquoted(cell: &[u8]) -> &str {
    cell_text(cell).trim_matches('"').trim()
}

/// Enough of a file's first lines to work out its layout, with the blank ones among them left empty.
fn first_lines(path: &Path) -> Result<String, ReadError> {
    let mut blocks = Blocks::open(path)?;
    let mut text = String::new();
    let mut lines_kept = 0;
    let mut last_line = 0;
    while let Some(block) = blocks.next(BLOCK_BYTES)? {
        let lines = Piece::new(&block.text, block.first_line, b',').numbered_lines();
        for (number, line) in lines.filter(|(_, line)| !is_blank(line)) {
            text.extend(std::iter::repeat_n('\n', (number - last_line - 1) as usize));
            text.push_str(&laocoon_core::text::decode(line));
            text.push('\n');
            last_line = number;
            lines_kept += 1;
            if lines_kept == LINES || text.len() >= BYTES && lines_kept >= 3 {
                return Ok(text);
            }
        }
    }
    Ok(text)
}

/// The infinity that a cell spells, which oscilloscopes write for a sample beyond their range.
pub(super) fn over_range(cell: &str) -> Option<f64> {
    let size = cell.trim_start_matches(['+', '-', '−']);
    if !["∞", "inf", "infinity", "1.#inf"].iter().any(|mark| size.eq_ignore_ascii_case(mark)) {
        return None;
    }
    Some(if cell.starts_with(['-', '−']) { f64::NEG_INFINITY } else { f64::INFINITY })
}

fn is_number(cell: &str) -> bool {
    number::is_number(cell) || over_range(cell).is_some()
}

/// `ms` for `(ms)` or `in ms`.
fn bare_unit(text: &str) -> &str {
    text.trim_matches(['(', ')', '[', ']', '（', '）', ' ']).trim_start_matches("in ")
}

/// Whether a header counts samples, as `s0, s1, …` does.
pub(super) fn names_samples(names: &[String]) -> bool {
    let counts_a_sample = |name: &&String| SAMPLE_STEMS.contains(&stem(name).as_str()) && stem(name) != key(name);
    2 * names.iter().filter(counts_a_sample).count() > names.iter().filter(|name| role(name).is_none()).count()
}

/// The step of values that rise evenly, allowing for their rounding in print.
pub(super) fn even_step(values: &[f64]) -> Option<f64> {
    let step = (values.last()? - values.first()?) / (values.len() - 1) as f64;
    let is_even = step > 0.0 && values.iter().tuple_windows().all(|(a, b)| (b - a - step).abs() < 0.3 * step);
    if is_even { Some(step) } else { None }
}

fn cell(cells: &[String], column: usize) -> &str {
    cells.get(column).map_or("", String::as_str)
}

impl Head {
    pub fn read(path: &Path) -> Result<Self, ReadError> {
        let text = first_lines(path)?;
        let mut separator = find_separator(&text);
        if separator == b',' && is_column_of_decimal_commas(&text) {
            separator = b';';
        }
        let (aligned, field_separator) = without_alignment(&text, separator);
        let cells = |record: &Record| record.cells.iter().map(|cell| unquoted(cell).to_owned()).collect_vec();
        let records = Piece::whole(&aligned, field_separator).first_records(LINES);
        let lines = records.iter().map(|record| (record.line, cells(record))).collect_vec();
        if lines.is_empty() {
            return Err(Problem::Empty.in_file(path));
        }
        let has_numbers = |(_, cells): &&(u32, Vec<String>)| cells.iter().any(|cell| is_number(cell));
        let tail = lines[lines.len() / 2..].iter().filter(has_numbers).rev().take(9).collect_vec();
        let holds_numbers =
            |&column: &usize| 2 * tail.iter().filter(|(_, cells)| is_number(cell(cells, column))).count() > tail.len();
        let numeric =
            (0..tail.iter().map(|(_, cells)| cells.len()).max().unwrap_or(0)).filter(holds_numbers).collect_vec();
        // A row whose first number is there counts, so that a damaged first row is reported and not skipped.
        let is_data =
            |(_, cells): &(u32, Vec<String>)| numeric.first().is_some_and(|&column| is_number(cell(cells, column)));
        let heads_time = |cells: &[String]| {
            numeric.first().is_some_and(|&column| TIME_NAMES.contains(&key(cell(cells, column)).as_str()))
        };
        let has_sample = |cells: &[String]| numeric.last().is_some_and(|&column| is_number(cell(cells, column)));
        let mut start = lines.iter().position(is_data).unwrap_or(1);
        // So does one whose time is damaged, right below the header.
        start -= usize::from(start >= 2 && heads_time(&lines[start - 2].1) && has_sample(&lines[start - 1].1));
        let spans = |cells: &&Vec<String>| numeric.last().is_none_or(|&column| !cell(cells, column).is_empty());
        let above = lines[..start].iter().rev().take(2).map(|(_, cells)| cells).take_while(spans).collect_vec();
        let are_units = |cells: &[String]| {
            let is_unit = |text: &str| text.starts_with(['(', '[']) || Unit::parse(bare_unit(text)).is_some();
            numeric.iter().map(|&column| cell(cells, column)).all(|text| text.is_empty() || is_unit(text))
        };
        let are_names = |cells: &[String]| numeric.iter().all(|&column| !is_number(cell(cells, column)));
        let has_units = |units: &[String], names: &[String]| {
            heads_time(names) || heads_time(units) && key(&names[0]) == "source" || are_units(units) && are_names(names)
        };
        let (names, units) = match above[..] {
            [units, names] if has_units(units, names) => (names.clone(), units.clone()),
            [names, ..] => (names.clone(), Vec::new()),
            [] => Default::default(),
        };
        Ok(Self { separator, lines, numeric, start, names, units })
    }

    /// The head that a table with a header would have as text. `None` if it is too wide to be an oscilloscope's, and
    /// does not start with a time.
    pub fn of_table(table: &Table) -> Option<Self> {
        let columns = table.columns();
        let starts_with_time = TIME_NAMES.contains(&key(columns.first()?).as_str());
        if !table.has_header() || columns.len() > SCOPE_COLUMNS && !starts_with_time {
            return None;
        }
        let values = table.values();
        let rows = values.rows().into_iter().take(TABLE_LINES);
        let lines = rows.map(|row| (0, row.iter().map(f64::to_string).collect())).collect();
        let names = columns.iter().cloned().chain(table.texts().iter().map(|text| text.name().to_owned())).collect();
        Some(Self { separator: b',', lines, numeric: (0..columns.len()).collect(), start: 0, names, units: Vec::new() })
    }

    pub fn name(&self, column: usize) -> &str {
        cell(&self.names, column).trim_start_matches(['#', ' '])
    }

    /// From a row of units, or from the end of the name: `Time (ms)`, `Time / ms`, `time_ms`.
    pub fn unit(&self, column: usize) -> Option<&str> {
        let name = self.name(column);
        let bracketed = name.rsplit_once(['(', '[', '（']).map(|(_, unit)| unit);
        let divided = name.rsplit_once('/').or(name.rsplit_once(" in ")).map(|(_, unit)| unit.trim());
        // A single capital is more often a channel's letter, as in `Channel A`.
        let appended = name.rsplit_once(['_', ' ']).map(|(_, unit)| unit).filter(|unit| unit.len() > 1 || *unit == "s");
        let spelled = divided.or(appended).filter(|unit| Unit::parse(unit).is_some());
        Some(cell(&self.units, column)).filter(|unit| !unit.is_empty()).or(bracketed).or(spelled).map(bare_unit)
    }

    fn known_unit(&self, column: usize) -> Option<Unit> {
        Unit::parse(self.unit(column)?)
    }

    /// The seconds in a unit of this column, or the name of a unit that is not one of time.
    pub fn seconds(&self, column: usize) -> Result<f64, &str> {
        let in_name = || Unit::parse(key(self.name(column)).strip_prefix("time")?);
        let Some(text) = self.unit(column).or(self.setting(&["horizontalunits"])) else {
            return Ok(in_name().map_or(1.0, |unit| unit.size));
        };
        Unit::parse(text).filter(|unit| unit.quantity == Quantity::Time).map(|unit| unit.size).ok_or(text)
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = &str> {
        self.lines[self.start..].iter().map(move |(_, cells)| cell(cells, column))
    }

    /// The value beside a name in the preamble, or below it, as Rigol writes.
    pub fn setting(&self, names: &[&str]) -> Option<&str> {
        let named = |text: &String| names.contains(&key(text).as_str());
        let below = self.names.iter().position(named).map(|column| cell(&self.units, column));
        let beside =
            || self.lines.iter().find_map(|(_, cells)| cells.iter().take(8).skip_while(|text| !named(text)).nth(1));
        below.or_else(|| beside().map(String::as_str)).filter(|value| !value.is_empty())
    }

    /// By its name, or in any language by its unit, if it rises evenly: the periods of rings have such a unit too.
    pub fn is_named_time(&self, column: usize) -> bool {
        let has_unit = self.known_unit(column).is_some_and(|unit| unit.quantity == Quantity::Time);
        [self.name(column), cell(&self.units, column)].iter().any(|name| TIME_NAMES.contains(&key(name).as_str()))
            || has_unit && self.lines.len() - self.start > 3 && self.step(column).is_some()
    }

    pub fn step(&self, column: usize) -> Option<f64> {
        let number = |text| parse(text, DecimalMark::Point).or_else(|| parse(text, DecimalMark::Comma));
        even_step(&self.column(column).take(16).map_while(number).collect_vec())
    }

    /// The column of times or of sample numbers.
    pub fn axis(&self) -> Option<usize> {
        let (last, others) = self.numeric.split_last()?;
        let counts = |&column: &usize| COUNT_NAMES.contains(&key(self.name(column)).as_str());
        let rises = |&column: &usize| self.lines.len() - self.start > 3 && self.step(column).is_some();
        let first = || others.first().copied().filter(|column| counts(column) || rises(column));
        let at_the_end =
            Some(*last).filter(|column| !others.is_empty() && self.is_named_time(*column) && rises(column));
        others.iter().copied().take(3).find(|&column| self.is_named_time(column)).or(at_the_end).or_else(first)
    }

    /// An axis that is surely time, and no count of rows.
    pub fn has_times(&self) -> bool {
        self.axis().is_some_and(|axis| self.is_named_time(axis) || self.step(axis).is_some_and(|step| step < 0.5))
    }

    fn has_owners(&self) -> bool {
        self.names.iter().any(|name| role(name).is_some_and(|(role, _)| OWNERS.contains(&role)))
    }

    pub fn runs_down_columns(&self) -> bool {
        let width = self.numeric.len();
        let height = self.lines.len() - self.start;
        let tall = width == 1 || width <= SCOPE_COLUMNS && height >= 32;
        width > 0 && !self.has_owners() && !names_samples(&self.names) && (tall || self.has_times())
    }

    /// Whether the columns beside the axis are an oscilloscope's channels, by their names, units or speed.
    fn has_channels(&self) -> bool {
        let Some(axis) = self.axis() else { return false };
        let others = self.numeric.iter().copied().filter(|&column| column != axis);
        let may_be_ring = |column: &usize| self.known_unit(*column).is_some_and(|unit| !unit.is_signal());
        let is_channel = |column: usize| {
            let stem = stem(self.name(column));
            stem.is_empty() || CHANNEL_STEMS.contains(&stem.as_str())
        };
        let is_signal = |column: usize| {
            self.known_unit(column).is_some_and(Unit::is_signal)
                || SIGNAL_STEMS.contains(&stem(self.name(column)).as_str())
        };
        let period_s = self.step(axis).zip(self.seconds(axis).ok()).map(|(step, unit)| step * unit);
        let is_fast = period_s.is_some_and(|period_s| period_s < SCOPE_PERIOD_S);
        others.clone().filter(|column| !may_be_ring(column)).any(|column| is_fast || is_channel(column))
            || others.clone().all(is_signal)
    }

    pub fn classify(&self) -> Text {
        let lists_files =
            |cells: &[String]| cells.iter().any(|name| role(name).is_some_and(|(role, _)| role == "file"));
        if self.numeric.len() <= 4 && self.lines.iter().take(8).any(|(_, cells)| lists_files(cells)) {
            return Text::Manifest;
        }
        let from_a_scope = self.runs_down_columns() && self.has_times() && self.has_channels();
        // No frequency is negative.
        let bare_trace = self.names.is_empty()
            && self.numeric.len() == 1
            && self.column(self.numeric[0]).any(|cell| cell.starts_with('-'));
        // Its reader says that the samples are no plain numbers, where a table of rings would take the times for one.
        let times_alone = self.names.len() == 2
            && matches!(self.numeric[..], [column] if self.is_named_time(column) && self.step(column).is_some());
        if from_a_scope || bare_trace || times_alone {
            Text::Export
        } else if self.numeric.len() > SCOPE_COLUMNS
            // A gap in the first row of numbers moves `start` down.
            && self.lines.iter().take(self.start).any(|(_, cells)| cells.len() > SCOPE_COLUMNS && names_samples(cells))
        {
            Text::TraceRows
        } else {
            Text::Numbers
        }
    }
}
