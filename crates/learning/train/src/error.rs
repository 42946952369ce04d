use std::fmt::Display;
use std::path::{Path, PathBuf};

use laocoon_core::{counted, first_few, stored};
use laocoon_tables::ReadError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {cause}", .file.display())]
    ModelFile { file: PathBuf, cause: stored::Error },
    #[error(transparent)]
    Input(#[from] ReadError),
    #[error(transparent)]
    Traces(#[from] laocoon_traces::TraceError),
    #[error(transparent)]
    Learn(#[from] laocoon_learn::Error),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

pub(crate) fn in_file(file: &Path, cause: impl Display) -> Error {
    ReadError { file: file.to_owned(), place: None, cause: cause.to_string() }.into()
}

/// The first few names in backticks, and how many more there are.
pub(crate) fn listed(names: impl IntoIterator<Item = impl Display>) -> String {
    first_few(names.into_iter().map(|name| format!("`{name}`")), 4)
}

pub(crate) fn rows(count: usize) -> String {
    counted(count, "row")
}
