use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Why an input could not be read: the file, the place in it and the cause.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{}{}: {cause}", .file.display(), .place.as_ref().map_or(String::new(), |place| format!(":{place}")))]
pub struct ReadError {
    pub file: PathBuf,
    /// A line number, or a cell address in a workbook.
    pub place: Option<String>,
    pub cause: String,
}

impl ReadError {
    pub fn new(file: &Path, cause: impl Display) -> Self {
        Self { file: file.to_owned(), place: None, cause: cause.to_string() }
    }

    pub fn at(file: &Path, place: impl Display, cause: impl Display) -> Self {
        Self { place: Some(place.to_string()), ..Self::new(file, cause) }
    }
}
