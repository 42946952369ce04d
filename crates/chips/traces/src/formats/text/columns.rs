//! Samples that run down columns, below whatever preamble the instrument wrote.

use itertools::Itertools;
use laocoon_core::text::decode;
use laocoon_tables::syntax::{decimal_mark, is_missing, is_number, key, parse};
use laocoon_tables::{DecimalMark, ReadError};

use super::head::{Head, cells, read_line, stem};
use super::{Cause, Contents, Input, Parsed, open};
use crate::formats::{choose, chosen_first, period};
use crate::storage::{Layout, Stored};
use crate::{SampleType, TraceInfo};

const MAX_CHANNELS: usize = 8;
const TRACE_STEMS: [&str; 6] = ["trace", "run", "segment", "frame", "capture", "waveform"];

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
        (self.previous, self.rows) = (time, self.rows + 1);
        Ok(())
    }

    /// A segment's length, and the mean step in it.
    fn finish(&self) -> (usize, f64) {
        let (length, last) = self.segment.unwrap_or((self.rows, self.previous));
        (length, (last - self.first) / (length as f64 - 1.0))
    }
}

pub(super) fn read(input: &Input, head: &Head) -> Result<Contents, Cause> {
    let (axis, mut contents) = (head.axis(), Contents::default());
    let columns = choose_columns(input, head, &mut contents)?;
    let mark = find_decimal_mark(input, head)?;
    let (mut text, mut line, mut number) = (open(input.path)?, Vec::new(), 0);
    let (mut parsed, mut clock, mut rows) = (Parsed::new(), Clock::default(), 0);
    let wanted = axis.iter().chain(&columns).copied().sorted().collect_vec();
    let width = head.lines[head.start..].iter().map(|(_, cells)| cells.len()).max().unwrap_or(0).max(head.names.len());
    while read_line(&mut text, &mut line)? {
        number += 1;
        // `#N/A` is a lost sample, and no comment.
        let is_comment =
            line.starts_with(b"#") && !cells(&decode(&line), head.separator).next().is_some_and(is_missing);
        if number < head.lines[head.start].0 || is_comment || line.iter().all(|byte| b" \t,;".contains(byte)) {
            continue;
        }
        let line = decode(&line);
        let (mut row, mut next) = (cells(&line, head.separator), 0);
        for &column in &wanted {
            let cell = row.nth(column - next).unwrap_or_default();
            next = column + 1;
            let plain = (mark == DecimalMark::Point)
                .then(|| fast_float2::parse(cell).ok().filter(|value: &f64| value.is_finite()));
            let value = plain.flatten().or_else(|| parse(cell, mark)).ok_or_else(|| {
                let shown: String = cell.chars().take(40).flat_map(char::escape_debug).collect();
                ReadError::at(input.path, number, format!("column {}: `{shown}` is not a number", column + 1))
            })?;
            if Some(column) == axis {
                clock.tick(value).map_err(|cause| ReadError::at(input.path, number, cause))?;
            } else {
                parsed.push(value)?;
            }
        }
        if row.skip(width.saturating_sub(next)).any(|cell| !cell.is_empty()) {
            return Err(ReadError::at(input.path, number, format!("this row has more than {width} fields")).into());
        }
        rows += 1;
    }
    let (samples, step) = if axis.is_some() { clock.finish() } else { (rows, f64::NAN) };
    if samples == 0 || rows % samples != 0 || rows > samples && columns.len() > 1 {
        return Err(format!("{rows} rows do not make whole traces of {samples} samples").into());
    }
    if let Some(declared) =
        head.setting(&["recordlength"]).and_then(|length| parse(length, mark)).filter(|&length| length > rows as f64)
    {
        contents.notes.push(format!("the preamble declares {declared} samples, but the file has {rows}"));
    }
    if clock.longest_step > 1.5 * step {
        contents.notes.push("the samples are unevenly spaced in time; rows may be missing".into());
    }
    let mut info = TraceInfo::new("text", columns.len() * (rows / samples), samples, SampleType::Float64);
    let unit = head.unit(columns[0]).or(head.setting(&["verticalunits"]));
    info.unit = unit.map(|unit| if key(unit).starts_with("volt") { "V" } else { unit }.to_owned());
    (info.start_s, info.sample_period_s) = timing(head, mark, clock.first, step).unzip();
    let layout = if columns.len() > 1 { Layout::Columns } else { Layout::Packed };
    contents.sources.push(std::sync::Arc::new(Stored { layout, ..parsed.finish(info, input)? }));
    Ok(contents)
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
    contents.notes.extend(
        patterns.iter().map(|column| format!("column {} holds zero-padded codes, and was left out", column + 1)),
    );
    if columns.iter().all(|&column| head.is_named_time(column) && head.step(column).is_some()) {
        return Err("there is no column of samples that holds plain numbers".into());
    }
    let named_traces = columns.iter().all(|&column| TRACE_STEMS.contains(&stem(head.name(column)).as_str()));
    if input.options.channel.is_none()
        && (input.options.table.transpose || named_traces || columns.len() > MAX_CHANNELS)
    {
        return Ok(columns);
    }
    let name = |&column: &usize| {
        if head.name(column).is_empty() { format!("column{}", column + 1) } else { head.name(column).to_owned() }
    };
    let names = columns.iter().map(name).collect_vec();
    let chosen = choose(&names, &(0..names.len()).collect_vec(), input.options)
        .map_err(|cause| format!("{cause}. If each column is a trace, pass --transpose"))?;
    contents.channels = chosen_first(names, chosen);
    Ok(vec![columns[chosen]])
}

fn find_decimal_mark(input: &Input, head: &Head) -> Result<DecimalMark, Cause> {
    let cells =
        head.numeric.iter().flat_map(|&column| head.column(column)).filter(|cell| is_number(cell)).collect_vec();
    let ambiguous = |place: usize| {
        format!(
            "`{}` may have a decimal mark or a thousands mark; pass --decimal point or --decimal comma",
            cells[place]
        )
    };
    Ok(input.options.table.decimal.map_or_else(|| decimal_mark(&cells, Some(head.separator)).map_err(ambiguous), Ok)?)
}

/// The first sample's time and the period in seconds, from the axis' first value and its step.
fn timing(head: &Head, mark: DecimalMark, first: f64, step: f64) -> Option<(f64, f64)> {
    let setting = |names| head.setting(names).and_then(|value| parse(value, mark));
    let increment = setting(&["increment", "sampleinterval", "xincrement"]);
    let counted = |axis: &usize| step == 1.0 && increment.is_some() || !head.is_named_time(*axis) && step >= 0.5;
    let Some(axis) = head.axis().filter(|axis| !counted(axis)) else {
        let increment = increment.and_then(period)?;
        return Some((setting(&["start"]).unwrap_or(0.0) + first * increment, increment));
    };
    let name = key(head.name(axis));
    let seconds = match head.unit(axis).or(name.strip_prefix("time")).unwrap_or_default() {
        "ms" => 1e-3,
        "us" | "µs" | "μs" => 1e-6,
        "ns" => 1e-9,
        "ps" => 1e-12,
        _ => 1.0,
    };
    Some((first * seconds, period(step * seconds)?))
}
