use itertools::Itertools;

use crate::validate::{Scheme, Split};
use crate::{Dataset, Error, Result};

/// The share of the rows on which a swarm's subsets are scored.
const GUIDING_SHARE: f64 = 0.3;

/// Splits for use inside a selection. They keep groups whole where each class has two, and else split rows:
/// they only guide the search.
pub(crate) fn inner_splits(data: &Dataset, scheme: Scheme, seed: u64) -> Result<Vec<Split>> {
    let by_rows = data.with_features(data.features().borrowed())?.with_groups((0..data.rows()).collect())?;
    let trains_on_all =
        |split: &Split| split.train.iter().map(|&row| data.labels()[row]).unique().count() == data.classes();
    let tests_two =
        |splits: &[Split]| !splits.iter().flat_map(|split| &split.test).map(|&row| data.labels()[row]).all_equal();
    for grouped in [data, &by_rows] {
        if let Some(splits) =
            scheme.splits(grouped, seed).ok().filter(|splits| splits.iter().all(trains_on_all) && tests_two(splits))
        {
            return Ok(splits);
        }
    }
    let found = data.labels().iter().counts().into_values().min().unwrap_or(0);
    Err(Error::TooFew { what: "selection", unit: "rows of each class", needed: 4, found })
}

/// The split whose test rows guide a swarm.
pub(crate) fn guiding_split(data: &Dataset, seed: u64) -> Result<Split> {
    Ok(inner_splits(data, Scheme::HoldOut { test_share: GUIDING_SHARE, repeats: 1 }, seed)?.remove(0))
}
