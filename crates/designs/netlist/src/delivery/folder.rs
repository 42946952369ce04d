//! A delivery folder, searched to any depth.

use std::path::{Path, PathBuf};

use crate::kind::FileKind;
use crate::limits;
use crate::source::{self, Cause, ReadError};

/// Every file of a folder and its subfolders, in order of name.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub designs: Vec<PathBuf>,
    /// Files that are there to be included.
    pub headers: Vec<PathBuf>,
    /// Other files, our own testbenches, hidden folders, and links that lead to a folder or out of the delivery.
    pub left_out: Vec<PathBuf>,
}

impl Listing {
    pub fn of(folder: &Path) -> Result<Self, ReadError> {
        let root = folder.canonicalize().map_err(|error| ReadError::file(folder, error))?;
        let mut listing = Self::default();
        let mut folders = vec![folder.to_owned()];
        let mut entries = 0;
        while let Some(open) = folders.pop() {
            let unreadable = |error| ReadError::file(&open, error);
            for entry in open.read_dir().map_err(unreadable)? {
                let entry = entry.map_err(unreadable)?;
                entries += 1;
                if entries > limits::FILES {
                    let cause = format!("this folder holds more than {} files; name the design's own", limits::FILES);
                    return Err(Cause::Limit(cause).in_file(folder));
                }
                let path = entry.path();
                let is_delivered = || path.canonicalize().is_ok_and(|real| real.starts_with(&root) && real.is_file());
                let list = if entry.file_name().as_encoded_bytes().starts_with(b".") {
                    &mut listing.left_out
                } else if entry.file_type().map_err(unreadable)?.is_dir() {
                    &mut folders
                } else if FileKind::is_header(&path) && is_delivered() {
                    &mut listing.headers
                } else if is_delivered() && is_design(&path) {
                    &mut listing.designs
                } else {
                    &mut listing.left_out
                };
                list.push(path);
            }
        }
        listing.designs.sort();
        listing.headers.sort();
        listing.left_out.sort();
        Ok(listing)
    }
}

fn is_design(file: &Path) -> bool {
    let kind =
        if source::extension(file) == "json" { FileKind::by_content(file) } else { FileKind::by_extension(file) };
    kind.is_some_and(FileKind::is_design) && !is_our_testbench(file)
}

/// A name alone does not make it one.
pub fn is_our_testbench(file: &Path) -> bool {
    let start = || source::decode(&source::read_start(file, 4096).unwrap_or_default());
    file.to_string_lossy().contains(".tb.") && start().lines().any(|line| line == "module laocoon_testbench;")
}
