//! The netlist formats in which one file is a whole design. A new one is a file here, and a line of [`FORMATS`].

mod aiger;
mod bench;
mod blif;
mod buses;
mod edif;
mod json;
mod layout;

use std::path::Path;

use crate::ReadOptions;
use crate::netlist::Netlist;
use crate::source::{self, ReadError};

pub(crate) struct Format {
    pub name: &'static str,
    extensions: &'static [&'static str],
    /// Whether the start of a file, without its blanks, is of this format. It is asked where the extension says nothing.
    starts: fn(&str) -> bool,
    /// From the file's bytes after decompression, and its path.
    pub read: fn(&[u8], &Path, &ReadOptions) -> Result<Netlist, ReadError>,
}

static FORMATS: &[Format] = &[
    Format { name: "`.bench`", extensions: &["bench"], starts: bench::starts, read: bench::read },
    Format { name: "Yosys JSON", extensions: &["json"], starts: json::starts, read: json::read },
    Format { name: "BLIF", extensions: &["blif", "eblif"], starts: blif::starts, read: blif::read },
    Format { name: "AIGER", extensions: &["aig", "aag"], starts: aiger::starts, read: aiger::read },
    Format { name: "EDIF", extensions: &["edif", "edf", "edn"], starts: edif::starts, read: edif::read },
];

impl Format {
    pub fn by_extension(path: &Path) -> Option<&'static Self> {
        let extension = source::extension(path);
        FORMATS.iter().find(|format| format.extensions.contains(&extension.as_str()))
    }

    /// By the first few kilobytes of a file.
    pub fn by_content(start: &str) -> Option<&'static Self> {
        let lines = start.lines().filter(|line| !line.trim_start().starts_with('#'));
        let squeezed: String = lines.flat_map(str::split_whitespace).collect();
        FORMATS.iter().find(|format| (format.starts)(&squeezed))
    }
}
