//! Area and power, in the terms of Design Compiler's reports, and a reader of those reports.

mod area;
mod design;
mod error;
mod power;
mod report;

pub use area::Area;
pub use design::DesignMetrics;
pub use error::MetricsError;
pub use power::{Power, PowerParts};
