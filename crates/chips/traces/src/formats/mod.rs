//! One file to its traces. Each reader finds the file's channels; choosing and checking them is shared.

mod arrays;
mod binary;
mod chipwhisperer;
mod chunked;
mod contents;
mod hdf5;
mod iq;
mod isf;
mod keysight;
mod lecroy;
mod matlab;
mod memory;
mod names;
mod numpy;
mod packing;
mod parquet;
mod parsed;
mod raw;
mod riscure;
mod stimuli;
mod tdms;
mod text;
mod wfm;
mod zarr;

use std::path::Path;

use laocoon_tables::parquet::is_parquet;
use laocoon_tables::{NoteKind, ReadError};

use binary::BinaryFile;
use contents::{Cause, in_file};
pub(crate) use contents::{Contents, Input, extension};
pub(crate) use memory::Held;
pub use memory::TraceInput;
pub(crate) use numpy::side_files;
pub use numpy::write_npy_header;
pub(crate) use text::{Text, classify_text};
pub(crate) use zarr::is_store;

type Reader = fn(&Input) -> Result<Contents, Cause>;

const READERS: [(&str, Reader); 14] = [
    ("npy", numpy::read_npy),
    ("npz", numpy::read_npz),
    ("h5", hdf5::read),
    ("hdf5", hdf5::read),
    ("hdf", hdf5::read),
    ("he5", hdf5::read),
    ("ets", hdf5::read),
    ("mat", matlab::read),
    ("trs", riscure::read),
    ("cwp", chipwhisperer::read),
    ("trc", lecroy::read),
    ("wfm", wfm::read),
    ("isf", isf::read),
    ("tdms", tdms::read),
];
/// Extensions that say only that a file is binary.
const RAW_EXTENSIONS: [&str; 3] = ["bin", "raw", "iq"];
const TABLE_EXTENSIONS: [&str; 3] = ["csv", "tsv", "xlsx"];
const SIGNATURES: [(&[u8], Reader); 10] = [
    (numpy::MAGIC, numpy::read_npy),
    (hdf5::SIGNATURE, hdf5::read),
    (b"MATLAB 5.0 MAT", matlab::read),
    (b"MATLAB 7.3 MAT", matlab::read),
    (tdms::SIGNATURE, tdms::read),
    (b"AG01", keysight::read),
    (b"AG03", keysight::read),
    (b"AG10", keysight::read),
    (b"RG01", keysight::read),
    (b"RG03", keysight::read),
];

fn reader_by_name(path: &Path) -> Option<Reader> {
    let extension = extension(path);
    READERS.iter().find(|(known, _)| *known == extension).map(|(_, reader)| *reader)
}

fn reader_by_contents(path: &Path) -> Option<Reader> {
    if TABLE_EXTENSIONS.contains(&extension(path).as_str()) {
        return None;
    }
    if is_store(path) {
        return Some(zarr::read);
    }
    let start = BinaryFile::open(path).ok()?.bytes(0, 256).ok()?;
    // Text may start with the same letters.
    let is_marked = |signature| start.starts_with(signature) && start.contains(&0);
    SIGNATURES.iter().find(|(signature, _)| is_marked(signature)).map(|(_, reader)| *reader)
}

/// Whether a file is named as binary traces are.
pub(crate) fn has_binary_name(path: &Path) -> bool {
    reader_by_name(path).is_some() || RAW_EXTENSIONS.contains(&extension(path).as_str())
}

pub(crate) fn is_binary(path: &Path) -> bool {
    has_binary_name(path) || reader_by_contents(path).is_some()
}

fn reader_of(input: &Input) -> Reader {
    let extension = extension(input.path);
    let is_described = input.options.raw.is_some() && !TABLE_EXTENSIONS.contains(&extension.as_str());
    match reader_by_name(input.path).or_else(|| reader_by_contents(input.path)) {
        Some(reader) => reader,
        None if is_parquet(input.path) => parquet::read,
        None if is_described || RAW_EXTENSIONS.contains(&extension.as_str()) => raw::read,
        None => text::read,
    }
}

/// Reads `held` in place of a file, if there is one.
pub(crate) fn read(input: &Input, held: Option<&Held>) -> Result<Contents, ReadError> {
    let contents = match held {
        Some(held) => held.read(input),
        None => {
            if !input.path.is_dir() {
                laocoon_core::inputs::note(input.path);
            }
            reader_of(input)(input)
        }
    };
    let mut contents = contents.map_err(|cause| in_file(cause, input.path))?;
    contents.check(input.options).map_err(|cause| in_file(cause, input.path))?;
    if contents.channels.len() > 1 && input.options.channel.is_none() {
        let chosen = contents.channels[0].clone();
        contents.notes.push(NoteKind::ChannelChosen { chosen, others: contents.channels[1..].to_vec() });
    }
    Ok(contents)
}
