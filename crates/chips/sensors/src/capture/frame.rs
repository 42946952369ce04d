//! The line that a board sends for each sweep of its rings.

use crate::network::MOST_RINGS;

pub(crate) const PROTOCOL: u8 = 1;
const HEADER_WORDS: usize = 3;
const DIGITS: usize = 8;
pub(super) const LONGEST_LINE: usize = (HEADER_WORDS + MOST_RINGS + 1) * DIGITS + 2;
const HAS_LOAD: u8 = 1;
const OVERFLOW: u32 = 1 << 31;

#[derive(Debug, PartialEq)]
pub(super) struct Frame {
    pub has_load: bool,
    /// The byte that it answers.
    pub request: u8,
    /// `None` where the counter overflowed.
    pub megahertz: Vec<Option<f64>>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Flaw {
    Damaged,
    OtherProtocol(u8),
}

impl Frame {
    /// Whatever stands before the last colon is the rest of an earlier frame.
    pub fn parse(line: &[u8]) -> Result<Self, Flaw> {
        let words = checked_words(line).ok_or(Flaw::Damaged)?;
        let [kind, request, rings @ ..] = words.first().ok_or(Flaw::Damaged)?.to_be_bytes();
        if kind >> 4 != PROTOCOL {
            return Err(Flaw::OtherProtocol(kind >> 4));
        }
        let &[_, clock_hz, window_cycles, ref counts @ ..] = words.as_slice() else { return Err(Flaw::Damaged) };
        if counts.is_empty() || counts.len() != usize::from(u16::from_be_bytes(rings)) || window_cycles == 0 {
            return Err(Flaw::Damaged);
        }
        let megahertz = |&count: &u32| match count & OVERFLOW {
            0 => Some(f64::from(count) * f64::from(clock_hz) / (f64::from(window_cycles) * 1e6)),
            _ => None,
        };
        Ok(Self { has_load: kind & HAS_LOAD != 0, request, megahertz: counts.iter().map(megahertz).collect() })
    }
}

fn checked_words(line: &[u8]) -> Option<Vec<u32>> {
    let digits = &line[line.iter().rposition(|&byte| byte == b':')? + 1..];
    let (chunks, []) = digits.as_chunks::<DIGITS>() else { return None };
    let word = |chunk: &[u8; DIGITS]| u32::from_str_radix(str::from_utf8(chunk).ok()?, 16).ok();
    let mut words: Vec<u32> = chunks.iter().map(word).collect::<Option<_>>()?;
    let checksum = words.pop()?;
    if checksum == crc32fast::hash(&digits[..digits.len() - DIGITS]) { Some(words) } else { None }
}
