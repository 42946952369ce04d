//! Compression that libraries undo.

use std::io::Read;

use flate2::bufread::{MultiGzDecoder, ZlibDecoder};

use crate::formats::binary::Fields;
use crate::formats::contents::Cause;

pub(super) fn damaged(name: &str) -> Cause {
    format!("a chunk's {name} compression is damaged").into()
}

fn drain(name: &str, stream: impl Read, limit: usize) -> Result<Vec<u8>, Cause> {
    let mut bytes = Vec::new();
    match stream.take(limit as u64 + 1).read_to_end(&mut bytes) {
        Ok(length) if length <= limit => Ok(bytes),
        _ => Err(damaged(name)),
    }
}

pub fn zlib(packed: &[u8], limit: usize) -> Result<Vec<u8>, Cause> {
    drain("zlib", ZlibDecoder::new(packed), limit)
}

pub fn gzip(packed: &[u8], limit: usize) -> Result<Vec<u8>, Cause> {
    drain("gzip", MultiGzDecoder::new(packed), limit)
}

pub fn zstandard(packed: &[u8], limit: usize) -> Result<Vec<u8>, Cause> {
    let stream = ruzstd::decoding::StreamingDecoder::new(packed).map_err(|_| damaged("Zstandard"))?;
    drain("Zstandard", stream, limit)
}

pub(super) fn lz4(packed: &[u8], limit: usize) -> Result<Vec<u8>, Cause> {
    lz4_flex::block::decompress(packed, limit).map_err(|_| damaged("LZ4"))
}

/// An LZ4 block after its unpacked size.
pub fn sized_lz4(packed: &[u8], limit: usize) -> Result<Vec<u8>, Cause> {
    let size = Fields::little(packed).uint(0, 4)? as usize;
    lz4(&packed[4..], size.min(limit))
}
