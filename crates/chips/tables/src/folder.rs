//! Folders, as every reader lists them.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::{Note, NoteKind, ReadError};

fn name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// A hidden file, or the lock file of an open document.
pub(crate) fn is_hidden(path: &Path) -> bool {
    name(path).starts_with(['.', '~'])
}

/// `chip2` before `chip10`.
pub(crate) fn natural_order(a: &Path, b: &Path) -> std::cmp::Ordering {
    natord::compare(&a.to_string_lossy(), &b.to_string_lossy()).then(a.cmp(b))
}

/// What a folder holds, in natural order and without hidden files.
pub fn contents(folder: &Path) -> Result<Vec<PathBuf>, ReadError> {
    let listing = std::fs::read_dir(folder).and_then(|entries| entries.map_ok(|entry| entry.path()).collect());
    let mut paths: Vec<PathBuf> = listing.map_err(|error| ReadError::io(folder, error))?;
    paths.retain(|path| !is_hidden(path));
    paths.sort_by(|a, b| natural_order(a, b));
    Ok(paths)
}

/// The note on those of a folder's contents that are not read, if there are any.
pub fn note_left_out(folder: &Path, others: &[PathBuf]) -> Option<Note> {
    if others.is_empty() {
        return None;
    }
    let first = others.iter().take(3).map(|path| name(path).into_owned()).collect();
    Some(NoteKind::FilesLeftOut { first, count: others.len() }.about(folder))
}

/// The file, or the folder that holds several.
pub fn common_path<'a>(files: impl IntoIterator<Item = &'a Path>) -> &'a Path {
    let shared =
        |so_far: &'a Path, file: &'a Path| so_far.ancestors().find(|path| file.starts_with(path)).unwrap_or(so_far);
    files.into_iter().reduce(shared).filter(|path| !path.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
