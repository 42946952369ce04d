//! CART: grows a tree by trying every threshold.

use std::ops::Range;

use itertools::Itertools;
use rand::Rng;
use rayon::prelude::*;

use super::model::{Tree, between};
use crate::dataset::Dataset;
use crate::error::{Result, at_most, require};
use crate::features::Features;
use crate::random::Generator;

/// A row's rank in a column (equal values share one) above its number, so that sorting is cheap.
type Key = u64;

fn key(rank: u32, row: u32) -> Key {
    u64::from(rank) << 32 | u64::from(row)
}

fn rank_of(key: Key) -> u32 {
    (key >> 32) as u32
}

fn row_of(key: Key) -> usize {
    key as u32 as usize
}

/// A gain to 10 digits, in the same order, so that rounding does not settle ties.
fn rounded(gain: f64) -> u64 {
    (gain.to_bits() + (1 << 18)) >> 19
}

struct Column {
    ranks: Vec<u32>,
    sorted: Vec<Key>,
}

/// Columns sorted once for all the trees of a model.
pub struct Sorted<'a> {
    features: &'a Features<'a>,
    columns: Vec<Column>,
}

/// What a tree is to separate.
pub enum Target<'a> {
    /// By variance, which for values of 0 and 1 is Gini impurity.
    Values(&'a [f64]),
    /// By Gini impurity: the labels, and how many classes there are.
    Classes(&'a [usize], usize),
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub depth: Option<usize>,
    pub leaf_rows: usize,
    /// How many columns, drawn afresh, each split chooses from.
    pub columns: usize,
}

impl Limits {
    pub fn new(depth: Option<usize>, leaf_rows: usize, columns: usize) -> Result<Self> {
        require(depth != Some(0), "max_depth", "at least 1")?;
        require(leaf_rows > 0, "min_leaf", "at least 1")?;
        require(columns > 0, "max_columns", "at least 1")?;
        Ok(Self { depth, leaf_rows, columns })
    }
}

/// A tree whose leaves have no values yet.
pub struct Grown {
    pub tree: Tree,
    pub gains: Vec<f64>,
    /// Each leaf's node, and its part of `rows`.
    pub leaves: Vec<(usize, Range<usize>)>,
    pub rows: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Cut {
    gain: f64,
    column: usize,
    below: Key,
    above: Key,
}

impl<'a> Sorted<'a> {
    pub fn new(features: &'a Features<'a>) -> Result<Self> {
        at_most(features.rows(), i32::MAX as usize, "a tree", "rows")?;
        let sort = |column: usize| {
            let mut values: Vec<(f64, u32)> = features.iter().map(|row| row[column]).zip(0..).collect();
            values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let mut ranks = vec![0; values.len()];
            let mut sorted = Vec::with_capacity(values.len());
            for (equal, rank) in values.chunk_by(|a, b| a.0 == b.0).zip(0..) {
                for &(_, row) in equal {
                    ranks[row as usize] = rank;
                    sorted.push(key(rank, row));
                }
            }
            Column { ranks, sorted }
        };
        Ok(Self { features, columns: (0..features.columns()).into_par_iter().map(sort).collect() })
    }

    /// A classification tree whose leaves hold each class's share of their weight.
    pub fn grow_classifier(&self, data: &Dataset, weights: &[f64], limits: Limits, random: &mut Generator) -> Grown {
        let second_class = data.labels().iter().map(|&label| label as f64).collect_vec();
        let target = match data.classes() {
            2 => Target::Values(&second_class),
            classes => Target::Classes(data.labels(), classes),
        };
        let mut grown = self.grow(&target, weights, data.classes(), limits, random);
        for (leaf, range) in &grown.leaves {
            let shares = grown.tree.values_mut(*leaf);
            grown.rows[range.clone()]
                .iter()
                .for_each(|&row| shares[data.labels()[row as usize]] += weights[row as usize]);
            let total: f64 = shares.iter().sum();
            shares.iter_mut().for_each(|share| *share /= total);
        }
        grown
    }

    /// Grows a tree with `width` values a leaf on the rows of positive weight.
    pub fn grow(
        &self,
        target: &Target,
        weights: &[f64],
        width: usize,
        limits: Limits,
        random: &mut Generator,
    ) -> Grown {
        let rows = weights.iter().positions(|&weight| weight > 0.0).map(|row| row as u32).collect_vec();
        let mut pending = vec![(0, 0..rows.len(), 0)];
        let mut grown =
            Grown { tree: Tree::new(width), gains: vec![0.0; self.columns.len()], leaves: Vec::new(), rows };
        let mut node = Node::new(target, weights);
        let mut order = (0..self.columns.len()).collect_vec();
        let mut keys = Vec::new();
        let mut above = Vec::new();
        while let Some((index, range, depth)) = pending.pop() {
            laocoon_core::stop::check();
            let rows = &mut grown.rows[range.clone()];
            let splittable = Some(depth) != limits.depth && rows.len() / 2 >= limits.leaf_rows && node.enter(rows);
            let cut = splittable.then(|| self.best_cut(&node, rows, &mut order, limits, &mut keys, random));
            let Some(cut) = cut.flatten() else {
                grown.leaves.push((index, range));
                continue;
            };
            let ranks = &self.columns[cut.column].ranks;
            let middle = range.start + partition(rows, &mut above, |row| ranks[row] <= rank_of(cut.below));
            let value = |key| self.features.row(row_of(key))[cut.column];
            let child = grown.tree.split(index, cut.column, between(value(cut.below), value(cut.above)));
            grown.gains[cut.column] += cut.gain;
            pending.extend([(child + 1, middle..range.end, depth + 1), (child, range.start..middle, depth + 1)]);
        }
        grown
    }

    /// The best cut in columns drawn at random, which also settles ties. More are drawn if none can be cut.
    fn best_cut(
        &self,
        node: &Node,
        rows: &[u32],
        order: &mut [usize],
        limits: Limits,
        keys: &mut Vec<Key>,
        random: &mut Generator,
    ) -> Option<Cut> {
        let search = |keys: &mut Vec<Key>, &column: &usize| {
            node.best_cut(self.keys(column, node, rows, keys), column, limits.leaf_rows)
        };
        let better = |best: Cut, cut: Cut| if rounded(cut.gain) > rounded(best.gain) { cut } else { best };
        let mut drawn = 0;
        let mut best = None;
        while best.is_none() && drawn < order.len() {
            let batch = drawn..limits.columns.clamp(drawn + 1, order.len());
            batch.clone().for_each(|place| order.swap(place, random.random_range(place..order.len())));
            drawn = batch.end;
            // A forest's threads are busy with whole trees.
            best = if batch.len() == order.len() && rows.len() * order.len() > 20_000 {
                order.par_iter().map_init(Vec::new, search).flatten_iter().reduce_with(better)
            } else {
                order[batch].iter().filter_map(|column| search(keys, column)).reduce(better)
            };
        }
        best
    }

    /// The node's rows in the order of one column.
    fn keys<'k>(&'k self, column: usize, node: &Node, rows: &[u32], keys: &'k mut Vec<Key>) -> &'k [Key] {
        let Column { ranks, sorted } = &self.columns[column];
        if rows.len() == sorted.len() {
            return sorted;
        }
        // Picking a large node out of the sorted column beats sorting it again.
        if rows.len() * 12 > sorted.len() {
            keys.resize(rows.len() + 1, 0);
            let mut count = 0;
            for &key in sorted {
                keys[count] = key;
                count += usize::from(node.visits[row_of(key)] == node.visit);
            }
            keys.truncate(count);
        } else {
            keys.clear();
            keys.extend(rows.iter().map(|&row| key(ranks[row as usize], row)));
            keys.sort_unstable();
        }
        keys
    }
}

/// Moves the rows that `go_first` to the front, keeping their order, and returns their count.
#[inline]
pub fn partition(rows: &mut [u32], spare: &mut Vec<u32>, go_first: impl Fn(usize) -> bool) -> usize {
    spare.resize(rows.len().max(spare.len()), 0);
    let mut first = 0;
    for at in 0..rows.len() {
        let row = rows[at];
        rows[first] = row;
        spare[at - first] = row;
        first += usize::from(go_first(row as usize));
    }
    let rest = rows.len() - first;
    rows[first..].copy_from_slice(&spare[..rest]);
    first
}

/// The node being split.
struct Node<'a> {
    target: &'a Target<'a>,
    /// Each row's weight, and its weight times its value's distance from the node's mean.
    amounts: Vec<(f64, f64)>,
    /// Rows of this node are marked with `visit`.
    visits: Vec<u32>,
    visit: u32,
    weight: f64,
    class_shares: Vec<f64>,
}

impl<'a> Node<'a> {
    fn new(target: &'a Target<'a>, weights: &[f64]) -> Self {
        let amounts = weights.iter().map(|&weight| (weight, 0.0)).collect();
        Self { target, amounts, visits: vec![0; weights.len()], visit: 0, weight: 0.0, class_shares: Vec::new() }
    }

    /// Moves to the node that holds `rows`, unless they are pure.
    fn enter(&mut self, rows: &[u32]) -> bool {
        let rows = || rows.iter().map(|&row| row as usize);
        self.weight = rows().map(|row| self.amounts[row].0).sum();
        match *self.target {
            Target::Values(values) => {
                let mean = rows().map(|row| self.amounts[row].0 * values[row]).sum::<f64>() / self.weight;
                let mut squares = 0.0;
                for row in rows() {
                    self.amounts[row].1 = self.amounts[row].0 * (values[row] - mean);
                    squares += self.amounts[row].1 * (values[row] - mean);
                }
                if squares <= f64::EPSILON * self.weight {
                    return false;
                }
            }
            Target::Classes(labels, classes) => {
                if rows().map(|row| labels[row]).all_equal() {
                    return false;
                }
                self.class_shares = vec![0.0; classes];
                rows().for_each(|row| self.class_shares[labels[row]] += self.amounts[row].0 / self.weight);
            }
        }
        self.visit += 1;
        rows().for_each(|row| self.visits[row] = self.visit);
        true
    }

    fn best_cut(&self, keys: &[Key], column: usize, leaf_rows: usize) -> Option<Cut> {
        match *self.target {
            Target::Values(_) => {
                let mut excess = 0.0;
                self.scan(keys, column, leaf_rows, |row, _| {
                    excess += self.amounts[row].1;
                    excess * excess
                })
            }
            Target::Classes(labels, classes) => {
                let mut totals = vec![0.0; classes];
                self.scan(keys, column, leaf_rows, |row, below| {
                    totals[labels[row]] += self.amounts[row].0;
                    totals.iter().zip(&self.class_shares).map(|(total, share)| (total - below * share).powi(2)).sum()
                })
            }
        }
    }

    /// `add` takes the next row and the weight so far, and returns the square of how far the sums so
    /// far are from their share of the node's. The impurity removed is that over `below × above / all`.
    #[inline(always)]
    fn scan(
        &self,
        keys: &[Key],
        column: usize,
        leaf_rows: usize,
        mut add: impl FnMut(usize, f64) -> f64,
    ) -> Option<Cut> {
        // Keeps the rounding in a side of next to no weight from looking like a gain.
        let floor = 1e-14 * self.weight * self.weight;
        let mut below = 0.0;
        let mut best = -1.0;
        let mut best_place = None;
        for (place, pair) in keys[..=keys.len() - leaf_rows].windows(2).enumerate() {
            below += self.amounts[row_of(pair[0])].0;
            let squared = add(row_of(pair[0]), below);
            let balance = (below * (self.weight - below)).abs() + floor;
            if squared > best * balance && rank_of(pair[0]) != rank_of(pair[1]) && place + 1 >= leaf_rows {
                best = squared / balance;
                best_place = Some(place);
            }
        }
        best_place.map(|place| Cut { gain: best * self.weight, column, below: keys[place], above: keys[place + 1] })
    }
}
