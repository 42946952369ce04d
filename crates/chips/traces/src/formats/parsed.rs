//! Parsed samples on their way to the spool, which takes each file in one piece.

use std::io::{self, BufWriter, Seek, Write};

use crate::TraceInfo;
use crate::formats::contents::Input;
use crate::storage::{Storage, Stored};

pub(super) struct Parsed(BufWriter<tempfile::SpooledTempFile>);

impl Parsed {
    pub fn new() -> Self {
        Self(BufWriter::with_capacity(1 << 16, tempfile::spooled_tempfile(16 << 20)))
    }

    pub fn push(&mut self, value: f64) -> io::Result<()> {
        self.0.write_all(&value.to_le_bytes())
    }

    pub fn finish(self, info: TraceInfo, input: &Input) -> io::Result<Stored> {
        let mut file = self.0.into_inner()?;
        file.rewind()?;
        let start = input.spool.append(file)?.start;
        Ok(Stored { storage: Storage::Spool(input.spool.clone()), ..Stored::new(info, input.path, start) })
    }
}
