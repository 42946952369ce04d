//! The choices of the paper's Table 2 that shape a GAN.

use serde::{Deserialize, Serialize};

use crate::kernels::Activation;
use crate::layers::Optimiser;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GanDesign {
    pub optimiser: Optimiser,
    /// The units of the generator's first layer. Its next two double them, and the discriminator mirrors the three.
    pub width: usize,
    /// Of the hidden layers. A Wasserstein critic keeps ReLUs, which its gradient penalty relies on.
    pub activation: Activation,
}

impl Default for GanDesign {
    /// The paper's winner.
    fn default() -> Self {
        Self { optimiser: Optimiser::Adam, width: 128, activation: Activation::Relu }
    }
}
