//! CSV, TSV and their relatives.

use std::borrow::Cow;
use std::path::Path;

use csv::ByteRecord;
use itertools::Itertools;

use super::layout::Layout;
use super::piece::Piece;
use super::rows::{self, Rows};
use super::{SAMPLE_ROWS, Source, cell_text, number};
use crate::{ReadError, ReadOptions, Table, limits};

const MAX_FILE_BYTES: u64 = 8 << 30;
/// From this size on a file is mapped, which saves a copy of it.
const MAPPED_BYTES: u64 = 16 << 20;
/// In order of preference: a comma may also be a decimal mark, and a space may be padding.
const SEPARATORS: [u8; 5] = *b"\t;|, ";
/// How gzip, zip, Zstandard and xz files start.
const PACKED_STARTS: [&[u8]; 4] = [b"\x1f\x8b", b"PK\x03\x04", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ"];

pub(super) fn read(path: &Path, options: &ReadOptions) -> Result<Table, ReadError> {
    let unreadable = |error| ReadError::new(path, error);
    let size = std::fs::metadata(path).map_err(unreadable)?.len();
    if size > MAX_FILE_BYTES {
        return Err(ReadError::new(path, "the file is larger than the limit of 8 GiB; split it"));
    }
    if size < MAPPED_BYTES {
        return parse(path, &std::fs::read(path).map_err(unreadable)?, options);
    }
    let file = std::fs::File::open(path).map_err(unreadable)?;
    // SAFETY: the map is only read, and only during this call. Like any reader, this relies on no other
    // program rewriting the file meanwhile.
    #[allow(unsafe_code)]
    let bytes = unsafe { memmap2::Mmap::map(&file) }.map_err(unreadable)?;
    parse(path, &bytes, options)
}

pub(crate) fn parse(path: &Path, bytes: &[u8], options: &ReadOptions) -> Result<Table, ReadError> {
    if PACKED_STARTS.iter().any(|start| bytes.starts_with(start)) {
        return Err(ReadError::new(
            path,
            "the file is compressed; unpack it first, or name it .xlsx if it is a workbook",
        ));
    }
    let text = laocoon_core::text::decode(bytes);
    let is_damaged = matches!(&text, Cow::Owned(decoded) if decoded.contains('\u{fffd}'));
    if is_damaged || text.bytes().take(1024).any(|byte| byte == 0) {
        let line = text.split('\n').take_while(|line| !line.contains(['\u{fffd}', '\0'])).count() + 1;
        return Err(ReadError::at(path, line, "this is not text in a known encoding; save the file as CSV UTF-8"));
    }
    for (number, line) in Piece::whole(&text, b',').numbered_lines().take(SAMPLE_ROWS) {
        limits::check_width(line).map_err(|cause| ReadError::at(path, number, cause))?;
    }
    let separator = find_separator(&text);
    let (text, separator) = without_alignment(&text, separator);
    let source = Source { path, separator: Some(separator) };
    let whole = Piece::whole(&text, separator);
    let layout = Layout::infer(&whole.first_records(SAMPLE_ROWS), source, options)?;
    // Every field takes a byte, which bounds the rows of a file that is mostly blank lines.
    let most_rows = |piece: Piece| piece.lines.min(piece.text.len() / layout.columns.len().max(1) + 1);
    let pieces =
        whole.starting_at(layout.first_line).split().into_iter().map(|piece| (piece, most_rows(piece))).collect_vec();
    rows::build(&layout, source, &pieces, |&piece, rows| {
        if piece.quotes == 0 {
            convert_lines(piece, layout.first_line, rows)
        } else {
            convert_records(piece, path, rows)
        }
    })
}

/// Without quotes, a line is a row and a separator always ends a cell.
fn convert_lines(piece: Piece, first_line: u32, rows: &mut Rows) -> Result<(), ReadError> {
    let mut cells = ByteRecord::new();
    for (line, text) in piece.numbered_lines().filter(|&(line, _)| line >= first_line) {
        if !rows.push_plain(line, text, piece.separator) {
            cells.clear();
            cells.extend(text.split(|&byte| byte == piece.separator));
            rows.push(line, &cells)?;
        }
    }
    Ok(())
}

fn convert_records(piece: Piece, path: &Path, rows: &mut Rows) -> Result<(), ReadError> {
    let (mut reader, mut cells) = (piece.reader(), ByteRecord::new());
    while let Some(line) = reader.next_into(&mut cells) {
        let swallowed =
            if piece.quotes % 2 == 1 { memchr::memchr_iter(piece.newline, cells.as_slice()).count() as u32 } else { 0 };
        if swallowed > 1 {
            return Err(ReadError::at(path, (line + 1).saturating_sub(swallowed), "a quotation mark is never closed"));
        }
        rows.push(line, &cells)?;
    }
    Ok(())
}

/// The separator that splits most rows, and leaves the largest share of numbers.
pub fn find_separator(text: &str) -> u8 {
    let lines =
        Piece::whole(text, b',').numbered_lines().map(|(_, line)| line).filter(|line| !line.trim_ascii().is_empty());
    let lines = lines.take(SAMPLE_ROWS).collect_vec();
    let sample = lines[lines.len() / 2..].iter().rev().take(8).map(|line| String::from_utf8_lossy(line)).join("\n");
    let share_of_numbers = |separator: u8| {
        let (text, separator) = without_alignment(&sample, separator);
        let records = Piece::whole(&text, separator).first_records(SAMPLE_ROWS);
        let split = records.iter().filter(|record| record.cells.len() > 1).count();
        let cells = records
            .iter()
            .flat_map(|record| &record.cells)
            .map(cell_text)
            .filter(|cell| !cell.is_empty())
            .collect_vec();
        (2 * split > records.len())
            .then(|| cells.iter().filter(|cell| number::is_number(cell)).count() as f64 / cells.len() as f64)
    };
    let present = SEPARATORS.into_iter().filter(|mark| sample.as_bytes().contains(mark)).collect_vec();
    if present == b"," {
        return b',';
    }
    let scored = present.into_iter().filter_map(|mark| Some((mark, share_of_numbers(mark)?)));
    // Spaces inside dates and names would outscore a true separator, so they are the last resort.
    let best =
        scored.reduce(
            |best, next| if next.1 > best.1 && (next.0 != b' ' || best.1 == 0.0 && next.1 > 0.5) { next } else { best },
        );
    best.map_or(b',', |(separator, _)| separator)
}

/// Columns aligned with runs of spaces, as tab-separated text.
fn without_alignment(text: &str, separator: u8) -> (Cow<'_, str>, u8) {
    if separator != b' ' {
        return (text.into(), separator);
    }
    let tabbed = |line: &str| line.trim_start_matches("# ").split_ascii_whitespace().join("\t");
    (text.lines().map(tabbed).join("\n").into(), b'\t')
}
