//! CSV, TSV and their relatives.

use std::borrow::Cow;
use std::path::Path;

use csv::ByteRecord;
use itertools::Itertools;
use rayon::prelude::*;

use super::layout::Layout;
use super::rows::Rows;
use super::{Record, SAMPLE_ROWS, Source, cell_text, number};
use crate::{ReadError, ReadOptions, Table};

const MAX_FILE_BYTES: u64 = 8 << 30;
/// Text is parsed in pieces of about this size, in parallel.
const PIECE_BYTES: usize = 1 << 20;
/// In order of preference: a comma may also be a decimal mark, and a space may be padding.
const SEPARATORS: [u8; 5] = *b"\t;|, ";

pub(super) fn read(path: &Path, options: &ReadOptions) -> Result<Table, ReadError> {
    let unreadable = |error| ReadError::new(path, error);
    if std::fs::metadata(path).map_err(unreadable)?.len() > MAX_FILE_BYTES {
        return Err(ReadError::new(path, "the file is larger than the limit of 8 GiB; split it"));
    }
    parse(path, &std::fs::read(path).map_err(unreadable)?, options)
}

pub(crate) fn parse(path: &Path, bytes: &[u8], options: &ReadOptions) -> Result<Table, ReadError> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed || memchr::memchr(0, text.as_bytes()).is_some() {
        let line = text.split('\n').take_while(|line| !line.contains(['\u{fffd}', '\0'])).count() + 1;
        return Err(ReadError::at(path, line, "this is not UTF-8 text; save the file as CSV UTF-8"));
    }
    let separator = find_separator(&text);
    let (text, separator) = without_alignment(&text, separator);
    let source = Source { path, separator: Some(separator) };
    let whole = Piece::whole(&text, separator);
    let layout = Layout::infer(&whole.first_records(SAMPLE_ROWS), source, options)?;
    let convert = |piece: &Piece| {
        let mut rows = Rows::new(&layout, source);
        let unpaired_quote = memchr::memchr_iter(b'"', piece.text).count() % 2 == 1;
        let (mut reader, mut cells) = (piece.reader(), ByteRecord::new());
        while let Some(line) = reader.next_into(&mut cells) {
            let swallowed =
                if unpaired_quote { memchr::memchr_iter(piece.newline, cells.as_slice()).count() as u32 } else { 0 };
            if swallowed > 1 {
                return Err(ReadError::at(
                    path,
                    (line + 1).saturating_sub(swallowed),
                    "a quotation mark is never closed",
                ));
            }
            rows.push(line, &cells)?;
        }
        Ok(rows)
    };
    let pieces = whole.split();
    let mut rows = convert(&pieces[0])?;
    // A few pieces at a time, so that no second copy of the whole table exists.
    for wave in pieces[1..].chunks(8 * rayon::current_num_threads()) {
        for part in wave.par_iter().map(convert).collect::<Vec<_>>() {
            rows.append(part?)?;
        }
    }
    Ok(rows.into_table())
}

/// The separator that splits most rows, and leaves the largest share of numbers.
pub fn find_separator(text: &str) -> u8 {
    let is_line_end = |c| c == '\n' || c == '\r';
    let lines = text.split(is_line_end).filter(|line| !line.trim().is_empty()).take(SAMPLE_ROWS).collect_vec();
    let sample = lines[lines.len() / 2..].iter().rev().take(8).join("\n");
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
    let scored = SEPARATORS
        .into_iter()
        .filter(|&mark| sample.as_bytes().contains(&mark))
        .filter_map(|mark| Some((mark, share_of_numbers(mark)?)));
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

/// A run of whole rows.
#[derive(Clone, Copy)]
struct Piece<'a> {
    text: &'a [u8],
    first_line: u32,
    separator: u8,
    newline: u8,
}

impl<'a> Piece<'a> {
    fn whole(text: &'a str, separator: u8) -> Self {
        let newline = if text.contains('\n') { b'\n' } else { b'\r' };
        Self { text: text.as_bytes(), first_line: 1, separator, newline }
    }

    /// Cuts at line ends that are outside quotes.
    fn split(mut self) -> Vec<Self> {
        let mut pieces = Vec::new();
        while self.text.len() > PIECE_BYTES {
            let (mut counted, mut quotes) = (0, 0);
            let mut ends =
                memchr::memchr_iter(self.newline, &self.text[PIECE_BYTES..]).map(|end| PIECE_BYTES + end + 1);
            let outside_quotes = |&end: &usize| {
                quotes += memchr::memchr_iter(b'"', &self.text[counted..end]).count();
                counted = end;
                quotes % 2 == 0
            };
            let Some(end) = ends.find(outside_quotes) else { break };
            let (text, rest) = self.text.split_at(end);
            pieces.push(Self { text, ..self });
            self.first_line += memchr::memchr_iter(self.newline, text).count() as u32;
            self.text = rest;
        }
        pieces.push(self);
        pieces
    }

    fn reader(self) -> Reader<'a> {
        let csv = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(self.separator)
            .from_reader(self.text);
        Reader { csv, piece: self, counted: 0, line: self.first_line }
    }

    fn first_records(self, count: usize) -> Vec<Record> {
        let mut reader = self.reader();
        let next = || {
            let mut cells = ByteRecord::new();
            reader.next_into(&mut cells).map(|line| Record { line, cells })
        };
        std::iter::from_fn(next).take(count).collect()
    }
}

struct Reader<'a> {
    csv: csv::Reader<&'a [u8]>,
    piece: Piece<'a>,
    /// Line ends before this byte are counted in `line`.
    counted: usize,
    line: u32,
}

impl Reader<'_> {
    /// Reads the next row that is not blank, and returns the line that it ends on.
    fn next_into(&mut self, cells: &mut ByteRecord) -> Option<u32> {
        while self.csv.read_byte_record(cells).expect("flexible byte records in memory cannot fail") {
            // The csv crate's own line numbers lag after blank lines and CRLF.
            let last = self.csv.position().byte() as usize - 1;
            self.line += memchr::memchr_iter(self.piece.newline, &self.piece.text[self.counted..last]).count() as u32;
            self.counted = last;
            if !cells.as_slice().iter().all(u8::is_ascii_whitespace) {
                return Some(self.line);
            }
        }
        None
    }
}
