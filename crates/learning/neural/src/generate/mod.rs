//! The four GANs of "GAINESIS: Generative Artificial Intelligence NEtlists SynthesIS".

pub(crate) mod adversaries;
mod design;
mod gan;

pub use adversaries::GanKind;
pub use design::GanDesign;
pub use gan::{Gan, Generator, energy_distance};
