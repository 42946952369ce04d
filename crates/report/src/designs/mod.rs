//! Reports on netlists and libraries.

mod design;
mod features;
mod insertion;
mod library;
mod scan;
mod training;

pub use features::DesignFeatures;
pub use insertion::{Inserted, Insertion};
pub use laocoon_logic::summary::DesignSummary;
pub use library::LibrarySummary;
pub use scan::{Demos, iccad, iccad_of_batch, sarif};
pub use training::ScanTraining;
