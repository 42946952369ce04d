//! Labelled measurements from physical models: [`rings`] and power [`traces`].
//!
//! It knows nothing of netlists. Anything that can say how much load switches, and when, is a [`traces::Design`].

mod error;
mod random;
pub mod rings;
pub mod traces;

pub use error::PlanError;
