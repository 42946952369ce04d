use laocoon_tables::ReadError;

/// Why traces could not be read or worked on.
#[derive(Debug, Clone, thiserror::Error)]
pub enum TraceError {
    #[error(transparent)]
    Read(#[from] ReadError),
    /// The traces do not fit what was asked of them.
    #[error("{0}")]
    Unfit(String),
}
