//! Draws that the simulators share.

use rand::Rng;
use rand_distr::StandardNormal;

pub(crate) fn normal(rng: &mut impl Rng) -> f64 {
    rng.sample(StandardNormal)
}
