//! Folds that keep related designs on one side.

use foldhash::HashMap;
use itertools::Itertools;

pub const FOLDS: usize = 4;

/// The fold of each design, from its family. Families are dealt out from the largest, so that the folds are alike in
/// size. With too few families, the error is their number.
pub fn folds(families: &[&str]) -> Result<Vec<usize>, usize> {
    let counts = families.iter().counts();
    if counts.len() < FOLDS {
        return Err(counts.len());
    }
    let by_size = counts.into_iter().sorted_by_key(|&(name, count)| (std::cmp::Reverse(count), name));
    let folds: HashMap<_, _> = by_size.map(|(name, _)| name).zip((0..FOLDS).cycle()).collect();
    Ok(families.iter().map(|family| folds[family]).collect())
}
