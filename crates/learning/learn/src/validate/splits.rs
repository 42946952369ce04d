use itertools::Itertools;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::groups::{members, renumber};
use crate::dataset::Dataset;
use crate::error::{Result, at_least, require, require_count};
use crate::random::{Generator, generator};

/// Rows to train on, and rows to test on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Split {
    pub train: Vec<usize>,
    pub test: Vec<usize>,
}

/// How rows are split. A group stays on one side, and each side gets its share of every class as
/// nearly as the groups allow.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Scheme {
    /// Each row is tested once a repeat. With fewer groups than folds, each group is a fold.
    Folds { folds: usize, repeats: usize },
    /// One share of the rows is tested in each repeat.
    HoldOut { test_share: f64, repeats: usize },
}

impl Scheme {
    pub fn folds(folds: usize) -> Self {
        Self::Folds { folds, repeats: 1 }
    }

    pub fn splits(self, data: &Dataset, seed: u64) -> Result<Vec<Split>> {
        let rows = (0..data.rows()).collect_vec();
        let groups = groups_among(data, &rows);
        at_least(groups.len(), 2, "a split", "groups")?;
        let (shares, tested, repeats) = match self {
            Self::Folds { folds, repeats } => {
                require(folds > 1, "folds", "at least 2")?;
                (vec![1.0; folds.min(groups.len())], folds.min(groups.len()), repeats)
            }
            Self::HoldOut { test_share, repeats } => {
                require(test_share > 0.0 && test_share < 1.0, "test_share", "between 0 and 1")?;
                (vec![test_share, 1.0 - test_share], 1, repeats)
            }
        };
        require_count(repeats, "repeats")?;
        let mut splits = Vec::new();
        for repeat in 0..repeats {
            let parts = deal(data, &groups, &shares, &mut generator(seed, repeat));
            splits.extend((0..tested).map(|part| {
                let (test, train) = rows.iter().partition(|&&row| parts[row] == Some(part));
                Split { train, test }
            }));
        }
        Ok(splits)
    }
}

/// About `share` of `rows`, in whole groups.
pub(super) fn portion(data: &Dataset, rows: &[usize], share: f64, random: &mut Generator) -> Vec<usize> {
    if share >= 1.0 {
        return rows.to_vec();
    }
    let parts = deal(data, &groups_among(data, rows), &[share, 1.0 - share], random);
    parts.iter().positions(|&part| part == Some(0)).collect()
}

pub(super) fn groups_among(data: &Dataset, rows: &[usize]) -> Vec<Vec<usize>> {
    let mut groups = members(&renumber(rows.iter().map(|&row| data.groups()[row])));
    groups.iter_mut().flatten().for_each(|place| *place = rows[*place]);
    groups
}

/// Each row's part. Groups go, weightiest first, to the part that most lacks their classes.
fn deal(data: &Dataset, groups: &[Vec<usize>], shares: &[f64], random: &mut Generator) -> Vec<Option<usize>> {
    let mut totals = vec![0.0; data.classes()];
    groups.iter().flatten().for_each(|&row| totals[data.labels()[row]] += 1.0);
    let portions = |rows: &[usize]| {
        let counts = rows.iter().map(|&row| data.labels()[row]).sorted_unstable().dedup_with_count();
        counts.map(|(count, class)| (class, count as f64 / totals[class])).collect_vec()
    };
    let mut hands = groups.iter().map(|rows| (rows, portions(rows))).collect_vec();
    hands.shuffle(random);
    // Only roughly by weight, or groups of unequal size would be dealt alike in every repeat.
    hands.sort_by_cached_key(|(_, portions)| {
        (-portions.iter().map(|&(_, portion)| portion).fold(0.0, f64::max).log2() / 2.0) as u32
    });
    let mut held = vec![vec![0.0; data.classes()]; shares.len()];
    let mut sizes = vec![0usize; shares.len()];
    let mut parts = vec![None; data.rows()];
    for (dealt, (rows, portions)) in hands.iter().enumerate() {
        let crowding = |part: usize| {
            let added: f64 =
                portions.iter().map(|&(class, portion)| portion * (2.0 * held[part][class] + portion)).sum();
            (added / shares[part], sizes[part] as f64 / shares[part])
        };
        let must_fill = sizes.iter().filter(|&&size| size == 0).count() >= hands.len() - dealt;
        let open = (0..shares.len()).filter(|&part| !must_fill || sizes[part] == 0);
        let part = open.min_by(|&a, &b| crowding(a).partial_cmp(&crowding(b)).expect("finite")).expect("a part");
        portions.iter().for_each(|&(class, portion)| held[part][class] += portion);
        sizes[part] += rows.len();
        rows.iter().for_each(|&row| parts[row] = Some(part));
    }
    parts
}
