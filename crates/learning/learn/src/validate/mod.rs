//! Splits that keep a group on one side, and what is measured on them.
//!
//! Wherever a metric has a positive and a negative side, class 0 is the negative one.

mod cross;
mod groups;
mod intervals;
mod metrics;
mod splits;

pub use cross::{CurvePoint, cross_validate, held_out_scores, learning_curve};
pub use groups::{Sets, members, renumber};
pub use intervals::Estimate;
pub use metrics::{Metric, Outcome, Outcomes, Threshold};
pub use splits::{Scheme, Split};
