//! Where a dataset's elements lie. `hdf5-reader` parses the indexes and runs the filters, but its own reading misplaces
//! the chunks of a dataset with room to grow, and filters edge chunks that were stored unfiltered.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use hdf5_reader::btree_v1::{BTreeV1Key, collect_btree_v1_leaves_storage};
use hdf5_reader::chunk_index::{self, ChunkEntry};
use hdf5_reader::error::Error;
use hdf5_reader::extensible_array::collect_extensible_array_chunk_entries_storage;
use hdf5_reader::filters::apply_pipeline_with_limit;
use hdf5_reader::fixed_array::collect_fixed_array_chunk_entries_storage;
use hdf5_reader::messages::HdfMessage;
use hdf5_reader::messages::filter_pipeline::FilterDescription;
use hdf5_reader::messages::layout::{ChunkIndexing, DataLayout};
use hdf5_reader::{Dataset, FilterRegistry, Hdf5File};
use itertools::{Itertools, izip};

use crate::formats::binary::{Fields, product, require_bytes};
use crate::formats::chunked::{Axis, ChunkStore, MAX_CHUNK_BYTES, row_major};
use crate::formats::contents::{Cause, unsupported};
use crate::formats::packing;

const LZF: u16 = 32000;
const BLOSC: u16 = 32001;
const ZSTANDARD: u16 = 32015;
const UNSUPPORTED_FILTERS: [(u16, &str); 4] =
    [(307, "bzip2"), (32008, "bitshuffle"), (32013, "ZFP"), (32026, "Blosc2")];
/// A contiguous dataset that needs decoding is read in pieces of about this size.
const PIECE_BYTES: u64 = 1 << 20;

pub(super) fn filters() -> FilterRegistry {
    let mut filters = FilterRegistry::new();
    let damaged = || Error::InvalidData("a chunk's LZF compression is damaged".into());
    filters.register(LZF, Box::new(move |_, bytes, _| packing::lzf(bytes).ok_or_else(damaged)));
    for (id, unpack) in [(BLOSC, packing::blosc as fn(&[u8], usize) -> _), (ZSTANDARD, packing::zstandard)] {
        let as_filter_error = |cause: Cause| Error::InvalidData(cause.to_string());
        filters.register(
            id,
            Box::new(move |_, bytes, _| unpack(bytes, MAX_CHUNK_BYTES as usize).map_err(as_filter_error)),
        );
    }
    for (id, name) in UNSUPPORTED_FILTERS {
        filters
            .register(id, Box::new(move |_, _, _| Err(Error::UnsupportedFilter(format!("{name}; use gzip or LZF")))));
    }
    filters
}

static FILTERS: LazyLock<FilterRegistry> = LazyLock::new(filters);

/// A dataset's storage, as its header describes it.
pub(super) struct Storage<'a> {
    file: &'a Arc<Hdf5File>,
    dataset: &'a Dataset,
    layout: DataLayout,
    filters: Vec<FilterDescription>,
    element_bytes: u64,
}

impl<'a> Storage<'a> {
    pub fn of(file: &'a Arc<Hdf5File>, dataset: &'a Dataset) -> Result<Self, Cause> {
        let mut layout = None;
        let mut filters = Vec::new();
        for message in &file.get_or_parse_header(dataset.address())?.messages {
            match message {
                HdfMessage::DataLayout(message) => layout = Some(message.layout.clone()),
                HdfMessage::FilterPipeline(message) => filters.clone_from(&message.filters),
                HdfMessage::ExternalFiles(_) => return Err(unsupported("the dataset's samples are in other files")),
                _ => {}
            }
        }
        let layout = layout.ok_or("the dataset has no layout")?;
        let element_bytes = dataset.raw_element_size()? as u64;
        let undefined = u64::MAX >> (64 - 8 * file.superblock().offset_size.clamp(1, 8));
        if let DataLayout::Contiguous { address, .. } | DataLayout::Chunked { address, .. } = layout {
            if address >= undefined {
                return Err(format!("nothing was ever written to `{}`", dataset.name()).into());
            }
            if matches!(layout, DataLayout::Contiguous { .. }) {
                let bytes = product(dataset.shape().iter().copied().chain([element_bytes]))?;
                require_bytes(bytes, file.storage().len().saturating_sub(address))?;
            }
        }
        Ok(Self { file, dataset, layout, filters, element_bytes })
    }

    /// Where in the file the elements start, if they lie one after another.
    pub fn contiguous_offset(&self) -> Option<u64> {
        let DataLayout::Contiguous { address, .. } = self.layout else { return None };
        Some(self.file.superblock().base_address + address)
    }

    /// Any layout as a grid of chunks.
    pub fn into_chunks(self) -> Result<(Arc<dyn ChunkStore>, Vec<Axis>), Cause> {
        let shape = self.dataset.shape();
        let grid = |chunk: &[u64]| row_major(shape, chunk, self.element_bytes);
        match &self.layout {
            DataLayout::Compact { data } => Ok((Arc::new(Compact(data.clone())), grid(shape)?.0)),
            &DataLayout::Contiguous { address, .. } => {
                let mut chunk = shape.to_vec();
                let cut_axis = shape.iter().position(|&length| length > 1);
                if let Some(axis) = cut_axis {
                    let row_bytes = shape[axis + 1..].iter().product::<u64>() * self.element_bytes;
                    chunk[axis] = (PIECE_BYTES / row_bytes.max(1)).clamp(1, shape[axis]);
                }
                let (axes, bytes) = grid(&chunk)?;
                Ok((Arc::new(Pieces { file: self.file.clone(), address, cut_axis, bytes: bytes as u64 }), axes))
            }
            DataLayout::Chunked { address, chunk_indexing, .. } => {
                let chunk = self.dataset.chunks().unwrap_or_default();
                let (axes, bytes) = grid(&chunk.iter().copied().map_into().collect_vec())?;
                let edges_unfiltered = self.leaves_edges_unfiltered().unwrap_or(false);
                let mut entries = HashMap::new();
                for mut entry in self.index(*address, &chunk, chunk_indexing.as_ref())? {
                    let is_edge = izip!(&entry.offsets, &axes)
                        .any(|(start, axis)| axis.length.saturating_sub(*start) < axis.chunk);
                    if self.filters.is_empty() || is_edge && edges_unfiltered {
                        entry.filter_mask = u32::MAX;
                        entry.size = bytes as u64;
                    }
                    let place = izip!(&entry.offsets, &axes).map(|(start, axis)| start / axis.chunk).collect();
                    if entries.insert(place, entry).is_some() {
                        return Err("the dataset's index lists a chunk twice".into());
                    }
                }
                let element_bytes = self.element_bytes as usize;
                let chunks = Chunks { file: self.file.clone(), entries, filters: self.filters, element_bytes, bytes };
                Ok((Arc::new(chunks), axes))
            }
        }
    }

    fn index(&self, address: u64, chunk: &[u32], indexing: Option<&ChunkIndexing>) -> Result<Vec<ChunkEntry>, Cause> {
        let storage = self.file.storage();
        let offsets = self.file.superblock().offset_size;
        let lengths = self.file.superblock().length_size;
        let shape = self.dataset.shape();
        let rank = shape.len();
        // Arrays of chunks have a place for each that the dataset could ever hold.
        let room = self.dataset.max_dims().unwrap_or(shape);
        Ok(match indexing {
            None => {
                let leaves = collect_btree_v1_leaves_storage(
                    storage,
                    address,
                    offsets,
                    lengths,
                    Some(rank as u32),
                    chunk,
                    None,
                )?;
                let entry = |(key, address)| match key {
                    BTreeV1Key::RawData { chunk_size, filter_mask, offsets } => {
                        Ok(ChunkEntry { address, size: chunk_size.into(), filter_mask, offsets })
                    }
                    BTreeV1Key::Group { .. } => Err("the dataset's index is damaged"),
                };
                leaves.into_iter().map(entry).try_collect()?
            }
            Some(&ChunkIndexing::SingleChunk { filtered_size, filters }) => {
                vec![chunk_index::single_chunk_entry(address, filtered_size, filters, rank)]
            }
            Some(ChunkIndexing::Implicit) => {
                let size = self.element_bytes as usize;
                chunk_index::collect_implicit_chunk_entries(address, room, chunk, size, None, storage.len())?
            }
            Some(ChunkIndexing::FixedArray { .. }) => {
                collect_fixed_array_chunk_entries_storage(storage, address, offsets, lengths, room, chunk, None)?
            }
            Some(ChunkIndexing::ExtensibleArray { .. }) => {
                let room = Some(room);
                collect_extensible_array_chunk_entries_storage(
                    storage, address, offsets, lengths, shape, room, chunk, None,
                )?
            }
            Some(ChunkIndexing::BTreeV2) => {
                let rank = rank as u32;
                chunk_index::collect_v2_chunk_entries_storage(storage, address, offsets, lengths, rank, chunk, None)?
            }
        })
    }

    /// Looks in the object header for the flag of the layout that `hdf5-reader` passes over.
    fn leaves_edges_unfiltered(&self) -> Result<bool, Cause> {
        const LAYOUT: u64 = 8;
        let storage = self.file.storage();
        let start = self.dataset.address();
        let header = storage.read_range(start, storage.len().saturating_sub(start).min(1 << 16) as usize)?;
        let fields = Fields::little(&header);
        let flags = fields.uint(5, 1)? as usize;
        let optional = |bit: usize, bytes: usize| (flags >> bit & 1) * bytes;
        let is_new = header.starts_with(b"OHDR");
        let mut place = if is_new { 6 + optional(5, 16) + optional(4, 4) + (1 << (flags & 3)) } else { 16 };
        let type_bytes = if is_new { 1 } else { 2 };
        let prefix = if is_new { 4 + optional(2, 2) } else { 8 };
        while fields.uint(place, type_bytes)? != LAYOUT {
            place += prefix + fields.uint(place + type_bytes, 2)? as usize;
        }
        Ok(matches!(fields.slice(place + prefix, 3)?, [4..=u8::MAX, 2, flags] if flags & 1 == 1))
    }
}

struct Compact(Vec<u8>);

impl ChunkStore for Compact {
    fn chunk(&self, _: &[u64]) -> Result<Option<Vec<u8>>, Cause> {
        Ok(Some(self.0.clone()))
    }
}

/// A contiguous dataset, cut along its first long axis.
struct Pieces {
    file: Arc<Hdf5File>,
    address: u64,
    cut_axis: Option<usize>,
    bytes: u64,
}

impl ChunkStore for Pieces {
    fn chunk(&self, place: &[u64]) -> Result<Option<Vec<u8>>, Cause> {
        let storage = self.file.storage();
        let start = self.address + self.cut_axis.map_or(0, |axis| place[axis] * self.bytes);
        Ok(Some(storage.read_range(start, self.bytes.min(storage.len().saturating_sub(start)) as usize)?.to_vec()))
    }
}

struct Chunks {
    file: Arc<Hdf5File>,
    entries: HashMap<Vec<u64>, ChunkEntry>,
    filters: Vec<FilterDescription>,
    element_bytes: usize,
    bytes: usize,
}

impl ChunkStore for Chunks {
    fn chunk(&self, place: &[u64]) -> Result<Option<Vec<u8>>, Cause> {
        // A record's field may add axes of its own.
        let rank = self.entries.keys().next().map_or(0, Vec::len);
        let Some(entry) = self.entries.get(&place[..rank]) else { return Ok(None) };
        let stored = self.file.storage().read_range(entry.address, entry.size as usize)?;
        // Between two filters a chunk may be a little larger than it ends up.
        let limit = Some(2 * self.bytes + 4096);
        let chunk = apply_pipeline_with_limit(
            &stored,
            &self.filters,
            entry.filter_mask,
            self.element_bytes,
            Some(&FILTERS),
            limit,
        )?;
        if chunk.len() != self.bytes {
            return Err(format!("a chunk of {} bytes unpacks to {}", self.bytes, chunk.len()).into());
        }
        Ok(Some(chunk))
    }
}
