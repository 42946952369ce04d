//! Arrays that are stored as a grid of chunks, as in HDF5 and Zarr.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use laocoon_tables::ReadError;

use super::binary::product;
use super::contents::{Cause, past_limit, problem_of};
use super::iq::Magnitude;
use crate::sample::with_type;
use crate::storage::GATHER_BYTES;
use crate::{Block, Buffer, Sample, TraceInfo, TraceSource};

pub(super) const MAX_CHUNK_BYTES: u64 = 256 << 20;
/// The largest block that is read to avoid inflating a chunk twice.
const MAX_BLOCK_BYTES: usize = 64 << 20;

pub(super) trait ChunkStore: Send + Sync {
    /// The decoded chunk at this place in the grid; `None` if it was never written.
    fn chunk(&self, place: &[u64]) -> Result<Option<Vec<u8>>, Cause>;
}

#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub length: u64,
    /// The elements of a chunk along it.
    pub chunk: u64,
    /// The bytes from one of them to the next.
    pub step: u64,
}

/// The axes of chunks whose last axis varies fastest, and the bytes of one chunk.
pub(super) fn row_major(shape: &[u64], chunk: &[u64], element_bytes: u64) -> Result<(Vec<Axis>, usize), Cause> {
    if shape.len() != chunk.len() || chunk.contains(&0) {
        return Err(format!("chunks of shape {chunk:?} do not fit an array of shape {shape:?}").into());
    }
    let bytes = product(chunk.iter().copied().chain([element_bytes]))?;
    if bytes > MAX_CHUNK_BYTES {
        return Err(past_limit(format!("a chunk is past the limit of {} MiB", MAX_CHUNK_BYTES >> 20)));
    }
    let axis = |axis: usize| Axis {
        length: shape[axis],
        chunk: chunk[axis],
        step: chunk[axis + 1..].iter().product::<u64>() * element_bytes,
    };
    Ok(((0..shape.len()).map(axis).collect(), bytes as usize))
}

/// How a sample is kept in an element.
#[derive(Clone, Default)]
pub(super) struct Encoding {
    /// The bytes before it.
    pub offset: usize,
    pub big_endian: bool,
    /// The bits that count, of an integer that does not use them all.
    pub bits: Option<Range<u32>>,
    /// It is the real part of a complex number, and the imaginary part follows.
    pub complex: bool,
    /// The element that stands in chunks that were never written. Zeros if empty.
    pub fill: Vec<u8>,
}

#[derive(Clone)]
pub(super) struct Chunked {
    info: TraceInfo,
    path: PathBuf,
    store: Arc<dyn ChunkStore>,
    encoding: Encoding,
    /// The array's own, and then one of a single element, which stands in for a trace or sample axis that it lacks.
    axes: Vec<Axis>,
    trace_axis: usize,
    sample_axis: usize,
    block: usize,
}

impl Chunked {
    /// `time_first` if the first of two long axes runs along time.
    pub fn open(
        info: TraceInfo,
        path: &Path,
        store: Arc<dyn ChunkStore>,
        mut axes: Vec<Axis>,
        time_first: bool,
        encoding: Encoding,
    ) -> Arc<dyn TraceSource> {
        let spare = axes.len();
        axes.push(Axis { length: 1, chunk: 1, step: 0 });
        let [trace_axis, sample_axis] = match axes.iter().positions(|axis| axis.length != 1).collect_vec()[..] {
            [first, second] if time_first => [second, first],
            [first, second] => [first, second],
            [only] => [spare, only],
            _ => [spare, spare],
        };
        let usual = info.traces_in(if time_first { GATHER_BYTES } else { GATHER_BYTES / 4 });
        let block = usual.next_multiple_of(axes[trace_axis].chunk as usize).min(info.traces_in(MAX_BLOCK_BYTES));
        let real = Self { info, path: path.to_owned(), store, encoding, axes, trace_axis, sample_axis, block };
        if !real.encoding.complex {
            return Arc::new(real);
        }
        let mut imaginary = real.clone();
        imaginary.encoding.offset += real.info.sample_type.bytes();
        Arc::new(Magnitude::of(Arc::new(real), Arc::new(imaginary)))
    }

    fn fill<T: Sample>(&self, traces: Range<usize>, samples: &mut [T]) -> Result<(), Cause> {
        let width = self.info.samples;
        let down = self.axes[self.trace_axis];
        let along = self.axes[self.sample_axis];
        let offset = self.encoding.offset;
        let unwritten =
            self.encoding.fill.get(offset..offset + size_of::<T>()).map_or(T::zeroed(), bytemuck::pod_read_unaligned);
        let mut place = vec![0; self.axes.len()];
        for (rows, columns) in spans(traces.clone(), down).cartesian_product(spans(0..width, along)) {
            place[self.trace_axis] = rows.start as u64 / down.chunk;
            place[self.sample_axis] = columns.start as u64 / along.chunk;
            let chunk = self.store.chunk(&place[..place.len() - 1])?;
            for row in rows {
                let into = &mut samples[(row - traces.start) * width..][columns.clone()];
                let start = offset + (row as u64 % down.chunk * down.step) as usize;
                match &chunk {
                    Some(chunk) => gather(chunk, start, along.step as usize, into).ok_or("a chunk is cut short")?,
                    None => into.fill(unwritten),
                }
            }
        }
        if self.encoding.big_endian != cfg!(target_endian = "big") {
            samples.iter_mut().for_each(|sample| bytemuck::bytes_of_mut(sample).reverse());
        }
        if let Some(bits) = &self.encoding.bits {
            samples.iter_mut().for_each(|sample| keep_bits(sample, bits));
        }
        Ok(())
    }
}

/// `range`, cut where chunks end.
fn spans(range: Range<usize>, axis: Axis) -> impl Iterator<Item = Range<usize>> + Clone {
    let chunk = axis.chunk as usize;
    let span = move |index: usize| range.start.max(index * chunk)..range.end.min((index + 1) * chunk);
    (range.start / chunk..range.end.div_ceil(chunk)).map(span)
}

fn gather<T: Sample>(chunk: &[u8], start: usize, step: usize, into: &mut [T]) -> Option<()> {
    let size = size_of::<T>();
    let bytes = chunk.get(start..start + (into.len() - 1) * step + size)?;
    if step == size {
        bytemuck::cast_slice_mut(into).copy_from_slice(bytes);
    } else {
        for (place, sample) in into.iter_mut().enumerate() {
            *sample = bytemuck::pod_read_unaligned(&bytes[place * step..][..size]);
        }
    }
    Some(())
}

/// Drops an integer's padding, and extends its sign.
fn keep_bits<T: Sample>(sample: &mut T, bits: &Range<u32>) {
    let low = if cfg!(target_endian = "big") { 8 - size_of::<T>() } else { 0 };
    let mut word = [0; 8];
    word[low..][..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(sample));
    let top_aligned = u64::from_ne_bytes(word) << (64 - bits.end);
    let shift = 64 - bits.len();
    let value = if T::TYPE.kind() == 'i' { (top_aligned as i64 >> shift) as u64 } else { top_aligned >> shift };
    *sample = bytemuck::pod_read_unaligned(&value.to_ne_bytes()[low..][..size_of::<T>()]);
}

impl TraceSource for Chunked {
    fn info(&self) -> &TraceInfo {
        &self.info
    }

    fn read<'a>(&'a self, traces: Range<usize>, buffer: &'a mut Buffer) -> Result<Block<'a>, ReadError> {
        let first = traces.start;
        let end = traces.end.min((first / self.block + 1) * self.block);
        with_type!(self.info.sample_type, T => {
            let samples = buffer.samples::<T>((end - first) * self.info.samples);
            self.fill(first..end, samples)
                .map_err(|cause| problem_of(cause).at(&self.path, format!("trace {}", first + 1)))?;
            Ok(Block::new(samples, &self.info))
        })
    }
}
