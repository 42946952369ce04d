//! Hashes that stand for what they were made from.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::LazyLock;

use foldhash::quality::RandomState;

/// Seeded anew in each process, so that no design can be written to collide.
static HASHES: LazyLock<RandomState> = LazyLock::new(RandomState::default);

pub(crate) fn digest(value: impl Hash) -> u64 {
    HASHES.hash_one(value)
}

pub(crate) fn digest_all(values: impl IntoIterator<Item: Hash>) -> u64 {
    let mut hasher = HASHES.build_hasher();
    values.into_iter().for_each(|value| value.hash(&mut hasher));
    hasher.finish()
}
