//! The compression of chunks. Each function unpacks to at most `limit` bytes.

mod blosc;
mod lzf;
mod streams;

pub(super) use blosc::blosc;
pub(super) use lzf::decompress as lzf;
pub(super) use streams::{gzip, sized_lz4, zlib, zstandard};
