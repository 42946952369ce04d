use rand::{RngCore, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

pub(crate) type Generator = Xoshiro256PlusPlus;

/// A seed for the `index`th of several jobs, so that they can run in any order.
pub fn derive_seed(seed: u64, index: usize) -> u64 {
    let mixed = SplitMix64::seed_from_u64(seed).next_u64();
    SplitMix64::seed_from_u64(mixed ^ index as u64).next_u64()
}

pub(crate) fn generator(seed: u64, index: usize) -> Generator {
    Generator::seed_from_u64(derive_seed(seed, index))
}
