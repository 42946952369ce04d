//! Runs of whole rows of delimited text, and their records.

use csv::ByteRecord;
use rayon::prelude::*;

/// Text is parsed in pieces of about this size, in parallel.
const PIECE_BYTES: usize = 1 << 20;

/// A row that is not blank, and its line.
#[derive(Default)]
pub struct Record {
    pub line: u32,
    pub cells: ByteRecord,
}

impl Record {
    /// Whether a quoted cell runs over a line's end.
    pub fn spans_lines(&self) -> bool {
        memchr::memchr(b'\n', self.cells.as_slice().trim_ascii_end()).is_some()
    }

    /// Empty past the row's end.
    pub fn cell(&self, column: usize) -> &str {
        cell_text(self.cells.get(column).unwrap_or_default())
    }
}

/// A cell of a [`Record`], trimmed.
pub fn cell_text(cell: &[u8]) -> &str {
    std::str::from_utf8(cell).expect("cells are cut from text at ASCII marks").trim()
}

/// A line feed, unless the lines end in carriage returns alone.
pub(super) fn line_end(text: &[u8]) -> u8 {
    let inner = text.trim_ascii_end();
    if memchr::memchr(b'\n', inner).is_none() && memchr::memchr(b'\r', inner).is_some() { b'\r' } else { b'\n' }
}

#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub(crate) text: &'a [u8],
    first_line: u32,
    pub(crate) separator: u8,
    pub(crate) newline: u8,
    /// Counted by [`Self::split`].
    pub(crate) lines: usize,
    pub(crate) quotes: usize,
}

impl<'a> Piece<'a> {
    pub fn new(text: &'a str, first_line: u32, separator: u8) -> Self {
        let text = text.as_bytes();
        Self { text, first_line, separator, newline: line_end(text), lines: 0, quotes: 0 }
    }

    pub fn whole(text: &'a str, separator: u8) -> Self {
        Self::new(text, 1, separator)
    }

    /// The rest from a line on, unless a quoted cell may span that line's start.
    pub fn starting_at(self, line: u32) -> Self {
        let Some(skipped) = line.checked_sub(self.first_line + 1) else { return self };
        let Some(end) = memchr::memchr_iter(self.newline, self.text).nth(skipped as usize) else { return self };
        let (before, rest) = self.text.split_at(end + 1);
        if !memchr::memchr_iter(b'"', before).count().is_multiple_of(2) {
            return self;
        }
        Self { text: rest, first_line: line, ..self }
    }

    /// Cuts at line ends that are outside quotes.
    pub(crate) fn split(self) -> Vec<Self> {
        let mut cuts = vec![0];
        let mut cut = 0;
        while cut < self.text.len() {
            let from = cut + PIECE_BYTES;
            let end = self.text.get(from..).and_then(|rest| memchr::memchr(self.newline, rest));
            cut = end.map_or(self.text.len(), |end| from + end + 1);
            cuts.push(cut);
        }
        let count = |cut: &[usize]| {
            [self.newline, b'"'].map(|byte| memchr::memchr_iter(byte, &self.text[cut[0]..cut[1]]).count())
        };
        let counts: Vec<[usize; 2]> = cuts.par_windows(2).map(count).collect();
        let mut pieces = Vec::new();
        let mut open = self;
        let mut start = 0;
        for (&end, [lines, quotes]) in cuts[1..].iter().zip(counts) {
            open =
                Self { text: &self.text[start..end], lines: open.lines + lines, quotes: open.quotes + quotes, ..open };
            if open.quotes.is_multiple_of(2) || end == self.text.len() {
                pieces.push(Self { lines: open.lines + usize::from(open.text.last() != Some(&self.newline)), ..open });
                open = Self { first_line: open.first_line + open.lines as u32, ..self };
                start = end;
            }
        }
        pieces
    }

    /// Each line with its number, without its line end.
    pub fn numbered_lines(self) -> impl Iterator<Item = (u32, &'a [u8])> {
        let mut start = 0;
        let line = move |end: usize| {
            let line = &self.text[std::mem::replace(&mut start, end + 1).min(end)..end];
            line.strip_suffix(b"\r").unwrap_or(line)
        };
        (self.first_line..).zip(memchr::memchr_iter(self.newline, self.text).chain([self.text.len()]).map(line))
    }

    pub fn records(self) -> Records<'a> {
        // A lone carriage return inside a line is text, so that there are never more rows than lines.
        let csv = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(self.separator)
            .terminator(csv::Terminator::Any(self.newline))
            .from_reader(self.text);
        Records { csv, piece: self, counted: 0, line: self.first_line }
    }

    pub fn first_records(self, count: usize) -> Vec<Record> {
        let mut reader = self.records();
        let mut cells = ByteRecord::new();
        std::iter::from_fn(|| reader.next_into(&mut cells).map(|line| Record { line, cells: cells.clone() }))
            .take(count)
            .collect()
    }
}

/// The rows of a [`Piece`], cut into cells.
pub struct Records<'a> {
    csv: csv::Reader<&'a [u8]>,
    piece: Piece<'a>,
    /// Line ends before this byte are counted in `line`.
    counted: usize,
    line: u32,
}

impl Records<'_> {
    /// Reads the next row that is not blank, and returns the line that it ends on.
    pub fn next_into(&mut self, cells: &mut ByteRecord) -> Option<u32> {
        while self.csv.read_byte_record(cells).expect("flexible byte records in memory cannot fail") {
            // The csv crate's own line numbers lag after blank lines.
            let last = self.csv.position().byte() as usize - 1;
            self.line += memchr::memchr_iter(self.piece.newline, &self.piece.text[self.counted..last]).count() as u32;
            self.counted = last;
            if !cells.as_slice().trim_ascii().is_empty() {
                return Some(self.line);
            }
        }
        None
    }
}
