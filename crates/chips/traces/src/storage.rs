//! Samples that lie in a file at regular places, which is how most formats end up.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use laocoon_tables::{Problem, ReadError};

use crate::sample::with_type;
use crate::source::usual_block;
use crate::{Block, Buffer, Sample, TraceInfo, TraceSource};

/// Traces stored column by column cost a read for each column, so they are gathered in large blocks.
pub(crate) const GATHER_BYTES: usize = 16 << 20;

/// A spool stays in memory up to this size.
const SPOOL_MEMORY_BYTES: usize = 64 << 20;

/// One temporary file for the samples of every input that had to be inflated or parsed.
#[derive(Clone)]
pub(crate) struct Spool(Arc<Mutex<(tempfile::SpooledTempFile, u64)>>);

impl Default for Spool {
    fn default() -> Self {
        Self(Arc::new(Mutex::new((tempfile::spooled_tempfile(SPOOL_MEMORY_BYTES), 0))))
    }
}

impl Spool {
    /// Copies all of `input`, and returns where it lies.
    pub fn append(&self, mut input: impl Read) -> io::Result<Range<u64>> {
        let (file, end) = &mut *self.0.lock().expect("no writer panics");
        let start = file.seek(SeekFrom::Start(*end))?;
        let mut output = io::BufWriter::with_capacity(1 << 18, file);
        *end += io::copy(&mut input, &mut output)?;
        output.flush()?;
        Ok(start..*end)
    }
}

/// Where bytes are. A file is opened for each read, so that a folder of any size holds none open.
#[derive(Clone)]
pub(crate) enum Storage {
    File,
    Spool(Spool),
}

pub(crate) trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

impl Storage {
    pub fn with<T>(&self, path: &Path, work: impl FnOnce(&mut dyn ReadSeek) -> io::Result<T>) -> io::Result<T> {
        match self {
            Self::File => work(&mut File::open(path)?),
            Self::Spool(spool) => work(&mut spool.0.lock().expect("no reader panics").0),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Layout {
    /// One trace after another.
    Packed,
    /// Traces start this many bytes apart.
    Strided(u64),
    /// Every trace's first sample, then every trace's second.
    Columns,
}

impl Layout {
    /// Of a matrix that is stored column by column. `time_first` if each column is a trace.
    pub fn of_column_major(info: &TraceInfo, time_first: bool) -> Self {
        if time_first || info.traces == 1 { Self::Packed } else { Self::Columns }
    }
}

pub(crate) struct Stored {
    pub info: TraceInfo,
    pub path: PathBuf,
    pub storage: Storage,
    pub offset: u64,
    pub layout: Layout,
    pub big_endian: bool,
}

impl Stored {
    /// Packed, little-endian samples in the file itself.
    pub fn new(info: TraceInfo, path: &Path, offset: u64) -> Self {
        let path = path.to_owned();
        Self { info, path, storage: Storage::File, offset, layout: Layout::Packed, big_endian: false }
    }

    fn fill<T: Sample>(&self, first: usize, samples: &mut [T], file: &mut dyn ReadSeek) -> io::Result<()> {
        let width = self.info.samples;
        let size = size_of::<T>() as u64;
        let mut read_at = |offset: u64, into: &mut [T]| {
            file.seek(SeekFrom::Start(self.offset + offset))?;
            file.read_exact(bytemuck::cast_slice_mut(into))
        };
        match self.layout {
            Layout::Packed => read_at(first as u64 * width as u64 * size, samples)?,
            Layout::Strided(stride) => {
                for (trace, into) in (first as u64..).zip(samples.chunks_mut(width)) {
                    read_at(trace * stride, into)?;
                }
            }
            Layout::Columns => {
                let rows = samples.len() / width;
                let mut columns = vec![T::zeroed(); samples.len()];
                if rows == self.info.traces {
                    read_at(0, &mut columns)?;
                } else {
                    for (column, into) in (0..).zip(columns.chunks_mut(rows)) {
                        read_at((column * self.info.traces as u64 + first as u64) * size, into)?;
                    }
                }
                transpose(&columns, rows, samples);
            }
        }
        if self.big_endian != cfg!(target_endian = "big") {
            samples.iter_mut().for_each(|sample| bytemuck::bytes_of_mut(sample).reverse());
        }
        Ok(())
    }
}

/// Turns columns of `rows` values into rows, a few columns at a time to stay in the cache.
fn transpose<T: Copy>(columns: &[T], rows: usize, into: &mut [T]) {
    const TILE: usize = 32;
    let width = columns.len() / rows;
    for (tile, columns) in columns.chunks(TILE * rows).enumerate() {
        for (row, into) in into.chunks_mut(width).enumerate() {
            into[tile * TILE..].iter_mut().zip(columns.chunks(rows)).for_each(|(cell, column)| *cell = column[row]);
        }
    }
}

impl TraceSource for Stored {
    fn info(&self) -> &TraceInfo {
        &self.info
    }

    fn read<'a>(&'a self, traces: Range<usize>, buffer: &'a mut Buffer) -> Result<Block<'a>, ReadError> {
        let count = match self.layout {
            Layout::Columns => traces.len().min(self.info.traces_in(GATHER_BYTES)),
            _ => usual_block(&self.info, traces.clone()).len(),
        };
        with_type!(self.info.sample_type, T => {
            let samples = buffer.samples::<T>(count * self.info.samples);
            self.storage
                .with(&self.path, |file| self.fill(traces.start, samples, file))
                .map_err(|error| Problem::from(error).at(&self.path, format!("trace {}", traces.start + 1)))?;
            Ok(Block::new(samples, &self.info))
        })
    }
}
