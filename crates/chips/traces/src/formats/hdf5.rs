//! HDF5, in any layout of groups: ASCAD's and ETS's are two. MATLAB 7.3 is HDF5 with its axes reversed.

use std::collections::{HashSet, VecDeque};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use hdf5_reader::error::Error;
use hdf5_reader::{Dataset, Datatype, FilterRegistry, H5Type, Hdf5File, OpenOptions, SliceInfo, SliceInfoElem};
use itertools::Itertools;
use laocoon_tables::ReadError;

use super::arrays::{self, Archive, Array, rows_of_text};
use super::binary::{BinaryFile, Fields};
use super::contents::{Cause, Contents, Input, past_limit, problem_of, unsupported};
use super::lzf;
use crate::storage::{GATHER_BYTES, transpose};
use crate::{Block, Buffer, Sample, SampleType, TraceInfo, TraceSource};

const LZF: u16 = 32000;
const UNSUPPORTED_FILTERS: [(u16, &str); 6] =
    [(307, "bzip2"), (32001, "Blosc"), (32008, "bitshuffle"), (32013, "ZFP"), (32015, "Zstandard"), (32026, "Blosc2")];
const MAX_OBJECTS: usize = 100_000;
/// The largest block that is read to avoid inflating a chunk twice.
const MAX_BLOCK_BYTES: usize = 64 << 20;

struct File<const MATLAB: bool> {
    path: PathBuf,
    arrays: Vec<Array>,
    datasets: Vec<Arc<Dataset>>,
    /// Where addresses count from.
    base: u64,
}

pub(super) fn read(input: &Input) -> Result<Contents, Cause> {
    arrays::read(&File::<false>::open(input)?, input)
}

pub(super) fn read_matlab(input: &Input) -> Result<Contents, Cause> {
    arrays::read(&File::<true>::open(input)?, input)
}

impl<const MATLAB: bool> File<MATLAB> {
    fn open(input: &Input) -> Result<Self, Cause> {
        let mut filters = FilterRegistry::new();
        let damaged = || Error::InvalidData("a chunk's LZF compression is damaged".into());
        filters.register(LZF, Box::new(move |_, bytes, _| lzf::decompress(bytes).ok_or_else(damaged)));
        for (id, name) in UNSUPPORTED_FILTERS {
            filters.register(
                id,
                Box::new(move |_, _, _| Err(Error::UnsupportedFilter(format!("{name}; use gzip or LZF")))),
            );
        }
        // Blocks follow chunks, so a cache would only hold memory for each open file.
        let options =
            OpenOptions::default().with_filter_registry(filters).with_chunk_cache_bytes(0).with_max_read_bytes(2 << 30);
        let file = Hdf5File::open_with_options(input.path, options)
            .map_err(|error| format!("not a whole HDF5 file: {error}"))?;
        let mut found = Self {
            path: input.path.to_owned(),
            arrays: Vec::new(),
            datasets: Vec::new(),
            base: file.superblock().base_address,
        };
        let mut groups = VecDeque::from([(String::new(), file.root_group()?)]);
        let mut seen = HashSet::new();
        while let Some((prefix, group)) = groups.pop_front() {
            // Links can form cycles.
            if !seen.insert(group.address()) {
                continue;
            }
            let (children, datasets) = group.members()?;
            // MATLAB keeps the contents of cells in `#refs#`.
            let children = children.into_iter().filter(|child| !child.name().starts_with('#'));
            groups.extend(children.map(|child| (format!("{prefix}{}/", child.name()), child)));
            datasets.into_iter().for_each(|dataset| found.add(&prefix, dataset));
            if seen.len() + found.arrays.len() > MAX_OBJECTS {
                return Err(past_limit(format!(
                    "the file holds more than the limit of {MAX_OBJECTS} groups and datasets"
                )));
            }
        }
        Ok(found)
    }

    fn add(&mut self, prefix: &str, dataset: Dataset) {
        let is_text = MATLAB
            && dataset
                .attribute("MATLAB_class")
                .and_then(|class| class.read_string())
                .is_ok_and(|class| class == "char");
        let mut shape = dataset.shape().to_vec();
        if MATLAB {
            shape.reverse();
        }
        // Each row of a MATLAB character array is one string.
        if is_text {
            shape.truncate(1);
        }
        let sample_type = match *dataset.dtype() {
            _ if is_text => None,
            Datatype::FixedPoint { size, signed, .. } => SampleType::of(if signed { 'i' } else { 'u' }, size.into()),
            Datatype::FloatingPoint { size: size @ (4 | 8), .. } => SampleType::of('f', size.into()),
            _ => None,
        };
        self.arrays.push(Array { name: format!("{prefix}{}", dataset.name()), shape, sample_type });
        self.datasets.push(Arc::new(dataset));
    }
}

impl<const MATLAB: bool> Archive for File<MATLAB> {
    const FORMAT: &'static str = if MATLAB { "MATLAB 7.3" } else { "HDF5" };

    fn arrays(&self) -> &[Array] {
        &self.arrays
    }

    fn open(&self, array: usize, info: TraceInfo, time_first: bool) -> Result<Arc<dyn TraceSource>, Cause> {
        let dataset = self.datasets[array].clone();
        let has_edges = dataset.chunks().is_some_and(|chunk| {
            chunk.iter().zip(dataset.shape()).any(|(&chunk, length)| !length.is_multiple_of(chunk.into()))
        });
        if has_edges
            && leaves_edges_unfiltered(
                &BinaryFile::open(&self.path)?.bytes(self.base.saturating_add(dataset.address()), 4096)?,
            )
            .unwrap_or(false)
        {
            return Err(unsupported(
                "its edge chunks are stored unfiltered, which is not supported; copy the dataset with h5py",
            ));
        }
        let long = dataset.shape().iter().positions(|&length| length != 1).collect_vec();
        let columns = time_first != MATLAB;
        let trace_axis = if long.len() == 2 { Some(long[usize::from(columns)]) } else { None };
        let chunk =
            dataset.chunks().zip(trace_axis).and_then(|(chunk, axis)| chunk.get(axis).copied()).unwrap_or(1).max(1)
                as usize;
        let usual = info.traces_in(if columns { GATHER_BYTES } else { GATHER_BYTES / 4 });
        let block = usual.next_multiple_of(chunk).min(info.traces_in(MAX_BLOCK_BYTES));
        Ok(Arc::new(Samples { info, path: self.path.clone(), dataset, trace_axis, columns, block }))
    }

    fn strings(&self, array: usize) -> Result<Option<Vec<String>>, Cause> {
        let dataset = &self.datasets[array];
        if let Datatype::String { size: hdf5_reader::StringSize::Fixed(each), .. } = *dataset.dtype() {
            self.arrays[array].text_bytes(each.into())?;
        }
        if !MATLAB {
            return Ok(dataset.read_strings().ok());
        }
        let rows = self.arrays[array].len() as usize;
        Ok(dataset.read_array::<u16>().ok().map(|letters| rows_of_text(&letters.into_iter().collect_vec(), rows)))
    }
}

/// Looks in a dataset's object header for the layout flag that the HDF5 library used here passes over.
fn leaves_edges_unfiltered(header: &[u8]) -> Result<bool, Cause> {
    const LAYOUT: u64 = 8;
    let fields = Fields::little(header);
    let is_new = header.starts_with(b"OHDR");
    let flags = fields.uint(5, 1)? as usize;
    let optional = |bit: usize, bytes: usize| (flags >> bit & 1) * bytes;
    let (mut place, type_bytes, prefix) = if is_new {
        (6 + optional(5, 16) + optional(4, 4) + (1 << (flags & 3)), 1, 4 + optional(2, 2))
    } else {
        (16, 2, 8)
    };
    while fields.uint(place, type_bytes)? != LAYOUT {
        place += prefix + fields.uint(place + type_bytes, 2)? as usize;
    }
    Ok(matches!(fields.slice(place + prefix, 3)?, [4..=u8::MAX, 2, flags] if flags & 1 == 1))
}

struct Samples {
    info: TraceInfo,
    path: PathBuf,
    dataset: Arc<Dataset>,
    /// `None` for a single trace.
    trace_axis: Option<usize>,
    columns: bool,
    block: usize,
}

impl Samples {
    fn read_as<'a, T: Sample + H5Type>(
        &self,
        traces: Range<usize>,
        buffer: &'a mut Buffer,
    ) -> Result<Block<'a>, Cause> {
        let mut selection = SliceInfo::all(self.dataset.ndim());
        if let Some(axis) = self.trace_axis {
            selection.selections[axis] =
                SliceInfoElem::Slice { start: traces.start as u64, end: traces.end as u64, step: 1 };
        }
        let array = self.dataset.read_slice::<T>(&selection)?;
        let count = traces.len() * self.info.samples;
        let stored = array.as_slice().filter(|stored| stored.len() == count).ok_or("the dataset is damaged")?;
        let samples = buffer.samples::<T>(count);
        if self.columns {
            transpose(stored, traces.len(), samples)
        } else {
            samples.copy_from_slice(stored)
        }
        Ok(Block::new(samples, &self.info))
    }
}

impl TraceSource for Samples {
    fn info(&self) -> &TraceInfo {
        &self.info
    }

    fn read<'a>(&'a self, traces: Range<usize>, buffer: &'a mut Buffer) -> Result<Block<'a>, ReadError> {
        let traces = traces.start..traces.end.min((traces.start / self.block + 1) * self.block);
        let read = match self.info.sample_type {
            SampleType::Int8 => Self::read_as::<i8>,
            SampleType::Uint8 => Self::read_as::<u8>,
            SampleType::Int16 => Self::read_as::<i16>,
            SampleType::Uint16 => Self::read_as::<u16>,
            SampleType::Int32 => Self::read_as::<i32>,
            SampleType::Uint32 => Self::read_as::<u32>,
            SampleType::Int64 => Self::read_as::<i64>,
            SampleType::Uint64 => Self::read_as::<u64>,
            SampleType::Float16 | SampleType::Float32 => Self::read_as::<f32>,
            SampleType::Float64 => Self::read_as::<f64>,
        };
        read(self, traces, buffer).map_err(|cause| problem_of(cause).at(&self.path, self.dataset.name()))
    }
}
