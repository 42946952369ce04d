//! Reports on netlists and libraries.

mod design;
mod features;
mod insertion;
mod library;

pub use design::DesignSummary;
pub use features::DesignFeatures;
pub use insertion::{Inserted, Insertion};
pub use library::LibrarySummary;
