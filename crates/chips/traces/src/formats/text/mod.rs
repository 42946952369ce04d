//! Traces as text: a trace a row, or a column against time as oscilloscopes export it.

mod columns;
mod head;
mod rows;

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use laocoon_core::text::decoding_reader;
use laocoon_tables::ReadOptions;

use super::{Cause, Contents, Input, extension};
use crate::TraceInfo;
use crate::storage::{Storage, Stored};
use head::Head;
pub(super) use rows::{classify_header, read_table, read_workbook};

/// What a text file or workbook holds, judged by its first lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Text {
    Manifest,
    /// A table whose header counts samples.
    TraceRows,
    /// Samples down a column, as an oscilloscope exports them.
    Export,
    /// Numbers that could as well be ring frequencies.
    Numbers,
}

fn is_workbook(path: &Path) -> bool {
    extension(path).starts_with("xls")
}

fn open(path: &Path) -> io::Result<BufReader<impl Read + use<>>> {
    Ok(BufReader::with_capacity(1 << 16, decoding_reader(File::open(path)?)?))
}

pub(crate) fn classify_text(path: &Path, options: &ReadOptions) -> Text {
    if is_workbook(path) {
        return rows::classify_workbook(path, options);
    }
    Head::read(path).map_or(Text::Numbers, |head| head.classify())
}

pub(super) fn read(input: &Input) -> Result<Contents, Cause> {
    if is_workbook(input.path) {
        return read_workbook(input);
    }
    let head = Head::read(input.path)?;
    if input.options.table.transpose || head.runs_down_columns() {
        columns::read(input, &head)
    } else {
        rows::read(input)
    }
}

/// Parsed samples on their way to the spool, which takes each file in one piece.
struct Parsed(BufWriter<tempfile::SpooledTempFile>);

impl Parsed {
    fn new() -> Self {
        Self(BufWriter::with_capacity(1 << 16, tempfile::spooled_tempfile(16 << 20)))
    }

    fn push(&mut self, value: f64) -> io::Result<()> {
        self.0.write_all(&value.to_le_bytes())
    }

    fn finish(self, info: TraceInfo, input: &Input) -> io::Result<Stored> {
        let mut file = self.0.into_inner()?;
        file.rewind()?;
        let start = input.spool.append(file)?.start;
        Ok(Stored { storage: Storage::Spool(input.spool.clone()), ..Stored::new(info, input.path, start) })
    }
}
