//! Why traces could not be read or worked on.

use laocoon_core::Coded;
use laocoon_tables::ReadError;

#[derive(Debug, Clone, thiserror::Error)]
pub enum TraceError {
    #[error(transparent)]
    Read(#[from] ReadError),
    /// The traces do not fit a step of preprocessing.
    #[error("cannot {step}: {detail}")]
    Preprocessing { step: String, detail: String },
    /// The traces do not fit the statistic that was asked of them.
    #[error("{0}")]
    Unfit(String),
}

impl Coded for TraceError {
    fn code(&self) -> &'static str {
        match self {
            Self::Read(error) => error.code(),
            Self::Preprocessing { .. } => "preprocessing",
            Self::Unfit(_) => "unfit",
        }
    }
}
