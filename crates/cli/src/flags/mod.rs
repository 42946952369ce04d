//! Groups of flags that several commands take. Each turns into the library's group of the same options.

mod learning;
mod reading;

pub use learning::{CheckpointFlags, LearningFlags};
pub use reading::{DesignFlags, TableFlags, TraceFlags};
