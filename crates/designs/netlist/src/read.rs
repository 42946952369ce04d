//! The way in: from files to the reader of their kind.

use std::path::{Path, PathBuf};

use crate::delivery::Delivery;
use crate::formats::Format;
use crate::kind::FileKind;
use crate::netlist::{NamedControls, Netlist};
pub use crate::options::ReadOptions;
use crate::rtl;
use crate::source::{self, ReadError};

impl Netlist {
    /// Reads files and folders, with the options' file lists, as one design. Any file may be gzipped.
    pub fn read(paths: &[impl AsRef<Path>], options: &ReadOptions) -> Result<Self, ReadError> {
        let paths: Vec<_> = paths.iter().map(AsRef::as_ref).collect();
        let mut netlist = read(Delivery::open(&paths, options)?, source::read_bytes)?;
        netlist.annotations.reading =
            Some((paths.iter().map(|path| path.to_path_buf()).collect(), options.clone()).into());
        Ok(netlist)
    }

    /// As [`Self::read`], for structural text in memory. `path` gives the format, and a name for messages.
    pub fn parse(text: &str, path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, ReadError> {
        let mut delivery = Delivery::in_memory(path.as_ref(), options);
        delivery.options.front_end.off = true;
        read(delivery, |_| Ok(text.into()))
    }
}

fn read(delivery: Delivery, bytes_of: impl Fn(&Path) -> Result<Vec<u8>, ReadError>) -> Result<Netlist, ReadError> {
    let file = delivery.entries.first().map(|entry| entry.path.clone()).unwrap_or_default();
    let reset = |given: &String| match given.rsplit_once('=') {
        Some((name, level @ ("0" | "1"))) => (name.to_owned(), Some(level == "1")),
        _ => (given.clone(), None),
    };
    let named = NamedControls {
        clocks: delivery.options.clocks.clone(),
        resets: delivery.options.resets.iter().map(reset).collect(),
    };
    let mut netlist = by_kind(delivery, bytes_of)?;
    for name in named.clocks.iter().chain(named.resets.iter().map(|(name, _)| name)) {
        if !netlist.find_net(name).is_some_and(|net| netlist.inputs().any(|input| input == net)) {
            return Err(ReadError::file(
                &file,
                format!("`{}` has no one-bit input `{name}`", source::excerpt(netlist.name())),
            ));
        }
    }
    netlist.named_controls = named;
    Ok(netlist)
}

fn by_kind(
    mut delivery: Delivery,
    bytes_of: impl Fn(&Path) -> Result<Vec<u8>, ReadError>,
) -> Result<Netlist, ReadError> {
    let entries = delivery.entries.clone();
    if entries.is_empty() {
        let list = delivery.options.file_lists.first().cloned().unwrap_or_default();
        return Err(ReadError::file(&list, "no source file is named, or none that exists"));
    }
    for path in entries.iter().map(|entry| &entry.path) {
        let bytes = bytes_of(path)?;
        let start = source::decode(&bytes[..bytes.len().min(FileKind::TELLING_BYTES)]);
        let refusal = match FileKind::by_extension(path).or_else(|| FileKind::by_start(&start)) {
            Some(FileKind::Library) => "this is a cell library, not a design; pass it with --lib".into(),
            Some(FileKind::SynthesisReport) => "this is a synthesis report, not a design".into(),
            Some(FileKind::Bench | FileKind::Netlist) | None
                if let Some(format) = Format::by_extension(path).or_else(|| Format::by_content(&start)) =>
            {
                if entries.len() == 1 {
                    let mut netlist = (format.read)(&bytes, path, &delivery.options)?;
                    netlist.notes.extend(delivery.notes);
                    return Ok(netlist);
                }
                format!("a {} file is a whole design, and cannot be read with other files", format.name)
            }
            _ => {
                delivery.keep(path, &bytes);
                continue;
            }
        };
        return Err(ReadError::file(path, refusal));
    }
    rtl::read(delivery)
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
