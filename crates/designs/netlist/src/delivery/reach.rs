//! Which files a design's text may ask for.

use std::path::{Path, PathBuf};

use crate::kind::FileKind;
use crate::source;

const MEMORY_IMAGES: [&str; 8] = ["hex", "mem", "vmem", "mif", "dat", "bin", "rom", "init"];

/// Folders by their real paths, so that neither `..` nor a symbolic link leads out of them.
#[derive(Clone, Default)]
pub(super) struct Reach {
    /// The user named these, or a file in them.
    open: Vec<PathBuf>,
    /// The working folder, and those that only a file list names. They may hold anything, and a list comes with the
    /// design, so only sources and memory images are read from them.
    for_sources: Vec<PathBuf>,
}

fn real(folder: &Path) -> Option<PathBuf> {
    Path::new(".").join(folder).canonicalize().ok()
}

impl Reach {
    pub fn new() -> Self {
        let mut reach = Self::default();
        reach.open_for_sources(Path::new(""));
        reach
    }

    pub fn open(&mut self, folder: &Path) {
        self.open.extend(real(folder).filter(|folder| !self.open.contains(folder)));
    }

    pub fn open_for_sources(&mut self, folder: &Path) {
        self.for_sources.extend(real(folder).filter(|folder| !self.for_sources.contains(folder)));
    }

    /// The real path of a plain file that is within reach.
    pub fn admit(&self, path: &Path) -> Option<PathBuf> {
        let real = path.canonicalize().ok().filter(|real| real.is_file())?;
        let within = |folders: &[PathBuf]| folders.iter().any(|folder| real.starts_with(folder));
        let is_source = FileKind::by_extension(&real).is_some_and(FileKind::is_design)
            || FileKind::is_header(&real)
            || MEMORY_IMAGES.contains(&source::extension(&real).as_str());
        if within(&self.open) || (is_source && within(&self.for_sources)) { Some(real) } else { None }
    }
}
