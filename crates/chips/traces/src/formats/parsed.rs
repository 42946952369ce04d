//! Parsed samples on their way to the spool, which takes each file in one piece.

use std::io::{self, BufWriter, Read, Seek, Write};

use laocoon_tables::NoteKind;

use super::contents::{Cause, Input};
use crate::TraceInfo;
use crate::sample::Mark;
use crate::storage::{Storage, Stored};

/// A sample that is marked as over range is read as the highest or the lowest of the others, as if it were clipped.
pub(super) struct Parsed {
    output: BufWriter<tempfile::SpooledTempFile>,
    lowest: f64,
    highest: f64,
    has_marks: bool,
}

impl Parsed {
    pub fn new() -> Self {
        let output = BufWriter::with_capacity(1 << 16, tempfile::spooled_tempfile(16 << 20));
        Self { output, lowest: f64::INFINITY, highest: f64::NEG_INFINITY, has_marks: false }
    }

    pub fn push(&mut self, sample: f64) -> io::Result<()> {
        let value = match Mark::of(sample) {
            Some(Mark::Above) => f64::INFINITY,
            Some(Mark::Below) => f64::NEG_INFINITY,
            Some(Mark::Lost) => f64::NAN,
            None => {
                self.lowest = self.lowest.min(sample);
                self.highest = self.highest.max(sample);
                sample
            }
        };
        self.has_marks |= value.is_infinite();
        self.output.write_all(&value.to_le_bytes())
    }

    pub fn notes(&self) -> Option<NoteKind> {
        if self.has_marks { Some(NoteKind::OverRange) } else { None }
    }

    pub fn finish(self, info: TraceInfo, input: &Input) -> Result<Stored, Cause> {
        let mut file = self.output.into_inner()?;
        file.rewind()?;
        if self.has_marks {
            if self.lowest > self.highest {
                return Err("every sample is over range".into());
            }
            let mut clipped = Self::new();
            let mut marked = io::BufReader::new(file);
            let mut bytes = [0; 8];
            while marked.read(&mut bytes[..1])? == 1 {
                marked.read_exact(&mut bytes[1..])?;
                clipped.push(f64::from_le_bytes(bytes).clamp(self.lowest, self.highest))?;
            }
            return clipped.finish(info, input);
        }
        let start = input.spool.append(file)?.start;
        Ok(Stored { storage: Storage::Spool(input.spool.clone()), ..Stored::new(info, input.path, start) })
    }
}
