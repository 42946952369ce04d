//! Why a word-level design could not be built.

use std::path::Path;

use laocoon_core::Coded;

use crate::source::{Cause, Location, ReadError, excerpt};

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

    pub(crate) fn in_cell(self, kind: &str, name: &str) -> Self {
        self.within(&format!("`{}` cell `{}`", excerpt(kind), excerpt(name)))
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

impl From<Problem> for Cause {
    fn from(problem: Problem) -> Self {
        match problem {
            Problem::Limit(detail) => Self::Limit(detail),
            Problem::Syntax(detail) | Problem::Unsupported(detail) => Self::Invalid(detail),
        }
    }
}

impl DesignError {
    /// `file` is blamed where the error has no place of its own.
    pub fn in_file(self, file: &Path) -> ReadError {
        let cause = Cause::from(self.problem);
        match self.location {
            Some(location) => ReadError::Line { location, cause },
            None => cause.in_file(file),
        }
    }
}

impl Coded for DesignError {
    fn code(&self) -> &'static str {
        (&self.problem).into()
    }
}
