//! Neural networks on plain rows of numbers: four classifiers and four generators.
//!
//! Training a [`Network`] gives a [`TrainedNetwork`], and training a [`Gan`] a [`Generator`]. A [`Monitor`]
//! watches either, stops it and keeps its checkpoints. This crate knows nothing of chips, gates or files;
//! `laocoon-learn` puts the classifiers behind its model contract, and the generators on tables.
//!
//! ```
//! use laocoon_neural::{Architecture, Examples, InMemory, Network, Unwatched};
//!
//! let rows = InMemory { values: &[0.0, 1.0, 0.1, 0.9, 1.0, 0.0, 0.9, 0.1], columns: 2 };
//! let examples = Examples { rows: &rows, labels: &[0, 0, 1, 1], weights: &[1.0; 4], held_out: &[] };
//! let logits = Network::new(Architecture::MlpAttention).train(examples, 1, &Unwatched)?.logits(&rows)?;
//! assert!(logits[0] > logits[1] && logits[6] < logits[7]);
//! # Ok::<(), laocoon_neural::Error>(())
//! ```

mod classify;
mod error;
mod generate;
mod kernels;
mod layers;
#[cfg(test)]
mod reference;
mod rows;
mod training;
mod weights;

pub use classify::{Architecture, Examples, Network, TrainedNetwork, Widths};
pub use error::{Error, Result};
pub use generate::{Gan, GanDesign, GanKind, Generator, energy_distance};
pub use kernels::Activation;
pub use layers::Optimiser;
pub use rows::{InMemory, Rows};
pub use training::{History, Monitor, Progress, Round, Unwatched};
