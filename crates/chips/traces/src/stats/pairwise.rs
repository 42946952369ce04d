//! Merging in pairs, then pairs of pairs, so that no split of the work changes a sum.

use serde::{Deserialize, Serialize};

use super::moments::TraceMoments;

/// Each group's moments in some of the traces; `None` for a group that has none there.
#[derive(Default, Serialize, Deserialize)]
pub struct Shard(pub(super) Vec<Option<TraceMoments>>);

impl Shard {
    fn merged(self, later: Self) -> Self {
        Self(
            self.0.into_iter().zip(later.0).map(|(a, b)| a.into_iter().chain(b).reduce(TraceMoments::merged)).collect(),
        )
    }
}

/// The branches that are not merged yet, the largest first.
#[derive(Default)]
pub(super) struct Pairwise {
    branches: Vec<Shard>,
    leaves: usize,
}

impl Pairwise {
    pub fn push(&mut self, leaf: Shard) {
        let equals = self.branches.split_off(self.branches.len() - self.leaves.trailing_ones() as usize);
        self.branches.push(equals.into_iter().rfold(leaf, |later, earlier| earlier.merged(later)));
        self.leaves += 1;
    }

    pub fn finish(self) -> Shard {
        self.branches.into_iter().rev().reduce(|later, earlier| earlier.merged(later)).unwrap_or_default()
    }
}
