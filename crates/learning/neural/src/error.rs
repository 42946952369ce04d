use laocoon_core::Coded;

/// Why a network could not be trained, applied or loaded.
#[derive(Clone, Debug, PartialEq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Error {
    #[error("`{name}` must be {expected}")]
    Setting { name: &'static str, expected: &'static str },
    #[error(
        "{network} needs rows of at least {needed} samples, and these have {found}; `mlp` and `mlp-attention` take any number"
    )]
    TooShort { network: &'static str, needed: usize, found: usize },
    #[error("rows this long need {found} weights, and the limit is {limit}; crop or decimate them")]
    TooLarge { limit: usize, found: usize },
    #[error("the network takes {expected} columns, not {found}")]
    Width { expected: usize, found: usize },
    #[error("row {row}, column {column} is {value:e}, which is no usable number")]
    BadValue { row: usize, column: usize, value: f64 },
    #[error("training diverged after {completed} good {unit}: {cause}; lower `learning_rate`")]
    Diverged { completed: usize, unit: &'static str, cause: String },
    #[error("training was interrupted after {completed} {unit}")]
    Interrupted { completed: usize, unit: &'static str },
    #[error("the stored weights are damaged: {0}")]
    Damaged(String),
    #[error("the checkpoint was made with other data, another network or another seed")]
    OtherCheckpoint,
    /// A [`crate::Rows`] failed, in its own words.
    #[error("{0}")]
    Storage(String),
}

impl Coded for Error {
    fn code(&self) -> &'static str {
        self.into()
    }
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

pub(crate) fn require(holds: bool, name: &'static str, expected: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Setting { name, expected }) }
}

/// The settings that every kind of training has.
pub(crate) fn require_schedule(batch_size: usize, learning_rate: f64) -> Result<()> {
    require((1..=4096).contains(&batch_size), "batch_size", "a whole number from 1 to 4096")?;
    require(learning_rate > 0.0 && learning_rate.is_finite(), "learning_rate", "a number above 0")
}
