use std::fmt;
use std::str::FromStr;

use crate::validate::{Scheme, Split};
use crate::{Dataset, Error, Knn, Pipeline, Result};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::evaluator::Evaluator;
use super::filters::Relevance;
use super::{auto, swarms};

/// The share of the rows on which a swarm's subsets are scored.
const GUIDING_SHARE: f64 = 0.3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    #[default]
    Auto,
    Whale,
    Bat,
    Cuckoo,
    Jaya,
    HarrisHawks,
    Salp,
    TopT,
    Mrmr,
}

impl Method {
    /// Each method with its name and a line of help.
    pub const ALL: [(Self, &str, &str); 9] = [
        (
            Self::Auto,
            "auto",
            "The filters at every size, and on narrow tables a whale search; the best in cross-validation",
        ),
        (Self::Whale, "whale", "Binary whale optimisation"),
        (Self::Bat, "bat", "Bat algorithm"),
        (Self::Cuckoo, "cuckoo", "Cuckoo search"),
        (Self::Jaya, "jaya", "Jaya"),
        (Self::HarrisHawks, "harris-hawks", "Harris hawks optimisation"),
        (Self::Salp, "salp", "Salp swarm"),
        (Self::TopT, "top-t", "The columns with the largest t; for several classes, F"),
        (Self::Mrmr, "mrmr", "Minimum redundancy, maximum relevance"),
    ];
    pub const SWARMS: [Self; 6] = [Self::Whale, Self::Bat, Self::Cuckoo, Self::Jaya, Self::HarrisHawks, Self::Salp];
}

impl fmt::Display for Method {
    fn fmt(&self, output: &mut fmt::Formatter) -> fmt::Result {
        output.write_str(Self::ALL[*self as usize].1)
    }
}

impl FromStr for Method {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|(_, name, _)| *name == text).map(|(method, ..)| method);
        found.ok_or_else(|| format!("expected one of {}", Self::ALL.iter().map(|(_, name, _)| name).join(", ")))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Selector {
    pub method: Method,
    /// The classifier that scores a subset.
    pub evaluator: Pipeline,
    pub agents: usize,
    pub iterations: usize,
    /// How many columns `top-t` and `mrmr` keep; by default the square root of their number.
    pub count: Option<usize>,
}

impl Default for Selector {
    fn default() -> Self {
        Self {
            method: Method::Auto,
            evaluator: Pipeline::new(Knn::default()),
            agents: 10,
            iterations: 100,
            count: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Selection {
    /// In rising order; never empty.
    pub columns: Vec<usize>,
    /// What made the choice, such as `whale` or `top 12 by t`.
    pub found_by: String,
    /// A swarm's best fitness, at the start and after each iteration.
    pub convergence: Vec<f64>,
}

impl Selection {
    pub(crate) fn new(mut columns: Vec<usize>, found_by: impl ToString) -> Self {
        columns.sort_unstable();
        Self { columns, found_by: found_by.to_string(), convergence: Vec::new() }
    }
}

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

impl Selector {
    pub fn of(method: Method) -> Self {
        Self { method, ..Self::default() }
    }

    pub fn select(&self, data: &Dataset, seed: u64, progress: &(dyn Fn(usize, usize) + Sync)) -> Result<Selection> {
        self.check()?;
        let count = self.count.unwrap_or(data.columns().isqrt()).min(data.columns());
        let every_row = || Relevance::new(data, &(0..data.rows()).collect_vec());
        match self.method {
            Method::Auto => auto::select(self, data, seed, progress),
            Method::TopT => Ok(Selection::new(every_row().ranked()[..count].to_vec(), self.method)),
            Method::Mrmr => Ok(Selection::new(every_row().least_redundant(count), self.method)),
            _ => {
                let splits = inner_splits(data, Scheme::HoldOut { test_share: GUIDING_SHARE, repeats: 1 }, seed)?;
                self.search(data, &splits[0], seed, progress)
            }
        }
    }

    /// Runs a swarm that is guided by this split's test rows. Its accuracy on those rows flatters it.
    pub fn search(
        &self,
        data: &Dataset,
        split: &Split,
        seed: u64,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<Selection> {
        self.check()?;
        swarms::search(self, &Evaluator::new(&self.evaluator, data, split, seed)?, seed, progress)
    }

    fn check(&self) -> Result<()> {
        let rules = [
            ((2..=1000).contains(&self.agents), "agents", "from 2 to 1000"),
            ((1..=100_000).contains(&self.iterations), "iterations", "from 1 to 100000"),
            (self.count != Some(0), "count", "at least 1"),
        ];
        rules
            .into_iter()
            .find(|(holds, ..)| !holds)
            .map_or(Ok(()), |(_, name, expected)| Err(Error::Setting { name, expected }))
    }
}
