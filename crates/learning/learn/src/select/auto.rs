//! The default: several ways of selecting are each tried inside a cross-validation, and the best is used.
//!
//! The significant columns are kept unless another strategy is clearly better. They are the ones that answer
//! "where is the Trojan", and a few of them may classify as well as all.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::validate::{Scheme, Split};
use crate::{Dataset, Result};
use itertools::Itertools;
use rayon::prelude::*;

use super::evaluator::Evaluator;
use super::filters::Relevance;
use super::splits::{guiding_split, inner_splits};
use super::swarms;
use super::{Method, Selection, Selector};

const FOLDS: usize = 5;
const MOST_BY_MRMR: usize = 64;
/// Filters miss columns that matter only together. A swarm can find those, if there are few to search.
const NARROW: usize = 64;
const SWARM_ITERATIONS: usize = 30;
/// A clear lead: this many standard errors over the folds, and at least this much loss.
const CLEAR_LEAD: f64 = 1.5;
const LEAST_LEAD: f64 = 0.002;

#[derive(Clone, Copy, PartialEq)]
enum Strategy {
    Significant,
    Top(usize),
    LeastRedundant(usize),
    Whale,
}

impl fmt::Display for Strategy {
    fn fmt(&self, output: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Significant => write!(output, "significant t"),
            Self::Top(count) => write!(output, "top {count} by t"),
            Self::LeastRedundant(count) => write!(output, "{count} by mRMR"),
            Self::Whale => write!(output, "whale"),
        }
    }
}

/// Each strategy's columns, from these rows alone.
fn subsets(
    strategies: &[Strategy],
    selector: &Selector,
    data: &Dataset,
    rows: &[usize],
    seed: u64,
) -> Result<Vec<Vec<usize>>> {
    let relevance = Relevance::new(data, rows);
    let most_by_mrmr = strategies
        .iter()
        .map(|strategy| if let Strategy::LeastRedundant(count) = strategy { *count } else { 0 })
        .max()
        .unwrap_or(0);
    let ranked = relevance.statistics.ranked();
    let least_redundant = relevance.least_redundant(most_by_mrmr);
    let subset = |strategy: &Strategy| match *strategy {
        Strategy::Significant => Ok(relevance.statistics.significant()),
        Strategy::Top(count) => Ok(ranked[..count].to_vec()),
        Strategy::LeastRedundant(count) => Ok(least_redundant[..count].to_vec()),
        Strategy::Whale => {
            let whale = Selector { method: Method::Whale, iterations: SWARM_ITERATIONS, ..selector.clone() };
            let (part, _) = data.select_rows(rows)?;
            Ok(swarms::search(&whale, &part, &guiding_split(&part, seed)?, seed, &|_, _| {})
                .map(|selection| selection.columns)
                .unwrap_or_default())
        }
    };
    strategies.iter().map(subset).collect()
}

pub(crate) fn select(
    selector: &Selector,
    data: &Dataset,
    seed: u64,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<Selection> {
    let splits = inner_splits(data, Scheme::folds(FOLDS), seed)?;
    let columns = data.columns();
    let sizes = std::iter::successors(Some(1), |&size: &usize| {
        (size < columns).then(|| (size + size.div_ceil(2)).min(columns))
    });
    let mut strategies = vec![Strategy::Significant];
    strategies.extend(sizes.clone().map(Strategy::Top));
    strategies
        .extend(sizes.skip(1).take_while(|&size| size <= MOST_BY_MRMR && size < columns).map(Strategy::LeastRedundant));
    if (2..=NARROW).contains(&columns) && Evaluator::new(&selector.evaluator, data, &splits[0], seed)?.is_quick() {
        strategies.push(Strategy::Whale);
    }
    let done = AtomicUsize::new(0);
    let losses_in = |split: &Split| {
        let evaluator = Evaluator::new(&selector.evaluator, data, split, seed)?;
        let mut last = None;
        let loss = |subset: Vec<usize>| {
            let mut kept = vec![false; columns];
            subset.into_iter().for_each(|column| kept[column] = true);
            let score = evaluator.score(&kept, last.as_ref().as_slice())?;
            Ok(last.insert(score).loss)
        };
        let losses: Result<Vec<f64>> =
            subsets(&strategies, selector, data, &split.train, seed)?.into_iter().map(loss).collect();
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, splits.len());
        losses
    };
    let folds: Vec<Vec<f64>> = splits.par_iter().map(losses_in).collect::<Vec<_>>().into_iter().try_collect()?;
    let total = |strategy: usize| folds.iter().map(|losses| losses[strategy]).sum::<f64>();
    let best = (1..strategies.len()).min_by(|&a, &b| total(a).total_cmp(&total(b))).expect("there is a size");
    let count = folds.len() as f64;
    let leads = folds.iter().map(|losses| losses[0] - losses[best]).collect_vec();
    let lead = leads.iter().sum::<f64>() / count;
    let error = (leads.iter().map(|one| (one - lead).powi(2)).sum::<f64>() / count / (count - 1.0)).sqrt();
    // A fold in which nothing is significant has the worst loss, which would otherwise pass for noise.
    let is_clear = lead > LEAST_LEAD.max(CLEAR_LEAD * error) || folds.iter().any(|losses| losses[0] >= 1.0);
    let preferred = [strategies[if is_clear { best } else { 0 }], strategies[best], Strategy::Top(1)];
    let every_row = (0..data.rows()).collect_vec();
    let found = preferred.iter().map(|strategy| {
        subsets(&[*strategy], selector, data, &every_row, seed)
            .map(|mut subsets| Selection::new(subsets.remove(0), strategy))
    });
    found.filter_ok(|selection| !selection.columns.is_empty()).next().expect("the top column is always there")
}
