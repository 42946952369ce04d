//! The results of training, predicting and evaluating.

mod evaluation;
mod predictions;
pub(crate) mod scorecard;
mod training;

pub use training::Training;
