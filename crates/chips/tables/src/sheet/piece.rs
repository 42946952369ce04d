//! Runs of whole rows of delimited text, and their records.

use csv::ByteRecord;
use rayon::prelude::*;

use super::Record;

/// Text is parsed in pieces of about this size, in parallel.
const PIECE_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub text: &'a [u8],
    pub first_line: u32,
    pub separator: u8,
    pub newline: u8,
    /// Counted by [`Self::split`].
    pub lines: usize,
    pub quotes: usize,
}

impl<'a> Piece<'a> {
    pub fn whole(text: &'a str, separator: u8) -> Self {
        let newline = if text.contains('\n') { b'\n' } else { b'\r' };
        Self { text: text.as_bytes(), first_line: 1, separator, newline, lines: 0, quotes: 0 }
    }

    /// The rest from a line on, unless a quoted cell may span that line's start.
    pub fn starting_at(self, line: u32) -> Self {
        let start =
            (line as usize).checked_sub(2).and_then(|ends| memchr::memchr_iter(self.newline, self.text).nth(ends));
        let start = start
            .map(|end| end + 1)
            .filter(|&start| memchr::memchr_iter(b'"', &self.text[..start]).count().is_multiple_of(2));
        start.map_or(self, |start| Self { text: &self.text[start..], first_line: line, ..self })
    }

    /// Cuts at line ends that are outside quotes.
    pub fn split(self) -> Vec<Self> {
        let next_cut = |&start: &usize| {
            let from = start + PIECE_BYTES;
            let end = self.text.get(from..).and_then(|rest| memchr::memchr(self.newline, rest));
            (start < self.text.len()).then(|| end.map_or(self.text.len(), |end| from + end + 1))
        };
        let cuts: Vec<usize> = std::iter::successors(Some(0), next_cut).collect();
        let count = |cut: &[usize]| {
            [self.newline, b'"'].map(|byte| memchr::memchr_iter(byte, &self.text[cut[0]..cut[1]]).count())
        };
        let counts: Vec<[usize; 2]> = cuts.par_windows(2).map(count).collect();
        let (mut pieces, mut open, mut start) = (Vec::new(), self, 0);
        for (&end, [lines, quotes]) in cuts[1..].iter().zip(counts) {
            open =
                Self { text: &self.text[start..end], lines: open.lines + lines, quotes: open.quotes + quotes, ..open };
            if open.quotes % 2 == 0 || end == self.text.len() {
                pieces.push(Self { lines: open.lines + usize::from(open.text.last() != Some(&self.newline)), ..open });
                (open, start) = (Self { first_line: open.first_line + open.lines as u32, ..self }, end);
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

    pub fn reader(self) -> Reader<'a> {
        // A lone carriage return inside a line is text, so that there are never more rows than lines.
        let csv = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(self.separator)
            .terminator(csv::Terminator::Any(self.newline))
            .from_reader(self.text);
        Reader { csv, piece: self, counted: 0, line: self.first_line }
    }

    pub fn first_records(self, count: usize) -> Vec<Record> {
        let (mut reader, mut cells) = (self.reader(), ByteRecord::new());
        std::iter::from_fn(|| reader.next_into(&mut cells).map(|line| Record { line, cells: cells.clone() }))
            .take(count)
            .collect()
    }
}

pub(super) struct Reader<'a> {
    csv: csv::Reader<&'a [u8]>,
    piece: Piece<'a>,
    /// Line ends before this byte are counted in `line`.
    counted: usize,
    line: u32,
}

impl Reader<'_> {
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
