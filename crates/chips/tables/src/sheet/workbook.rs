//! XLSX workbooks.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use calamine::{DataRef, Reader, SheetType, Xlsx};
use csv::ByteRecord;
use itertools::Itertools;

use super::layout::Layout;
use super::rows;
use super::source::Source;
use crate::delimited::{Record, SAMPLE_ROWS, cell_text, number};
use crate::{NoteKind, Problem, ReadError, ReadOptions, Table, limits};

/// The most cells in one worksheet, counting the empty ones left of a value.
const MAX_CELLS: usize = 100_000_000;
/// The most that those empty cells may outnumber the values by.
const MAX_SPARE_CELLS: usize = 10_000_000;
/// A part of a workbook may unpack to this size, however tightly it is packed.
const HARMLESS_BYTES: u64 = 32 << 20;

pub(super) fn read(path: &Path, options: &ReadOptions) -> Result<Table, ReadError> {
    check_packing(path).map_err(|cause| cause.in_file(path))?;
    let mut book: Xlsx<_> = calamine::open_workbook(path).map_err(|error| unreadable(path, error))?;
    let worksheets = book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let names = worksheets.map(|sheet| sheet.name.clone()).collect_vec();
    let mut sheets = Vec::new();
    for name in
        names.iter().filter(|name| options.sheet.as_ref().is_none_or(|wanted| wanted.eq_ignore_ascii_case(name)))
    {
        sheets.push((name, read_records(&mut book, name, path)?));
    }
    if let Some(wanted) = &options.sheet
        && sheets.is_empty()
    {
        return Err(ReadError::new(path, format!("no worksheet is named `{wanted}`; there are: {}", names.join(", "))));
    }
    sheets.retain(|(_, records)| !records.is_empty());
    let filled = sheets.len();
    if sheets.iter().any(|(_, records)| holds_numbers(records)) {
        sheets.retain(|(_, records)| holds_numbers(records));
    }
    if sheets.len() > 1 {
        let names = sheets.iter().map(|(name, _)| name.to_string()).collect();
        return Err(Problem::SeveralWorksheets { names }.in_file(path));
    }
    let Some((name, records)) = sheets.pop() else { return Err(Problem::Empty.in_file(path)) };
    let source = Source { path, separator: None };
    let layout = Layout::infer(&records[..records.len().min(SAMPLE_ROWS)], source, options)?;
    let parts = [(&records, records.len())];
    let mut table = rows::build(&layout, source, &parts, |records, rows| {
        records.iter().try_for_each(|record| rows.push(record.line, &record.cells))
    })?;
    if filled > 1 {
        table.note(NoteKind::WorksheetChosen { name: name.clone() });
    }
    Ok(table)
}

/// Counts what the parts really unpack to, as an archive may declare any size. Damage is left to the reader.
fn check_packing(path: &Path) -> Result<(), Problem> {
    let Ok(file) = File::open(path) else { return Ok(()) };
    let packed = file.metadata().map_or(0, |metadata| metadata.len());
    let Ok(mut archive) = zip::ZipArchive::new(BufReader::new(file)) else { return Ok(()) };
    let most = limits::most_unpacked(packed, HARMLESS_BYTES);
    let mut unpacked = 0;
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
    Problem::Malformed(format!("not a readable XLSX workbook: {error}")).in_file(path)
}

fn holds_numbers(records: &[Record]) -> bool {
    let numbers = |record: &Record| record.cells.iter().filter(|cell| number::is_number(cell_text(cell))).count();
    records.iter().take(SAMPLE_ROWS).any(|record| numbers(record) > 1)
}

/// Streams the cells: a dense range would let one far-off cell claim gigabytes.
fn read_records(book: &mut Xlsx<BufReader<File>>, sheet: &str, path: &Path) -> Result<Vec<Record>, ReadError> {
    let mut reader = book.worksheet_cells_reader(sheet).map_err(|error| unreadable(path, error))?;
    let mut records = Vec::<Record>::new();
    let mut total = 0;
    let mut values = 0;
    while let Some(cell) = reader.next_cell().map_err(|error| unreadable(path, error))? {
        let text = spell(cell.get_value());
        if text.trim().is_empty() {
            continue;
        }
        let line = cell.get_position().0.saturating_add(1);
        let column = cell.get_position().1 as usize;
        if records.last().is_none_or(|last| last.line < line) {
            records.push(Record { line, cells: ByteRecord::new() });
        }
        let record = records.last_mut().expect("pushed above");
        if record.line != line || record.cells.len() > column {
            return Err(Source { path, separator: None }.error(
                line,
                column,
                Problem::Malformed("the worksheet lists this cell out of order".into()),
            ));
        }
        total = total + column + 1 - record.cells.len();
        values += 1;
        if total > 2 * values + MAX_SPARE_CELLS {
            let cause = format!("the values lie apart by more than the limit of {MAX_SPARE_CELLS} empty cells");
            return Err(Source { path, separator: None }.error(line, column, Problem::Limit(cause)));
        }
        if total > MAX_CELLS {
            let detail = format!("the worksheet has more than the limit of {MAX_CELLS} cells; save it as CSV");
            return Err(Problem::Limit(detail).in_file(path));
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
