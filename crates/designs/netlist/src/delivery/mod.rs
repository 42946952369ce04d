//! The files of one design, and the bounds of what its text may ask for.

mod folder;
mod list;
mod reach;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use folder::{Listing, is_our_testbench};
use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use reach::Reach;

use crate::limits;
use crate::notes::Note;
use crate::options::ReadOptions;
use crate::source::{self, Cause, Line, ReadError, SourceMap};

/// A source file that the user, a file list or a folder names.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub path: PathBuf,
    /// Its modules are there to be used, and none is the top one.
    pub is_library: bool,
}

/// A file's text, in which `\r\n` stands for a lone carriage return.
#[derive(Clone)]
pub(crate) struct Text {
    pub path: PathBuf,
    pub text: Arc<String>,
    pub first_line: Line,
}

#[derive(Clone, Default)]
pub(crate) struct Delivery {
    pub entries: Vec<Entry>,
    /// The user's, with what the file lists add.
    pub options: ReadOptions,
    pub notes: Vec<Note>,
    pub sources: SourceMap,
    /// The lines of the `` `ifndef``s and `translate_off`s that keep a module's whole body from synthesisers.
    pub models: HashSet<Line>,
    /// The size of the texts that have been read.
    pub bytes: usize,
    texts: HashMap<PathBuf, Text>,
    reach: Reach,
}

impl Delivery {
    /// `paths` are files, and folders to search.
    pub fn open(paths: &[&Path], options: &ReadOptions) -> Result<Self, ReadError> {
        let mut delivery = Self { options: options.clone(), reach: Reach::new(), ..Self::default() };
        for folder in &options.include_folders {
            if !folder.is_dir() {
                return Err(ReadError::file(folder, "there is no such folder"));
            }
            delivery.reach.open(folder);
        }
        for list in &options.file_lists {
            delivery.reach.open(folder_of(list));
            list::read(list, &mut delivery)?;
        }
        for &path in paths {
            if path.is_dir() {
                delivery.add_folder(path)?;
            } else {
                delivery.reach.open(folder_of(path));
                delivery.entries.push(Entry { path: path.to_owned(), is_library: false });
            }
        }
        let identity = |entry: &Entry| entry.path.canonicalize().unwrap_or_else(|_| entry.path.clone());
        delivery.entries = delivery.entries.into_iter().unique_by(identity).collect();
        Ok(delivery)
    }

    /// One text in memory, which can ask for no file.
    pub fn in_memory(path: &Path, options: &ReadOptions) -> Self {
        let entries = vec![Entry { path: path.to_owned(), is_library: false }];
        Self { entries, options: options.clone(), ..Self::default() }
    }

    fn add_folder(&mut self, folder: &Path) -> Result<(), ReadError> {
        let Listing { designs, headers, left_out } = Listing::of(folder)?;
        if designs.is_empty() {
            return Err(ReadError::file(folder, "there is no design in this folder"));
        }
        self.reach.open(folder);
        let header_folders = headers.iter().chain(&designs).map(|file| folder_of(file));
        self.options.include_folders.extend([folder].into_iter().chain(header_folders).unique().map(Path::to_owned));
        self.entries.extend(designs.into_iter().map(|path| Entry { path, is_library: false }));
        if !left_out.is_empty() {
            self.notes.push(Note::FilesLeftOut { files: left_out });
        }
        Ok(())
    }

    /// Reads an entry, or a file that [`Self::find`] gave, once.
    pub fn text(&mut self, path: &Path) -> Result<Text, ReadError> {
        if let Some(known) = self.texts.get(path) {
            return Ok(known.clone());
        }
        if self.texts.len() >= limits::FILES {
            return Err(Cause::Limit(format!("the design has more than {} files", limits::FILES)).in_file(path));
        }
        Ok(self.keep(path, &source::read_bytes(path)?))
    }

    pub fn keep(&mut self, path: &Path, bytes: &[u8]) -> Text {
        let text = source::decode_with(bytes, "\r\n");
        self.bytes += text.len();
        let text = Text { path: path.to_owned(), first_line: self.sources.add(path, &text), text: Arc::new(text) };
        self.texts.insert(path.to_owned(), text.clone());
        text
    }

    /// The design's text, if it has one file that is named as it is.
    pub fn only_text(&self) -> Option<&str> {
        match self.texts.values().exactly_one() {
            Ok(only) if self.options.file_lists.is_empty() => Some(&only.text),
            _ => None,
        }
    }

    /// The different files within reach that a name in the text could mean: beside the file `from`, in the include
    /// folders, then in the working folder.
    pub fn find(&self, name: &str, from: &Path) -> Vec<PathBuf> {
        let found = self.meanings(name, from).filter_map(|path| Some((self.reach.admit(&path)?, path)));
        found.unique_by(|(real, _)| real.clone()).map(|(_, path)| path).collect()
    }

    /// For a path of the author's machine, which leads nowhere here: the files that the longest end of it could mean.
    pub fn find_moved(&self, name: &str, from: &Path) -> Vec<PathBuf> {
        const MOST_FOLDERS: usize = 8;
        if self.meanings(name, from).any(|path| path.exists()) {
            return Vec::new();
        }
        let parts = name.rsplit(['/', '\\']).filter(|part| !part.is_empty()).take(MOST_FOLDERS).collect_vec();
        let ends = (1..=parts.len()).rev().map(|length| parts[..length].iter().rev().join("/"));
        ends.map(|end| self.find(&end, from)).find(|found| !found.is_empty()).unwrap_or_default()
    }

    fn meanings<'a>(&'a self, name: &'a str, from: &'a Path) -> impl Iterator<Item = PathBuf> {
        let include_folders = self.options.include_folders.iter().map(PathBuf::as_path);
        [folder_of(from)].into_iter().chain(include_folders).chain([Path::new("")]).map(move |folder| folder.join(name))
    }

    /// Moves the files that hold no module to the front, as a folder gives its macros in no useful order. Returns
    /// whether any moved.
    pub fn put_headers_first(&mut self) -> bool {
        let has_module = |entry: &Entry| self.texts.get(&entry.path).is_none_or(|file| file.text.contains("endmodule"));
        let were_first = self.entries.is_sorted_by_key(has_module);
        self.entries.sort_by_cached_key(has_module);
        !were_first
    }
}

/// Empty for the working folder.
fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}
