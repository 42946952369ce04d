//! Runs the method that a [`Selector`] names.

use itertools::Itertools;

use super::filters::Relevance;
use super::selector::{Method, Selection, Selector};
use super::splits::guiding_split;
use super::{auto, swarms};
use crate::validate::Split;
use crate::{Dataset, Result};

impl Selector {
    pub fn select(&self, data: &Dataset, seed: u64, progress: &(dyn Fn(usize, usize) + Sync)) -> Result<Selection> {
        self.check()?;
        let count = self.count.unwrap_or(data.columns().isqrt()).min(data.columns());
        let every_row = || Relevance::new(data, &(0..data.rows()).collect_vec());
        match self.method {
            Method::Auto => auto::select(self, data, seed, progress),
            Method::TopT => Ok(Selection::new(every_row().statistics.ranked()[..count].to_vec(), self.method)),
            Method::Mrmr => Ok(Selection::new(every_row().least_redundant(count), self.method)),
            _ => self.search(data, &guiding_split(data, seed)?, seed, progress),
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
        swarms::search(self, data, split, seed, progress)
    }
}
