use std::borrow::Cow;
use std::io::{self, Write};

use crate::Tone;

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Text(String),
    Toned(Tone, String),
    /// CSV gets the exact value; people get the second field, or four significant digits.
    Number(f64, Option<String>),
}

impl Cell {
    pub fn shown_as(value: f64, shown: impl Into<String>) -> Self {
        Self::Number(value, Some(shown.into()))
    }

    /// A share from 0 to 1, shown in percent.
    pub fn percent(share: f64) -> Self {
        Self::shown_as(share, percent(share))
    }

    pub(crate) fn shown(&self) -> Cow<'_, str> {
        match self {
            Self::Number(value, _) if value.is_nan() => "-".into(),
            Self::Text(text) | Self::Toned(_, text) | Self::Number(_, Some(text)) => text.into(),
            Self::Number(value, None) => significant(*value, 4).into(),
        }
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<&String> for Cell {
    fn from(text: &String) -> Self {
        Self::Text(text.clone())
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<f64> for Cell {
    fn from(value: f64) -> Self {
        Self::Number(value, None)
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::Number(count as f64, None)
    }
}

/// `value` to this many significant digits; whole numbers in full.
pub fn significant(value: f64, digits: usize) -> String {
    let magnitude = value.abs().log10().floor();
    if value.fract() == 0.0 && magnitude < 15.0 || !value.is_finite() {
        format!("{value}")
    } else if (-4.0..15.0).contains(&magnitude) {
        format!("{value:.*}", (digits as f64 - 1.0 - magnitude).max(0.0) as usize)
    } else {
        format!("{value:.*e}", digits - 1)
    }
}

/// A share from 0 to 1 as `12.3%`.
pub fn percent(share: f64) -> String {
    if share.is_nan() { "-".to_owned() } else { format!("{:.1}%", 100.0 * share) }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DataTable {
    pub header: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

impl DataTable {
    pub fn new(header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { header: header.into_iter().map(Into::into).collect(), rows: Vec::new() }
    }

    /// # Panics
    /// If the row and the header differ in length.
    pub fn push(&mut self, row: impl IntoIterator<Item = Cell>) {
        let row: Vec<Cell> = row.into_iter().collect();
        assert_eq!(row.len(), self.header.len(), "a row must fit the header");
        self.rows.push(row);
    }

    pub fn with_rows(mut self, rows: impl IntoIterator<Item = impl IntoIterator<Item = Cell>>) -> Self {
        rows.into_iter().for_each(|row| self.push(row));
        self
    }

    pub(crate) fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| matches!(row[column], Cell::Number(..)))
    }

    pub fn write_csv(&self, output: impl Write) -> io::Result<()> {
        let mut csv = CsvWriter::new(output, self.header.iter().map(String::as_str))?;
        for row in &self.rows {
            for cell in row {
                match cell {
                    Cell::Text(text) | Cell::Toned(_, text) => csv.text(text)?,
                    Cell::Number(value, _) => csv.number(*value)?,
                }
            }
            csv.end_row()?;
        }
        csv.finish()
    }
}

/// Writes CSV in which text can never run as a spreadsheet formula.
pub(crate) struct CsvWriter<W: Write> {
    csv: csv::Writer<W>,
    digits: Vec<u8>,
}

impl<W: Write> CsvWriter<W> {
    pub fn new<'a>(output: W, header: impl IntoIterator<Item = &'a str>) -> io::Result<Self> {
        let mut writer = Self { csv: csv::Writer::from_writer(output), digits: Vec::new() };
        header.into_iter().try_for_each(|name| writer.text(name))?;
        writer.end_row()?;
        Ok(writer)
    }

    pub fn text(&mut self, text: &str) -> io::Result<()> {
        let formula = text.trim_start().starts_with(['=', '+', '-', '@']) && !text.parse().is_ok_and(f64::is_finite);
        if formula { self.csv.write_field(format!("'{text}")) } else { self.csv.write_field(text) }.map_err(as_io)
    }

    pub fn number(&mut self, value: f64) -> io::Result<()> {
        self.digits.clear();
        if value != 0.0 && value.abs() < 1e-6 {
            write!(self.digits, "{value:e}")?;
        } else if !value.is_nan() {
            write!(self.digits, "{value}")?;
        }
        self.csv.write_field(&self.digits).map_err(as_io)
    }

    pub fn end_row(&mut self) -> io::Result<()> {
        self.csv.write_record(None::<&[u8]>).map_err(as_io)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.csv.flush()
    }
}

/// Keeps the error's kind, so that a closed pipe is still recognised.
fn as_io(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_in_a_spreadsheet() {
        let table =
            DataTable::new(["=id", "p"]).with_rows([["=1+1".into(), 1e-9.into()], ["-1".into(), f64::NAN.into()]]);
        let mut csv = Vec::new();
        table.write_csv(&mut csv).unwrap();
        assert_eq!(String::from_utf8(csv).unwrap(), "'=id,p\n'=1+1,1e-9\n-1,\n");
    }

    #[test]
    fn significant_digits() {
        let shown = [0.0, 189.24, 0.012345, 3.2e-9, 197186313.0].map(|value| significant(value, 3));
        assert_eq!(shown, ["0", "189", "0.0123", "3.20e-9", "197186313"]);
    }
}
