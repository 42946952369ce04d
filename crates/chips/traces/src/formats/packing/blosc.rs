//! Blosc frames: blocks that were shuffled, perhaps split by byte, and packed with another library.

use super::streams::{damaged, lz4, zlib, zstandard};
use crate::formats::binary::Fields;
use crate::formats::contents::{Cause, unsupported};

const HEADER_BYTES: usize = 16;
const BYTES_SHUFFLED: u64 = 1;
const NOT_PACKED: u64 = 1 << 1;
const BITS_SHUFFLED: u64 = 1 << 2;
const NOT_SPLIT: u64 = 1 << 4;
/// A block is split only if its elements are at most this wide, and at least this many.
const SPLIT_WIDTH: usize = 16;
const SPLIT_ELEMENTS: usize = 128;

pub fn blosc(packed: &[u8], limit: usize) -> Result<Vec<u8>, Cause> {
    let frame = Fields::little(packed);
    let number = |offset, bytes| frame.uint(offset, bytes).map(|number| number as usize).map_err(|_| damaged("Blosc"));
    let bytes_at = |offset, count| frame.slice(offset, count).map_err(|_| damaged("Blosc"));
    if number(0, 1)? > 2 {
        return Err(unsupported("the chunks are packed with Blosc2, which is not supported; use Blosc or Zstandard"));
    }
    let flags = number(2, 1)? as u64;
    let width = number(3, 1)?;
    let total = number(4, 4)?;
    let block_bytes = number(8, 4)?;
    if total > limit || width == 0 || block_bytes == 0 {
        return Err(damaged("Blosc"));
    }
    if flags & NOT_PACKED != 0 {
        return Ok(bytes_at(HEADER_BYTES, total)?.to_vec());
    }
    let unpack = match flags >> 5 {
        1 => lz4,
        3 => zlib,
        4 => zstandard,
        _ => return Err(unsupported("Blosc's BloscLZ and Snappy are not supported; use its LZ4, zlib or Zstandard")),
    };
    let may_split = flags & NOT_SPLIT == 0 && width <= SPLIT_WIDTH && block_bytes / width >= SPLIT_ELEMENTS;
    let mut output = vec![0; total];
    for (block, into) in output.chunks_mut(block_bytes).enumerate() {
        let streams = if may_split && into.len() == block_bytes { width } else { 1 };
        let stream_bytes = into.len() / streams;
        let mut place = number(HEADER_BYTES + 4 * block, 4)?;
        let mut shuffled = Vec::with_capacity(into.len());
        for _ in 0..streams {
            let stream = bytes_at(place + 4, number(place, 4)?)?;
            place += 4 + stream.len();
            if stream.len() == stream_bytes {
                shuffled.extend_from_slice(stream);
            } else {
                shuffled.extend(unpack(stream, stream_bytes)?);
            }
        }
        if shuffled.len() != into.len() {
            return Err(damaged("Blosc"));
        }
        unshuffle(&shuffled, width, flags, into);
    }
    Ok(output)
}

/// Bytes past the last whole element stay where they are, and so do bits unless the elements come in eights.
fn unshuffle(shuffled: &[u8], width: usize, flags: u64, into: &mut [u8]) {
    into.copy_from_slice(shuffled);
    let count = shuffled.len() / width;
    for (place, element) in into.chunks_exact_mut(width).enumerate() {
        for (byte, value) in element.iter_mut().enumerate() {
            let plane = &shuffled[byte * count..][..count];
            if flags & BYTES_SHUFFLED != 0 {
                *value = plane[place];
            } else if flags & BITS_SHUFFLED != 0 && count.is_multiple_of(8) {
                *value = (0..8).map(|bit| (plane[bit * count / 8 + place / 8] >> (place % 8) & 1) << bit).sum();
            }
        }
    }
}
