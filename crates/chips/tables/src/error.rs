//! Why an input is refused.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use laocoon_core::Coded;

/// Why an input could not be read: the file, the place in it and the cause.
#[derive(Debug, Clone)]
pub struct ReadError {
    pub file: PathBuf,
    /// A line and perhaps a column, a cell address in a workbook, or a trace.
    pub place: Option<String>,
    pub cause: Problem,
}

/// What is wrong with an input. The readers' many complaints share the first few codes, each with its own detail.
#[derive(Debug, Clone, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Problem {
    /// The system could not open or read it.
    Io(String),
    /// It breaks the rules of its format, or is cut short.
    Malformed(String),
    /// It is past a stated limit of size or nesting.
    Limit(String),
    /// It is of a kind that is not read.
    Unsupported(String),
    /// It does not go with another input.
    Mismatch(String),
    /// It was read, but cannot serve for what is asked.
    Unusable(String),
    Empty,
    Compressed,
    NotText,
    UnclosedQuote,
    NotANumber {
        cell: String,
        column_name: Option<String>,
    },
    NumbersAsText {
        column_name: String,
    },
    ListColumn {
        column_name: String,
    },
    UnknownColumn {
        column_name: String,
    },
    StrayValue {
        cell: String,
    },
    AmbiguousDecimalMark {
        cell: String,
    },
    SeveralWorksheets {
        names: Vec<String>,
    },
    SeveralChannels {
        names: Vec<String>,
        may_be_traces: bool,
    },
    UnknownChannel {
        wanted: String,
        names: Vec<String>,
        may_be_traces: bool,
    },
    /// It would make sense if each column were a trace.
    NeedsTranspose(String),
    GridMismatch {
        rows: usize,
        columns: usize,
        rings: usize,
    },
    /// No `row` or `trace` of a reference is labelled clean.
    NoCleanReference {
        item: &'static str,
    },
}

impl Problem {
    pub fn in_file(self, file: &Path) -> ReadError {
        ReadError { file: file.to_owned(), place: None, cause: self }
    }

    pub fn at(self, file: &Path, place: impl Display) -> ReadError {
        ReadError { file: file.to_owned(), place: Some(place.to_string()), cause: self }
    }

    /// At a field of a text file. `column` counts from 0.
    pub fn in_field(self, file: &Path, line: u32, column: usize) -> ReadError {
        self.at(file, format!("{line}: column {}", column + 1))
    }
}

impl From<std::io::Error> for Problem {
    fn from(error: std::io::Error) -> Self {
        Self::Io(error.to_string())
    }
}

impl ReadError {
    /// For an input that is [unusable](Problem::Unusable).
    pub fn new(file: &Path, detail: impl Display) -> Self {
        Problem::Unusable(detail.to_string()).in_file(file)
    }

    /// The same, with its place.
    pub fn at(file: &Path, place: impl Display, detail: impl Display) -> Self {
        Problem::Unusable(detail.to_string()).at(file, place)
    }

    pub fn io(file: &Path, error: std::io::Error) -> Self {
        Problem::from(error).in_file(file)
    }
}

impl std::error::Error for Problem {}
impl std::error::Error for ReadError {}

impl Coded for ReadError {
    fn code(&self) -> &'static str {
        (&self.cause).into()
    }
}
