//! From a file's bytes to text, whole or a block at a time.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use laocoon_core::text::{decode, decoding_reader};

use super::piece::{Piece, line_end};
use super::separator::SAMPLE_ROWS;
use crate::error::{Problem, ReadError};
use crate::limits;

const MAX_LINE_BYTES: usize = 256 << 20;
/// A binary file has a zero byte within this many.
const SNIFFED_BYTES: usize = 1024;

pub(crate) fn check_not_packed(path: &Path, start: &[u8]) -> Result<(), ReadError> {
    crate::foreign::check_start(start).map_err(|cause| cause.in_file(path))
}

/// Refuses what is not text, and first lines with too many fields.
pub(crate) fn decode_checked<'a>(path: &Path, bytes: &'a [u8], first_line: u32) -> Result<Cow<'a, str>, ReadError> {
    let text = decode(bytes);
    let is_damaged = matches!(&text, Cow::Owned(decoded) if decoded.contains('\u{fffd}'));
    if is_damaged || text.bytes().take(SNIFFED_BYTES).any(|byte| byte == 0) {
        let sound_lines = text.split('\n').take_while(|line| !line.contains(['\u{fffd}', '\0'])).count();
        return Err(Problem::NotText.at(path, first_line as usize + sound_lines));
    }
    for (number, line) in Piece::new(&text, first_line, b',').numbered_lines().take(SAMPLE_ROWS) {
        limits::check_width(line).map_err(|cause| cause.at(path, number))?;
    }
    Ok(text)
}

/// Whole lines of a file.
pub struct Block<'a> {
    pub text: Cow<'a, str>,
    pub first_line: u32,
}

/// Reads a text file of any size in bounded memory.
pub struct Blocks {
    path: PathBuf,
    input: Box<dyn Read>,
    /// The block that was last handed out, then the start of the next.
    bytes: Vec<u8>,
    handed_out: usize,
    next_line: u32,
}

impl Blocks {
    pub fn open(path: &Path) -> Result<Self, ReadError> {
        laocoon_core::inputs::note(path);
        let unreadable = |error| ReadError::io(path, error);
        let mut file = BufReader::new(File::open(path).map_err(unreadable)?);
        check_not_packed(path, file.fill_buf().map_err(unreadable)?)?;
        let input = Box::new(decoding_reader(file).map_err(unreadable)?);
        Ok(Self { path: path.to_owned(), input, bytes: Vec::new(), handed_out: 0, next_line: 1 })
    }

    /// The next lines, which fill at least `size` bytes unless they are the last; `None` at the file's end.
    pub fn next(&mut self, size: usize) -> Result<Option<Block<'_>>, ReadError> {
        self.bytes.drain(..self.handed_out);
        self.handed_out = self.fill(size)?;
        if self.handed_out == 0 {
            return Ok(None);
        }
        let bytes = &self.bytes[..self.handed_out];
        let first_line = self.next_line;
        let lines = memchr::memchr_iter(line_end(&self.bytes), bytes).count();
        // Half of the range, so that counting within a block cannot overflow.
        let most_lines = u32::MAX as usize / 2;
        if first_line as usize + lines > most_lines {
            return Err(
                Problem::Limit(format!("the file has more than the limit of {most_lines} lines")).in_file(&self.path)
            );
        }
        self.next_line += lines as u32;
        Ok(Some(Block { text: decode_checked(&self.path, bytes, first_line)?, first_line }))
    }

    /// Reads on to the end of a line or of the file, and returns how many of the bytes are whole lines.
    fn fill(&mut self, size: usize) -> Result<usize, ReadError> {
        loop {
            // The line that passes `size` seldom needs more than the margin. Doubling keeps a long one linear.
            let wanted = (size + size / 8).max(self.bytes.len());
            let read = self.input.by_ref().take(wanted as u64).read_to_end(&mut self.bytes);
            if read.map_err(|error| ReadError::io(&self.path, error))? < wanted {
                return Ok(self.bytes.len());
            }
            if let Some(end) = memchr::memrchr(line_end(&self.bytes), &self.bytes)
                && end + 1 >= size
            {
                return Ok(end + 1);
            }
            if self.bytes.len() >= size + MAX_LINE_BYTES {
                let detail = format!("a line is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20);
                return Err(Problem::Limit(detail).in_file(&self.path));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_of_any_size_give_the_same_numbered_lines() {
        let lines = ["time,µV", "", "0,1.25", "a much longer line than the others", "1,2"];
        let expected: Vec<_> = (1..).zip(lines.map(str::to_owned)).filter(|(_, line)| !line.is_empty()).collect();
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.csv");
        for newline in ["\n", "\r\n", "\r"] {
            std::fs::write(&path, lines.join(newline)).unwrap();
            for size in 1..80 {
                let mut blocks = Blocks::open(&path).unwrap();
                let mut found = Vec::new();
                while let Some(block) = blocks.next(size).unwrap() {
                    assert!(block.text.len() >= size || block.text.ends_with("1,2"));
                    let piece = Piece::new(&block.text, block.first_line, b',');
                    found.extend(piece.numbered_lines().map(|(number, line)| (number, decode(line).trim().to_owned())));
                }
                found.retain(|(_, line)| !line.is_empty());
                assert_eq!(found, expected, "{newline:?} in blocks of {size}");
            }
        }
    }
}
