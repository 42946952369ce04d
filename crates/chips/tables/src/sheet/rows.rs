//! Converts rows of cells under a known layout.

use csv::ByteRecord;
use itertools::Itertools;
use ndarray::ArcArray2;
use rayon::prelude::*;

use super::layout::{Column, Layout};
use super::source::Source;
use crate::delimited::{cell_text, number};
use crate::limits::MAX_VALUES;
use crate::{DecimalMark, Notes, Problem, ReadError, Table, TextColumn};

/// Fills a table from parts in parallel. Each part comes with the most rows that it can hold.
pub(super) fn build<P: Sync>(
    layout: &Layout,
    source: Source,
    parts: &[(P, usize)],
    convert: impl Fn(&P, &mut Rows) -> Result<(), ReadError> + Sync,
) -> Result<Table, ReadError> {
    let columns = layout.columns.iter().filter_map(Column::number_name).map(str::to_owned).collect_vec();
    let size = parts.iter().map(|(_, rows)| rows).sum::<usize>().saturating_mul(columns.len());
    if size > MAX_VALUES {
        return Err(
            Problem::Limit(format!("the file holds more than the limit of {MAX_VALUES} numbers")).in_file(source.path)
        );
    }
    let mut values = vec![0.0; size];
    let mut free = &mut values[..];
    let shares =
        parts.iter().map(|(_, rows)| free.split_off_mut(..rows * columns.len()).expect("sized above")).collect_vec();
    let fill = |((part, _), share): (&(P, usize), &mut [f64])| {
        let mut rows = Rows::new(layout, source, share);
        convert(part, &mut rows).map(|()| (rows.texts, rows.origins))
    };
    // Collected first, so that the error reported is the earliest at any thread count.
    let filled: Vec<_> = parts.par_iter().zip(shares).map(fill).collect();
    let mut texts = Rows::new(layout, source, &mut []).texts;
    let mut origins = Vec::new();
    let mut start = 0;
    for (result, (_, most)) in filled.into_iter().zip(parts) {
        let (more_texts, more_origins) = result?;
        if start > origins.len() {
            values.copy_within(
                start * columns.len()..(start + more_origins.len()) * columns.len(),
                origins.len() * columns.len(),
            );
        }
        start += most;
        origins.extend(more_origins);
        texts.iter_mut().zip(&more_texts).for_each(|(text, more)| text.append(more));
    }
    values.truncate(origins.len() * columns.len());
    let values = ArcArray2::from_shape_vec((origins.len(), columns.len()), values).expect("rows are complete");
    let mut table = Table {
        columns,
        named: layout.named,
        values,
        texts,
        files: vec![source.path.to_owned()],
        origins,
        notes: Notes::default(),
    };
    if let Some(note) = &layout.note {
        table.note(note.clone());
    }
    Ok(table)
}

pub(super) struct Rows<'a> {
    layout: &'a Layout,
    source: Source<'a>,
    /// What is left of this part's share of the matrix.
    free: &'a mut [f64],
    /// The layout's columns, as runs of numbers that each end at a column of another kind, or at the row's end.
    runs: Vec<(usize, Option<&'a Column>)>,
    texts: Vec<TextColumn>,
    origins: Vec<(u32, u32)>,
    spans: Vec<std::ops::Range<usize>>,
}

impl<'a> Rows<'a> {
    fn new(layout: &'a Layout, source: Source<'a>, free: &'a mut [f64]) -> Self {
        let texts = layout.columns.iter().filter_map(|column| match column {
            Column::Text(name) => Some(TextColumn::empty(name)),
            _ => None,
        });
        let run = |run: &'a [Column]| {
            let other = run.last().filter(|last| last.number_name().is_none());
            (run.len() - usize::from(other.is_some()), other)
        };
        let runs = layout.columns.split_inclusive(|column| column.number_name().is_none()).map(run).collect();
        Self { layout, source, free, runs, texts: texts.collect(), origins: Vec::new(), spans: Vec::new() }
    }

    /// Takes a line without quotes, if it is a full row of plain numbers; else leaves it to [`Self::push`].
    /// This is the inner loop on large files, so it does not cut the line into cells first.
    pub fn push_plain(&mut self, line: u32, text: &[u8], separator: u8) -> bool {
        let mark = if self.layout.decimal == DecimalMark::Point { b'.' } else { b',' };
        let mut at = 0;
        let mut filled = 0;
        self.spans.clear();
        for &(numbers, other) in &self.runs {
            let Some(values) = self.free.get_mut(filled..filled + numbers) else { return false };
            for value in values {
                let Some((parsed, length)) = text.get(at..).and_then(|rest| number::parse_start(rest, mark)) else {
                    return false;
                };
                if text.get(at + length).is_some_and(|&next| next != separator) {
                    return false;
                }
                *value = parsed;
                at = at + length + 1;
            }
            filled += numbers;
            let Some(column) = other else { continue };
            let Some(rest) = text.get(at..) else { return false };
            let length = rest.iter().position(|&byte| byte == separator).unwrap_or(rest.len());
            match column {
                Column::Text(_) => self.spans.push(at..at + length),
                Column::Blank if length > 0 => return false,
                _ => {}
            }
            at += length + 1;
        }
        if at < text.len() || filled == 0 {
            return false;
        }
        for (column, span) in self.texts.iter_mut().zip(&self.spans) {
            let cell = &text[span.clone()];
            if !column.repeat_if(cell) {
                column.push(cell_text(cell));
            }
        }
        self.finish_row(line, filled);
        true
    }

    pub fn push(&mut self, line: u32, cells: &ByteRecord) -> Result<(), ReadError> {
        if line < self.layout.first_line || cells.as_slice().trim_ascii().is_empty() || is_comment(cells) {
            return Ok(());
        }
        let width = self.layout.columns.len();
        let short = cells.len() < width && self.source.separator.is_some();
        if short || cells.iter().skip(width).any(|cell| !cell_text(cell).is_empty()) {
            let cause = format!("this row has {} fields, but the table has {width} columns", cells.len());
            return Err(Problem::Malformed(cause).at(self.source.path, line));
        }
        let mut texts = self.texts.iter_mut();
        let mut filled = 0;
        let decimal = self.layout.decimal;
        for (place, column) in self.layout.columns.iter().enumerate() {
            let cell = cells.get(place).unwrap_or_default();
            match column {
                Column::Number(name) => {
                    self.free[filled] = match number::parse_cell(cell, decimal) {
                        Some(value) => value,
                        None if number::is_missing(cell_text(cell)) => f64::NAN,
                        None => {
                            let cell = cell_text(cell).to_owned();
                            let cause = Problem::NotANumber { cell, column_name: Some(name.clone()) };
                            return Err(self.source.error(line, place, cause));
                        }
                    };
                    filled += 1;
                }
                Column::Text(_) => texts.next().expect("one for each text column").push(cell_text(cell)),
                Column::Blank if !cell_text(cell).is_empty() => {
                    return Err(self.source.error(
                        line,
                        place,
                        Problem::StrayValue { cell: cell_text(cell).to_owned() },
                    ));
                }
                Column::Blank | Column::Skipped => {}
            }
        }
        self.finish_row(line, filled);
        Ok(())
    }

    fn finish_row(&mut self, line: u32, numbers: usize) {
        self.free = &mut std::mem::take(&mut self.free)[numbers..];
        self.origins.push((0, line));
    }
}

/// `# text` with no number after it. A chip named `#3` has numbers, and is data.
fn is_comment(cells: &ByteRecord) -> bool {
    cells.get(0).is_some_and(|first| first.starts_with(b"# "))
        && !cells.iter().any(|cell| number::is_number(cell_text(cell)))
}
