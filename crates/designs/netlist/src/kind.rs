//! Which kind of file is this?

use std::path::Path;

use crate::formats::Format;
use crate::source;

/// The kinds of file that this crate reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Verilog,
    Vhdl,
    Bench,
    /// Any other format in which one file is a whole design.
    Netlist,
    Library,
    SynthesisReport,
}

impl FileKind {
    /// How much of a file's start is looked at.
    pub(crate) const TELLING_BYTES: usize = 16 << 10;

    /// By the extension or, where flows use any name, by the file's first lines. `None` for other files.
    pub fn of(path: &Path) -> Option<Self> {
        Self::by_extension(path).or_else(|| Self::by_content(path))
    }

    pub fn by_content(path: &Path) -> Option<Self> {
        // Reading a pipe would use it up.
        let start = path.is_file().then(|| source::read_start(path, Self::TELLING_BYTES as u64).ok())??;
        Self::by_start(&source::decode(&start))
    }

    pub(crate) fn by_start(start: &str) -> Option<Self> {
        start.lines().find_map(Self::of_line).or_else(|| Format::by_content(start).map(|_| Self::Netlist))
    }

    pub fn by_extension(path: &Path) -> Option<Self> {
        match source::extension(path).as_str() {
            "v" | "vg" | "gv" | "vh" | "vm" | "vo" | "sv" | "svh" | "vlog" | "verilog" => Some(Self::Verilog),
            "vhd" | "vhdl" | "vho" => Some(Self::Vhdl),
            "bench" => Some(Self::Bench),
            "lib" | "liberty" | "cells" | "db" => Some(Self::Library),
            "area" | "power" | "rpt" | "rep" => Some(Self::SynthesisReport),
            // Most JSON files are no netlists.
            "json" => None,
            _ => Format::by_extension(path).map(|_| Self::Netlist),
        }
    }

    pub fn is_design(self) -> bool {
        !matches!(self, Self::Library | Self::SynthesisReport)
    }

    /// Whether its extension is that of a file that others include.
    pub(crate) fn is_header(path: &Path) -> bool {
        matches!(source::extension(path).as_str(), "vh" | "svh" | "svi" | "h" | "inc")
    }

    fn of_line(line: &str) -> Option<Self> {
        let squeezed: String = line.split_whitespace().collect();
        match line.split_whitespace().next()? {
            "module" if line.contains(['(', ';']) => Some(Self::Verilog),
            _ if squeezed.starts_with("INPUT(") => Some(Self::Bench),
            _ if squeezed.starts_with("library(") && squeezed.contains('{') => Some(Self::Library),
            _ if squeezed == "Report:area" || squeezed == "Report:power" => Some(Self::SynthesisReport),
            _ => None,
        }
    }
}
