//! Work that a cluster shares out. A job is described once, and each worker returns the partial results of some of
//! its parts, which merge into exactly what one process gives.

mod dispatch;
mod job;
mod scans;

pub(crate) use dispatch::Cluster;
pub use job::Job;
