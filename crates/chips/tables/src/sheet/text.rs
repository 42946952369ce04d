//! A table from CSV, TSV and their relatives: whole, or in parts.

use std::path::{Path, PathBuf};

use csv::ByteRecord;
use itertools::Itertools;

use super::layout::Layout;
use super::rows::{self, Rows};
use super::source::Source;
use crate::delimited::{
    Blocks, Piece, SAMPLE_ROWS, check_not_packed, decode_checked, find_separator, without_alignment,
};
use crate::{Problem, ReadError, ReadOptions, Table};

const MAX_FILE_BYTES: u64 = 8 << 30;
/// From this size on a file is mapped, which saves a copy of it.
const MAPPED_BYTES: u64 = 16 << 20;
const PART_BYTES: usize = 24 << 20;

pub(super) fn read(path: &Path, options: &ReadOptions) -> Result<Table, ReadError> {
    let unreadable = |error| ReadError::io(path, error);
    let size = std::fs::metadata(path).map_err(unreadable)?.len();
    if size > MAX_FILE_BYTES {
        return Err(Problem::Limit("the file is larger than the limit of 8 GiB; split it".into()).in_file(path));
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

fn parse(path: &Path, bytes: &[u8], options: &ReadOptions) -> Result<Table, ReadError> {
    check_not_packed(path, bytes)?;
    Parser::new(path, options).convert(&decode_checked(path, bytes, 1)?, 1)
}

/// The table of a text file, some rows at a time, in memory that does not grow with the file. The first part has rows.
pub struct TableParts<'a> {
    blocks: Blocks,
    parser: Parser<'a>,
}

impl<'a> TableParts<'a> {
    pub fn open(path: &Path, options: &'a ReadOptions) -> Result<Self, ReadError> {
        Ok(Self { blocks: Blocks::open(path)?, parser: Parser::new(path, options) })
    }
}

impl Iterator for TableParts<'_> {
    type Item = Result<Table, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        let block = self.blocks.next(PART_BYTES).transpose()?;
        Some(block.and_then(|block| self.parser.convert(&block.text, block.first_line)))
    }
}

/// Converts a file's text in order. The separator and the layout are worked out from the first.
struct Parser<'a> {
    path: PathBuf,
    options: &'a ReadOptions,
    separator: Option<u8>,
    layout: Option<Layout>,
}

impl<'a> Parser<'a> {
    fn new(path: &Path, options: &'a ReadOptions) -> Self {
        Self { path: path.to_owned(), options, separator: None, layout: None }
    }

    fn convert(&mut self, text: &str, first_line: u32) -> Result<Table, ReadError> {
        let separator = *self.separator.get_or_insert_with(|| find_separator(text));
        let (text, separator) = without_alignment(text, separator);
        let source = Source { path: &self.path, separator: Some(separator) };
        let whole = Piece::new(&text, first_line, separator);
        let layout = match &mut self.layout {
            Some(layout) => layout,
            unknown => unknown.insert(Layout::infer(&whole.first_records(SAMPLE_ROWS), source, self.options)?),
        };
        // Every field takes a byte, which bounds the rows of a file that is mostly blank lines.
        let most_rows = |piece: Piece| piece.lines.min(piece.text.len() / layout.columns.len().max(1) + 1);
        let pieces = whole.starting_at(layout.first_line).split();
        let pieces = pieces.into_iter().map(|piece| (piece, most_rows(piece))).collect_vec();
        rows::build(layout, source, &pieces, |&piece, rows| {
            if piece.quotes == 0 {
                convert_lines(piece, layout.first_line, rows)
            } else {
                convert_records(piece, source.path, rows)
            }
        })
    }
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
    let mut reader = piece.records();
    let mut cells = ByteRecord::new();
    while let Some(line) = reader.next_into(&mut cells) {
        let swallowed =
            if piece.quotes % 2 == 1 { memchr::memchr_iter(piece.newline, cells.as_slice()).count() as u32 } else { 0 };
        if swallowed > 1 {
            return Err(Problem::UnclosedQuote.at(path, (line + 1).saturating_sub(swallowed)));
        }
        rows.push(line, &cells)?;
    }
    Ok(())
}
