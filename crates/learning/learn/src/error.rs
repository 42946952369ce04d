use laocoon_core::Coded;

/// Why a model could not be fitted, applied or loaded. Rows and columns count from 1.
#[derive(Clone, Debug, PartialEq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Error {
    #[error("there is nothing to learn from: {rows} rows of {columns} columns")]
    Empty { rows: usize, columns: usize },
    #[error("row {row}, column {column} is {value:e}; values must be numbers within ±1e100")]
    BadValue { row: usize, column: usize, value: f64 },
    #[error("{rows} rows came with {found} {what}")]
    Length { rows: usize, found: usize, what: &'static str },
    #[error("the model takes {expected} columns, not {found}")]
    Width { expected: usize, found: usize },
    #[error("every row has the same label; learning needs at least two classes")]
    OneClass,
    #[error("class {0} has no rows; classes are numbered from 0 without gaps")]
    MissingClass(usize),
    #[error("{what} needs at least {needed} {unit}, and there are {found}")]
    TooFew { what: &'static str, unit: &'static str, needed: usize, found: usize },
    #[error("{what} takes at most {limit} {unit}, and there are {found}")]
    TooMany { what: &'static str, unit: &'static str, limit: usize, found: usize },
    #[error("`{name}` must be {expected}")]
    Setting { name: &'static str, expected: &'static str },
    #[error("no setting `{name}`; this model has {}", .known.join(", "))]
    UnknownSetting { name: String, known: Vec<String> },
    #[error("`{name}` cannot be `{value}`: {cause}")]
    UnreadableSetting { name: String, value: String, cause: String },
    #[error("no model `{name}`; the models are {}", .known.join(", "))]
    UnknownModel { name: String, known: Vec<&'static str> },
    #[error("`{name}` chooses among models, and cannot be part of one")]
    NotOneModel { name: String },
    /// Fits that ran elsewhere failed, in their runner's words.
    #[error("{0}")]
    Delegate(String),
    /// A classifier of the calling program failed, in its own words.
    #[error("{0}")]
    External(String),
    #[error("every column is constant, so the rows cannot be told apart")]
    NoVariation,
    #[error("{0} overflowed or did not converge; scale the columns")]
    Numeric(&'static str),
    #[error("the stored model is inconsistent: {0}")]
    Inconsistent(&'static str),
    #[error(transparent)]
    Network(laocoon_neural::Error),
}

impl From<laocoon_neural::Error> for Error {
    fn from(error: laocoon_neural::Error) -> Self {
        match error {
            laocoon_neural::Error::Setting { name, expected } => Self::Setting { name, expected },
            other => Self::Network(other),
        }
    }
}

impl Coded for Error {
    fn code(&self) -> &'static str {
        match self {
            Self::Network(cause) => cause.code(),
            _ => self.into(),
        }
    }
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

pub(crate) fn require(holds: bool, name: &'static str, expected: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Setting { name, expected }) }
}

pub(crate) fn require_positive(value: f64, name: &'static str) -> Result<()> {
    require(value > 0.0 && value.is_finite(), name, "a number above 0")
}

/// Counts of trees, rounds and the like. The cap turns a slipped finger into a message.
pub(crate) fn require_count(value: usize, name: &'static str) -> Result<()> {
    require((1..=100_000).contains(&value), name, "a whole number from 1 to 100000")
}

pub(crate) fn consistent(holds: bool, what: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Inconsistent(what)) }
}

pub(crate) fn same_length(rows: usize, found: usize, what: &'static str) -> Result<()> {
    if rows == found { Ok(()) } else { Err(Error::Length { rows, found, what }) }
}

pub(crate) fn at_least(found: usize, needed: usize, what: &'static str, unit: &'static str) -> Result<()> {
    if found >= needed { Ok(()) } else { Err(Error::TooFew { what, unit, needed, found }) }
}

pub(crate) fn at_most(found: usize, limit: usize, what: &'static str, unit: &'static str) -> Result<()> {
    if found <= limit { Ok(()) } else { Err(Error::TooMany { what, unit, limit, found }) }
}
