//! The way in: which kind of file is this, and what netlist does it hold?

use std::path::{Path, PathBuf};

use crate::formats::Format;
use crate::library::Library;
use crate::netlist::Netlist;
use crate::source::{self, ReadError};
use crate::verilog;

/// How to read a design.
#[derive(Clone, Debug)]
pub struct ReadOptions {
    /// Searched in order, before the built-in cells.
    pub libraries: Vec<Library>,
    /// Needed only where several modules could be the top one.
    pub top: Option<String>,
    /// Reads a cell of unknown function as a box, where the default is to refuse it.
    pub opaque: bool,
    /// The program that synthesises behavioural Verilog; `None` refuses such designs.
    pub yosys: Option<PathBuf>,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self { libraries: Vec::new(), top: None, opaque: false, yosys: Some("yosys".into()) }
    }
}

impl ReadOptions {
    pub(crate) fn has_cell(&self, name: &str) -> bool {
        self.libraries.iter().chain(Library::built_in()).any(|library| !library.find(name).is_empty())
    }
}

/// The kinds of file that this crate reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Verilog,
    Bench,
    Library,
    SynthesisReport,
}

impl FileKind {
    /// By the extension or, where flows use any name, by the file's first lines. `None` for other files.
    pub fn of(path: &Path) -> Option<Self> {
        Self::by_extension(path).or_else(|| Self::by_content(path))
    }

    pub fn by_content(path: &Path) -> Option<Self> {
        // Reading a pipe would use it up.
        let start = path.is_file().then(|| source::read_start(path, 16 << 10).ok())??;
        source::decode(&start).lines().find_map(Self::of_line)
    }

    pub fn by_extension(path: &Path) -> Option<Self> {
        match source::extension(path).as_str() {
            "v" | "vg" | "gv" | "vh" | "vm" | "vo" | "sv" | "vlog" | "verilog" => Some(Self::Verilog),
            "bench" => Some(Self::Bench),
            "lib" | "liberty" | "cells" | "db" => Some(Self::Library),
            "area" | "power" | "rpt" | "rep" => Some(Self::SynthesisReport),
            _ => None,
        }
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

impl Netlist {
    /// Reads Verilog files as one design, or one `.bench` file. Any may be gzipped.
    pub fn read(paths: &[impl AsRef<Path>], options: &ReadOptions) -> Result<Self, ReadError> {
        let texts = paths.iter().map(|path| Ok((path.as_ref().to_owned(), source::read_text(path.as_ref())?)));
        Self::from_texts(texts.collect::<Result<_, ReadError>>()?, options)
    }

    /// As [`Self::read`], for structural text in memory. `path` gives the format, and a name for messages.
    pub fn parse(text: &str, path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, ReadError> {
        let options = ReadOptions { yosys: None, ..options.clone() };
        Self::from_texts(vec![(path.as_ref().to_owned(), source::decode(text.as_bytes()))], &options)
    }

    fn from_texts(files: Vec<(PathBuf, String)>, options: &ReadOptions) -> Result<Self, ReadError> {
        for (path, text) in &files {
            let by_content = || Format::by_content(text.lines().take(50).collect::<Vec<_>>().join("\n").as_str());
            if let Some(format) = Format::by_extension(path).or_else(by_content) {
                if files.len() > 1 {
                    let name = format.name;
                    return Err(ReadError::file(
                        path,
                        format!("a {name} file is a whole design, and cannot be read with other files"),
                    ));
                }
                return (format.read)(text.as_bytes(), path, options);
            }
            let refusal = match FileKind::of(path) {
                Some(FileKind::Library) => "this is a cell library, not a design; pass it with --lib",
                Some(FileKind::SynthesisReport) => "this is a synthesis report, not a design",
                _ => continue,
            };
            return Err(ReadError::file(path, refusal));
        }
        verilog::read(files, options)
    }
}

/// A folder's files of one kind, in order of name. Hidden files, our own testbenches and reports of other kinds are left out.
pub fn files_in(folder: &Path, kind: FileKind) -> std::io::Result<Vec<PathBuf>> {
    let mut files = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    files.retain(|file| {
        let stem = stem(file).to_lowercase();
        FileKind::by_extension(file) == Some(kind) && !stem.starts_with('.') && !stem.ends_with(".tb")
    });
    files.retain(|file| kind != FileKind::SynthesisReport || FileKind::by_content(file) == Some(kind));
    files.sort();
    Ok(files)
}

/// A file's name with no extension, looking through `.gz`.
pub fn stem(path: &Path) -> String {
    let unzipped =
        if path.extension().is_some_and(|extension| extension == "gz") { &path.with_extension("") } else { path };
    unzipped.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
