//! An array's chunks: each a file, or a part of a shard.

use std::io::ErrorKind;
use std::path::PathBuf;

use crc::{CRC_32_ISCSI, Crc};
use itertools::{Itertools, izip};

use super::metadata::{Codec, Layout, Shards};
use crate::formats::binary::{BinaryFile, Fields, product};
use crate::formats::chunked::{ChunkStore, MAX_CHUNK_BYTES};
use crate::formats::contents::Cause;
use crate::formats::packing;

static CRC32C: Crc<u32> = Crc::<u32>::new(&CRC_32_ISCSI);
/// A chunk's offset and length in a shard's index.
const ENTRY_BYTES: u64 = 16;

pub(super) struct Chunks {
    pub folder: PathBuf,
    pub layout: Layout,
    /// Of a decoded chunk; `None` for text of varying length.
    pub bytes: Option<usize>,
}

fn decode(mut bytes: Vec<u8>, codecs: &[Codec], limit: usize) -> Result<Vec<u8>, Cause> {
    for codec in codecs.iter().rev() {
        bytes = match codec {
            Codec::Blosc => packing::blosc(&bytes, limit)?,
            Codec::Gzip => packing::gzip(&bytes, limit)?,
            Codec::Lz4 => packing::sized_lz4(&bytes, limit)?,
            Codec::Zlib => packing::zlib(&bytes, limit)?,
            Codec::Zstandard => packing::zstandard(&bytes, limit)?,
            Codec::Crc32c => match bytes.split_last_chunk() {
                Some((body, sum)) if CRC32C.checksum(body) == u32::from_le_bytes(*sum) => body.to_vec(),
                _ => return Err("its checksum does not match".into()),
            },
        };
    }
    Ok(bytes)
}

impl Chunks {
    fn file_name(&self, place: &[u64]) -> String {
        let numbers = place.iter().map(u64::to_string);
        let name = self.layout.prefix.map(str::to_owned).into_iter().chain(numbers).join(self.layout.separator);
        if name.is_empty() { "0".to_owned() } else { name }
    }

    /// The chunk at `place` of the array, from the file called `name`.
    fn read(&self, name: &str, place: &[u64]) -> Result<Option<Vec<u8>>, Cause> {
        let path = self.folder.join(name);
        if path.metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
            return Ok(None);
        }
        let mut file = BinaryFile::open(&path)?;
        // Between two codecs a chunk may be a little larger than it ends up.
        let limit = self.bytes.map_or(MAX_CHUNK_BYTES as usize, |bytes| 2 * bytes + 4096);
        let mut stored = 0..file.length;
        if let Some(shards) = &self.layout.shards {
            let Some(found) = look_up(&mut file, shards, place)? else { return Ok(None) };
            stored = found;
        }
        let packed = file.bytes(stored.start, (stored.end - stored.start).min(limit as u64))?;
        let chunk = decode(packed, &self.layout.codecs, limit)?;
        match self.bytes {
            Some(bytes) if bytes != chunk.len() => {
                Err(format!("it holds {} bytes, and not {bytes}", chunk.len()).into())
            }
            _ => Ok(Some(chunk)),
        }
    }
}

/// Where in its shard a chunk is, if it was written.
fn look_up(file: &mut BinaryFile, shards: &Shards, place: &[u64]) -> Result<Option<std::ops::Range<u64>>, Cause> {
    let length = product(shards.chunks.iter().copied().chain([ENTRY_BYTES]))? + 4 * shards.index_codecs.len() as u64;
    file.require(0, length)?;
    let start = if shards.index_first { 0 } else { file.length - length };
    let index = decode(file.bytes(start, length)?, &shards.index_codecs, 0)?;
    let number = izip!(place, &shards.chunks).fold(0, |number, (place, chunks)| number * chunks + place % chunks);
    let entry = (number * ENTRY_BYTES) as usize;
    let offset = Fields::little(&index).uint(entry, 8)?;
    let bytes = Fields::little(&index).uint(entry + 8, 8)?;
    if offset == u64::MAX {
        return Ok(None);
    }
    file.require(offset, bytes)?;
    Ok(Some(offset..offset + bytes))
}

impl ChunkStore for Chunks {
    fn chunk(&self, place: &[u64]) -> Result<Option<Vec<u8>>, Cause> {
        let name = match &self.layout.shards {
            Some(shards) => {
                self.file_name(&izip!(place, &shards.chunks).map(|(place, chunks)| place / chunks).collect_vec())
            }
            None => self.file_name(place),
        };
        self.read(&name, place).map_err(|cause| format!("chunk {name}: {cause}").into())
    }
}
