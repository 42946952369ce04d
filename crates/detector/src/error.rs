use std::fmt::Display;
use std::path::Path;

use itertools::Itertools;
use laocoon_measure::ReadError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A table or a model file is at fault.
    #[error(transparent)]
    Input(#[from] ReadError),
    #[error(transparent)]
    Learn(#[from] laocoon_learn::Error),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

pub(crate) fn in_file(file: &Path, cause: impl Display) -> Error {
    ReadError { file: file.to_owned(), place: None, cause: cause.to_string() }.into()
}

/// The first few names in backticks, and how many more there are.
pub(crate) fn listed(names: impl IntoIterator<Item = impl Display>) -> String {
    let mut names = names.into_iter();
    let shown = names.by_ref().take(4).map(|name| format!("`{name}`")).join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// `1 row`, `2 rows`.
pub(crate) fn rows(count: usize) -> String {
    format!("{count} row{}", if count == 1 { "" } else { "s" })
}
