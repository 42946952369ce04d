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
mod lzf;
mod matlab;
mod memory;
mod numpy;
mod parsed;
mod riscure;
mod stimuli;
mod text;
mod wfm;

use std::path::Path;

use laocoon_tables::{NoteKind, ReadError};

use contents::{Cause, in_file};
pub(crate) use contents::{Contents, Input, extension};
pub(crate) use memory::Held;
pub use memory::TraceInput;
pub(crate) use numpy::side_files;
pub use numpy::write_npy_header;
pub(crate) use text::{Text, classify_text};

type Reader = fn(&Input) -> Result<Contents, Cause>;

const READERS: [(&str, Reader); 13] = [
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
];

fn binary_reader(path: &Path) -> Option<Reader> {
    match extension(path).as_str() {
        "bin" => Some(keysight::read),
        extension => READERS.iter().find(|(known, _)| *known == extension).map(|(_, reader)| *reader),
    }
}

pub(crate) fn is_binary(path: &Path) -> bool {
    binary_reader(path).is_some()
}

/// Reads `held` in place of a file, if there is one.
pub(crate) fn read(input: &Input, held: Option<&Held>) -> Result<Contents, ReadError> {
    let contents = match held {
        Some(held) => held.read(input),
        None => {
            laocoon_core::inputs::note(input.path);
            binary_reader(input.path).unwrap_or(text::read)(input)
        }
    };
    let mut contents = contents.map_err(|cause| in_file(cause, input.path))?;
    contents.check().map_err(|cause| in_file(cause, input.path))?;
    if contents.channels.len() > 1 && input.options.channel.is_none() {
        let chosen = contents.channels[0].clone();
        contents.notes.push(NoteKind::ChannelChosen { chosen, others: contents.channels[1..].to_vec() });
    }
    Ok(contents)
}
