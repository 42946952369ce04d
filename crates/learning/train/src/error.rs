use std::path::{Path, PathBuf};

use laocoon_core::{Coded, stored};
use laocoon_tables::{ReadError, Table};
use serde::{Deserialize, Serialize};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Input(#[from] ReadError),
    #[error(transparent)]
    Traces(#[from] laocoon_traces::TraceError),
    #[error(transparent)]
    Learn(#[from] laocoon_learn::Error),
    #[error("{}: {cause}", .file.display())]
    ModelFile { file: PathBuf, cause: stored::Error },
    /// The table was read, but cannot serve.
    #[error("{location}: {fault}")]
    Table { location: Location, fault: Box<Fault> },
    /// One model or method failed on the table.
    #[error("{}: {model}: {fault}", .file.display())]
    Model { file: PathBuf, model: String, fault: Box<Fault> },
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Coded for Error {
    fn code(&self) -> &'static str {
        match self {
            Self::Input(cause) => cause.code(),
            Self::Traces(cause) => cause.code(),
            Self::Learn(cause) => cause.code(),
            Self::ModelFile { cause, .. } => cause.code(),
            Self::Table { fault, .. } | Self::Model { fault, .. } => fault.code(),
        }
    }
}

/// A file, and perhaps a line or a cell in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Location {
    pub file: String,
    pub place: Option<String>,
}

impl Location {
    pub fn of_file(file: &Path) -> Self {
        Self { file: file.display().to_string(), place: None }
    }

    pub fn of_row(table: &Table, row: usize) -> Self {
        let ReadError { file, place, .. } = table.error_at(row, "");
        Self { place, ..Self::of_file(&file) }
    }
}

/// What is wrong with a table, for the job at hand.
#[derive(Debug, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Fault {
    NoColumn { name: String },
    NoLabels { column: String },
    UnlabelledTraces { traces: usize },
    NoSuchLabel { label: String, labels: Vec<String> },
    OneClass { label: String },
    TooManyLabels { column: String, labels: usize, limit: usize },
    NoClassToWeight { label: String, classes: Vec<String> },
    NoColumnToKeep { name: String },
    NoNumericColumn,
    MostValuesMissing { missing: usize, values: usize },
    BadValue { column: String, value: f64 },
    TextForNumbers { column: String },
    MissingColumns { columns: Vec<String>, has_header: bool },
    ExtraUnnamedColumns { columns: usize, extra: usize },
    OtherUnits { column: String, typical: f64, low: f64, high: f64 },
    TooFewRealRows,
    NoCleanClass,
    TooFewGroupsToAttack,
    Untestable(Untestable),
    Learn(laocoon_learn::Error),
}

impl Coded for Fault {
    fn code(&self) -> &'static str {
        match self {
            Self::Untestable(cause) => cause.into(),
            Self::Learn(cause) => cause.code(),
            _ => self.into(),
        }
    }
}

impl From<laocoon_learn::Error> for Fault {
    fn from(cause: laocoon_learn::Error) -> Self {
        Self::Learn(cause)
    }
}

/// Why there are no held-out figures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(tag = "code", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Untestable {
    SyntheticRows {
        rows: usize,
    },
    /// Each of `classes` lies in a single group, and a group is one `unit`.
    ClassesInOneGroup {
        unit: String,
        classes: Vec<String>,
    },
    TooFewGroups,
    FoldFailed {
        error: Failure,
    },
}

/// An error that did not end the job, as a warning keeps it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub code: String,
    pub message: String,
}

impl Failure {
    pub(crate) fn of(error: &impl Coded) -> Self {
        Self { code: error.code().to_owned(), message: error.to_string() }
    }
}

pub(crate) fn in_file(file: &Path, fault: impl Into<Fault>) -> Error {
    Error::Table { location: Location::of_file(file), fault: Box::new(fault.into()) }
}

pub(crate) fn in_row(table: &Table, row: usize, fault: Fault) -> Error {
    Error::Table { location: Location::of_row(table, row), fault: Box::new(fault) }
}

/// Names, as a fault or a warning holds them.
pub(crate) fn owned(names: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    names.into_iter().map(|name| name.to_string()).collect()
}
