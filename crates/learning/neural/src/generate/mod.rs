//! The four GANs of "GAINESIS: Generative Artificial Intelligence NEtlists SynthesIS".

pub(crate) mod adversaries;
mod gan;

pub use adversaries::GanKind;
pub use gan::{Gan, Generator, energy_distance};
