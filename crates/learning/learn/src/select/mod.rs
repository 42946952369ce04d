//! Feature selection on plain matrices: six swarm searches, two filters, and a default that chooses.
//!
//! A [`Selector`] picks columns from a [`Dataset`](crate::Dataset). [`Selecting`] puts it in front of any
//! learner, so that cross-validating the pair is nested validation. Nothing here knows of traces or files.
//!
//! ```
//! use laocoon_learn::{Dataset, Features};
//! use laocoon_learn::select::Selector;
//!
//! // The label is in the second of three columns.
//! let labels: Vec<usize> = (0..60).map(|row| row % 2).collect();
//! let values = (0..60).flat_map(|row| [(row * row % 7) as f64, (row % 2) as f64, (row % 5) as f64]);
//! let data = Dataset::from_features(Features::from_rows(values.collect(), 3)?, labels)?;
//! assert_eq!(Selector::default().select(&data, 0, &|_, _| {})?.columns, [1]);
//! # Ok::<(), laocoon_learn::Error>(())
//! ```

mod auto;
mod dispatch;
mod evaluator;
mod filters;
mod neighbours;
mod selecting;
mod selector;
mod splits;
mod swarms;

pub use filters::FStatistics;
pub use selecting::{Selected, Selecting};
pub use selector::{Method, Selection, Selector};
