//! Plaintexts and keys that files keep beside their traces.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use laocoon_tables::ReadError;
use ndarray::Array2;

use crate::{Block, Buffer, InMemory, Stimuli, TraceInfo, TraceSource, for_each_trace};

/// The names of plaintexts, then those of keys. An earlier one wins.
pub(super) const STIMULUS_NAMES: [&[&str]; 2] = [
    &["plaintext", "plaintexts", "textin", "textins", "plain", "ptxt", "pt", "pts", "input", "inputs"],
    &["key", "keys", "keylist", "knownkey"],
];
/// What else is kept of each run, and is not read.
pub(super) const OTHER_NAMES: [&str; 12] = [
    "ciphertext",
    "ciphertexts",
    "textout",
    "textouts",
    "cipher",
    "ctxt",
    "ct",
    "cts",
    "output",
    "outputs",
    "mask",
    "masks",
];
/// The most bytes of a stimulus: those of an 8,192-bit number.
const MAX_WIDTH: usize = 1024;

/// Numbers that may be a stimulus of each trace, or one for them all.
pub(super) struct ByteRows {
    numbers: Arc<dyn TraceSource>,
    width: usize,
}

impl ByteRows {
    /// `None` unless the numbers fit this many traces. A single row is a stimulus that every trace shares, unless
    /// `may_be_column` and it has a number for each.
    pub fn new(numbers: Arc<dyn TraceSource>, traces: usize, may_be_column: bool) -> Option<Self> {
        let info = numbers.info();
        let is_column = may_be_column && info.traces == 1 && info.samples == traces;
        let width = if is_column { 1 } else { info.samples };
        let fits = (info.traces == traces || info.traces == 1) && (1..=MAX_WIDTH).contains(&width);
        if fits { Some(Self { numbers, width }) } else { None }
    }

    /// From hexadecimal text of one length.
    pub fn from_hex<'a>(cells: impl Iterator<Item = &'a str>, traces: usize) -> Option<Self> {
        let bytes = |cell: &str| {
            let digits = cell.trim_start_matches("0x").chars().filter(|letter| !matches!(letter, ' ' | ':'));
            let digits: Vec<u32> = digits.map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
            let (pairs, []) = digits.as_chunks() else { return None };
            Some(pairs.iter().map(|[high, low]| (high << 4 | low) as u8).collect_vec())
        };
        let rows: Vec<Vec<u8>> = cells.map(bytes).collect::<Option<_>>()?;
        let width = rows.iter().map(Vec::len).all_equal_value().ok().filter(|&width| width > 0)?;
        Self::new(Arc::new(InMemory::new(rows.concat(), width)), traces, false)
    }

    /// `None` if any number is no byte. Java's are signed.
    fn read(&self, traces: usize) -> Result<Option<Array2<u8>>, ReadError> {
        let mut bytes = Vec::new();
        let mut are_bytes = true;
        for_each_trace(&*self.numbers, 0..self.numbers.info().traces, |_, values| {
            are_bytes &= values.iter().all(|value| value.fract() == 0.0 && (-128.0..256.0).contains(value));
            bytes.extend(values.iter().map(|&value| value as i16 as u8));
        })?;
        if !are_bytes {
            return Ok(None);
        }
        if bytes.len() == self.width {
            bytes = bytes.repeat(traces);
        }
        Ok(Array2::from_shape_vec((traces, self.width), bytes).ok())
    }
}

/// The samples with their plaintexts and keys, which are read when first asked for.
pub(super) fn with_stimuli(samples: Arc<dyn TraceSource>, rows: [Option<ByteRows>; 2]) -> Arc<dyn TraceSource> {
    if rows.iter().all(Option::is_none) {
        return samples;
    }
    Arc::new(Stimulated { samples, rows, stimuli: OnceLock::new() })
}

struct Stimulated {
    samples: Arc<dyn TraceSource>,
    rows: [Option<ByteRows>; 2],
    stimuli: OnceLock<Result<Stimuli, ReadError>>,
}

impl TraceSource for Stimulated {
    fn info(&self) -> &TraceInfo {
        self.samples.info()
    }

    fn read<'a>(&'a self, traces: Range<usize>, buffer: &'a mut Buffer) -> Result<Block<'a>, ReadError> {
        self.samples.read(traces, buffer)
    }

    fn stimuli_of(&self, traces: Range<usize>) -> Result<Stimuli, ReadError> {
        let read = |rows: &Option<ByteRows>| rows.as_ref().map_or(Ok(None), |rows| rows.read(self.info().traces));
        let [plaintexts, keys] = &self.rows;
        let all = self.stimuli.get_or_init(|| Ok(Stimuli { plaintexts: read(plaintexts)?, keys: read(keys)? }));
        all.as_ref().map(|all| all.of_traces(traces)).map_err(ReadError::clone)
    }
}
