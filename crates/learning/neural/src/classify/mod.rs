//! The classifiers of "A Deep Learning Method Based on the Attention Mechanism for Hardware Trojan Detection".

pub(crate) mod architecture;
mod attention;
mod examples;
pub(crate) mod fit;
mod model;
mod widths;

pub use architecture::Architecture;
pub use examples::Examples;
pub use fit::Network;
pub use model::TrainedNetwork;
pub use widths::Widths;
