//! XLSX workbooks.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use calamine::{DataRef, Reader, SheetType, Xlsx};
use csv::ByteRecord;
use itertools::Itertools;

use super::layout::Layout;
use super::rows;
use super::{Record, SAMPLE_ROWS, Source, cell_text, number};
use crate::{ReadError, ReadOptions, Table, limits};

/// The most cells in one worksheet, counting the empty ones left of a value.
const MAX_CELLS: usize = 100_000_000;
/// The most that those empty cells may outnumber the values by.
const MAX_SPARE_CELLS: usize = 10_000_000;
/// A part of a workbook may unpack to this size, however tightly it is packed.
const HARMLESS_BYTES: u64 = 32 << 20;

pub(super) fn read(path: &Path, options: &ReadOptions) -> Result<Table, ReadError> {
    check_packing(path).map_err(|cause| ReadError::new(path, cause))?;
    let mut book: Xlsx<_> = calamine::open_workbook(path).map_err(|error| unreadable(path, error))?;
    let worksheets = book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let names = worksheets.map(|sheet| sheet.name.clone()).collect_vec();
    let mut sheets = Vec::new();
    for name in
        names.iter().filter(|name| options.sheet.as_ref().is_none_or(|wanted| wanted.eq_ignore_ascii_case(name)))
    {
        sheets.push((name, read_records(&mut book, name, path)?));
    }
    if let (Some(wanted), true) = (&options.sheet, sheets.is_empty()) {
        return Err(ReadError::new(path, format!("no worksheet is named `{wanted}`; there are: {}", names.join(", "))));
    }
    sheets.retain(|(_, records)| !records.is_empty());
    let filled = sheets.len();
    if sheets.iter().any(|(_, records)| holds_numbers(records)) {
        sheets.retain(|(_, records)| holds_numbers(records));
    }
    if sheets.len() > 1 {
        let names = sheets.iter().map(|(name, _)| name).join(", ");
        return Err(ReadError::new(path, format!("several worksheets hold tables ({names}); choose one with --sheet")));
    }
    let Some((name, records)) = sheets.pop() else { return Err(ReadError::new(path, "the file is empty")) };
    let source = Source { path, separator: None };
    let layout = Layout::infer(&records[..records.len().min(SAMPLE_ROWS)], source, options)?;
    let parts = [(&records, records.len())];
    let mut table = rows::build(&layout, source, &parts, |records, rows| {
        records.iter().try_for_each(|record| rows.push(record.line, &record.cells))
    })?;
    if filled > 1 {
        table.note(format!("read the worksheet `{name}`; the others hold no table of numbers"));
    }
    Ok(table)
}

/// Counts what the parts really unpack to, as an archive may declare any size. Damage is left to the reader.
fn check_packing(path: &Path) -> Result<(), String> {
    let Ok(file) = File::open(path) else { return Ok(()) };
    let packed = file.metadata().map_or(0, |metadata| metadata.len());
    let Ok(mut archive) = zip::ZipArchive::new(BufReader::new(file)) else { return Ok(()) };
    let (most, mut unpacked) = (limits::most_unpacked(packed, HARMLESS_BYTES), 0);
    for place in 0..archive.len() {
        let Ok(part) = archive.by_index(place) else { continue };
        let mut part = part.take(most + 1 - unpacked);
        let _ = io::copy(&mut part, &mut io::sink());
        unpacked = most + 1 - part.limit();
        limits::check_packing(packed, unpacked, HARMLESS_BYTES)?;
    }
    Ok(())
}

fn unreadable(path: &Path, error: calamine::XlsxError) -> ReadError {
    ReadError::new(path, format!("not a readable XLSX workbook: {error}"))
}

fn holds_numbers(records: &[Record]) -> bool {
    let numbers = |record: &Record| record.cells.iter().filter(|cell| number::is_number(cell_text(cell))).count();
    records.iter().take(SAMPLE_ROWS).any(|record| numbers(record) > 1)
}

/// Streams the cells: a dense range would let one far-off cell claim gigabytes.
fn read_records(book: &mut Xlsx<BufReader<File>>, sheet: &str, path: &Path) -> Result<Vec<Record>, ReadError> {
    let mut reader = book.worksheet_cells_reader(sheet).map_err(|error| unreadable(path, error))?;
    let mut records = Vec::<Record>::new();
    let (mut total, mut values) = (0, 0);
    while let Some(cell) = reader.next_cell().map_err(|error| unreadable(path, error))? {
        let text = spell(cell.get_value());
        if text.trim().is_empty() {
            continue;
        }
        let (line, column) = (cell.get_position().0.saturating_add(1), cell.get_position().1 as usize);
        if records.last().is_none_or(|last| last.line < line) {
            records.push(Record { line, cells: ByteRecord::new() });
        }
        let record = records.last_mut().expect("pushed above");
        if record.line != line || record.cells.len() > column {
            return Err(Source { path, separator: None }.error(
                line,
                column,
                "the worksheet lists this cell out of order",
            ));
        }
        (total, values) = (total + column + 1 - record.cells.len(), values + 1);
        if total > 2 * values + MAX_SPARE_CELLS {
            let cause = format!("the values lie apart by more than the limit of {MAX_SPARE_CELLS} empty cells");
            return Err(Source { path, separator: None }.error(line, column, cause));
        }
        if total > MAX_CELLS {
            return Err(ReadError::new(
                path,
                format!("the worksheet has more than the limit of {MAX_CELLS} cells; save it as CSV"),
            ));
        }
        (record.cells.len()..column).for_each(|_| record.cells.push_field(b""));
        record.cells.push_field(text.as_bytes());
    }
    Ok(records)
}

fn spell(value: &DataRef) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Error(_) => "#N/A".to_owned(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) if number.abs() > 1e15 || (number.abs() < 1e-9 && *number != 0.0) => {
            format!("{number:e}")
        }
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(flag) => u8::from(*flag).to_string(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::DateTime(moment) => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}

/// Column 0 is `A`, column 26 is `AA`.
pub(super) fn column_letters(column: usize) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    if column < 26 { last.to_string() } else { format!("{}{last}", column_letters(column / 26 - 1)) }
}
