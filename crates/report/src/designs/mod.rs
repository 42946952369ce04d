//! Reports on netlists and libraries.

mod design;
mod features;
mod insertion;
mod library;
mod rtl_insertion;
mod scan;
mod training;

pub use features::{DesignFeatures, MeasuredDesign};
pub use insertion::{GateInsertion, Inserted, Insertion};
pub use laocoon_logic::summary::DesignSummary;
pub use library::LibrarySummary;
pub use rtl_insertion::{RtlInserted, RtlInsertion};
pub use scan::{Demos, iccad, iccad_of_batch, sarif, waiver, waiver_notes};
pub use training::ScanTraining;
