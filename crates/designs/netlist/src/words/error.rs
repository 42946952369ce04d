//! Why a word-level design could not be built.

use std::path::Path;

use laocoon_core::Coded;

use crate::source::{Fault, Location, ReadError};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Problem {
    /// The text does not follow its format, or describes no circuit.
    #[error("{0}")]
    Syntax(String),
    #[error("{0}")]
    Unsupported(String),
    #[error("{0}")]
    Limit(String),
}

impl Problem {
    /// The same problem, with what it was found in.
    pub(crate) fn within(mut self, context: &str) -> Self {
        let (Self::Syntax(detail) | Self::Unsupported(detail) | Self::Limit(detail)) = &mut self;
        *detail = format!("{context}: {detail}");
        self
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{problem}", .location.as_ref().map_or(String::new(), |location| format!("{location}: ")))]
pub struct DesignError {
    pub location: Option<Location>,
    pub problem: Problem,
}

impl From<Problem> for DesignError {
    fn from(problem: Problem) -> Self {
        Self { location: None, problem }
    }
}

impl DesignError {
    /// `file` is blamed where the error has no place of its own.
    pub fn in_file(self, file: &Path) -> ReadError {
        match self.location {
            Some(Location { file, line }) => Fault::new(line, self.problem.to_string()).in_file(&file),
            None => ReadError::file(file, self.problem),
        }
    }
}

impl Coded for DesignError {
    fn code(&self) -> &'static str {
        (&self.problem).into()
    }
}
