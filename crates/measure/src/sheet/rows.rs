//! Converts rows of cells under a known layout.

use csv::ByteRecord;
use ndarray::ArcArray2;

use super::layout::{Column, Layout};
use super::{Source, cell_text, number};
use crate::{DecimalMark, ReadError, Table, TextColumn};

/// The most numbers that one file may hold: 8 GiB of them.
const MAX_VALUES: usize = 1 << 30;

pub(super) struct Rows<'a> {
    layout: &'a Layout,
    source: Source<'a>,
    values: Vec<f64>,
    texts: Vec<TextColumn>,
    lines: Vec<u32>,
}

impl<'a> Rows<'a> {
    pub fn new(layout: &'a Layout, source: Source<'a>) -> Self {
        let texts = layout.columns.iter().filter_map(|column| match column {
            Column::Text(name) => Some(TextColumn::empty(name)),
            _ => None,
        });
        Self { layout, source, values: Vec::new(), texts: texts.collect(), lines: Vec::new() }
    }

    pub fn push(&mut self, line: u32, cells: &ByteRecord) -> Result<(), ReadError> {
        if line < self.layout.first_line || is_comment(cells) {
            return Ok(());
        }
        let width = self.layout.columns.len();
        let short = cells.len() < width && self.source.separator.is_some();
        if short || cells.iter().skip(width).any(|cell| !cell_text(cell).is_empty()) {
            let cause = format!("this row has {} fields, but the table has {width} columns", cells.len());
            return Err(ReadError::at(self.source.path, line, cause));
        }
        let mut texts = self.texts.iter_mut();
        let decimal = self.layout.decimal;
        let padded = cells.iter().chain(std::iter::repeat(&[][..]));
        for (place, (column, cell)) in self.layout.columns.iter().zip(padded).enumerate() {
            let refuse =
                |cause: &str| self.source.error(line, place, format!("`{}` {cause}", shorten(cell_text(cell))));
            match column {
                Column::Number(name) => {
                    let plain = if decimal == DecimalMark::Point { number::parse_plain(cell) } else { None };
                    let value = plain.or_else(|| parse_spelled(cell_text(cell), decimal));
                    self.values.push(
                        value
                            .ok_or_else(|| refuse(&format!("is not a number, but `{name}` is a column of numbers")))?,
                    );
                }
                Column::Text(_) => texts.next().expect("one for each text column").push(cell_text(cell)),
                Column::Blank if !cell_text(cell).is_empty() => {
                    return Err(refuse("stands in a column that has no name or other values"));
                }
                Column::Blank | Column::Skipped => {}
            }
        }
        self.lines.push(line);
        self.check_size()
    }

    pub fn append(&mut self, later: Self) -> Result<(), ReadError> {
        self.values.extend(later.values);
        self.lines.extend(later.lines);
        for (text, more) in self.texts.iter_mut().zip(&later.texts) {
            more.iter().for_each(|cell| text.push(cell));
        }
        self.check_size()
    }

    fn check_size(&self) -> Result<(), ReadError> {
        if self.values.len() > MAX_VALUES {
            return Err(ReadError::new(
                self.source.path,
                format!("the file holds more than the limit of {MAX_VALUES} numbers"),
            ));
        }
        Ok(())
    }

    pub fn into_table(mut self) -> Table {
        let names = self.layout.columns.iter().filter_map(|column| match column {
            Column::Number(name) => Some(name.clone()),
            _ => None,
        });
        let columns: Vec<String> = names.collect();
        self.values.shrink_to_fit();
        let mut table = Table {
            values: ArcArray2::from_shape_vec((self.lines.len(), columns.len()), self.values)
                .expect("rows are complete"),
            columns,
            named: self.layout.named,
            texts: self.texts,
            files: vec![self.source.path.to_owned()],
            origins: self.lines.into_iter().map(|line| (0, line)).collect(),
            notes: Vec::new(),
        };
        self.layout.notes.iter().for_each(|note| table.note(note));
        table
    }
}

#[cold]
fn parse_spelled(cell: &str, decimal: DecimalMark) -> Option<f64> {
    number::parse(cell, decimal).or_else(|| number::is_missing(cell).then_some(f64::NAN))
}

/// `# text` with no number after it. A chip named `#3` has numbers, and is data.
fn is_comment(cells: &ByteRecord) -> bool {
    cells.get(0).is_some_and(|first| first.starts_with(b"# "))
        && !cells.iter().any(|cell| number::is_number(cell_text(cell)))
}

fn shorten(cell: &str) -> String {
    const SHOWN: usize = 40;
    let shown: String = cell.chars().take(SHOWN).flat_map(char::escape_debug).collect();
    if cell.chars().nth(SHOWN).is_some() { shown + "…" } else { shown }
}
