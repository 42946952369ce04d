//! kNN for thousands of subsets of the same rows.
//!
//! A squared distance is a sum over columns, so a subset's distances follow from a like subset's by adding
//! and taking away the columns in which they differ. The products are in `f32`, on centred columns.

use crate::{ClassWeight, Dataset, Knn, Method, Pipeline, Scaling, Weighting};
use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use itertools::Itertools;

/// Columns are gathered this many at a time, to stay in the cache.
const SLAB: usize = 192;
/// Distances are worked out afresh once this many times their own size has been added and taken away.
const MOST_TURNOVER: f64 = 32.0;

pub(crate) struct Neighbours {
    k: usize,
    classes: usize,
    /// Column after column.
    train: Vec<f32>,
    test: Vec<f32>,
    variances: Vec<f64>,
    /// Each training row's class and weight.
    voters: Vec<(usize, f64)>,
}

pub(crate) struct Distances {
    kept: Vec<bool>,
    /// For each test row, -2 times its product with each training row.
    products: Vec<f32>,
    norms: Vec<f32>,
    turnover: f64,
}

impl Neighbours {
    /// `None` unless the pipeline is a plain vote of neighbours.
    pub fn new(pipeline: &Pipeline, data: &Dataset, train: &[usize], test: &[usize]) -> Option<Self> {
        let Method::Knn(knn @ Knn { k, weighting: Weighting::Uniform, p: 2.0 }) = &pipeline.method else { return None };
        let scaling = pipeline.scaling;
        let class_weight = pipeline.class_weight;
        let plain = *pipeline == Pipeline { scaling, class_weight, ..Pipeline::new(knn.clone()) };
        if !plain || ![Scaling::None, Scaling::Standard].contains(&scaling) || !(1..=train.len()).contains(k) {
            return None;
        }
        let (means, variances) = super::filters::moments(data.features(), train);
        // One factor for all columns keeps tiny and huge units within the range of `f32`.
        let largest = variances.iter().copied().fold(0.0, f64::max);
        let factor = |&variance: &f64| {
            if variance > 0.0 {
                (if scaling == Scaling::None { largest } else { variance }).sqrt().recip()
            } else {
                0.0
            }
        };
        let factors = variances.iter().map(factor).collect_vec();
        let by_columns = |rows: &[usize]| {
            let mut values = vec![0.0; rows.len() * data.columns()];
            for (tile, tile_rows) in rows.chunks(16).enumerate() {
                let tile_rows = tile_rows.iter().map(|&row| data.features().row(row)).collect_vec();
                for (column, values) in values.chunks_mut(rows.len()).enumerate() {
                    let scaled = tile_rows.iter().map(|row| ((row[column] - means[column]) * factors[column]) as f32);
                    values[16 * tile..].iter_mut().zip(scaled).for_each(|(cell, value)| *cell = value);
                }
            }
            values
        };
        let mut totals = vec![0.0; data.classes()];
        train.iter().for_each(|&row| totals[data.labels()[row]] += data.weights()[row]);
        let voter = |&row: &usize| {
            (
                data.labels()[row],
                data.weights()[row]
                    / if class_weight == ClassWeight::Balanced { totals[data.labels()[row]] } else { 1.0 },
            )
        };
        Some(Self {
            k: *k,
            classes: data.classes(),
            train: by_columns(train),
            test: by_columns(test),
            variances: variances.iter().zip(&factors).map(|(variance, factor)| variance * factor * factor).collect(),
            voters: train.iter().map(voter).collect(),
        })
    }

    /// Starts from whichever of `known` is least work.
    pub fn distances<'a>(&self, kept: &[bool], known: impl Iterator<Item = &'a Distances>) -> Distances {
        let rows = self.voters.len();
        let tested = self.test.len() / kept.len();
        let size = |columns: &[usize]| columns.iter().map(|&column| self.variances[column]).sum::<f64>();
        let own = kept.iter().positions(|&kept| kept).collect_vec();
        let update =
            |base: &'a Distances| (base, kept.iter().zip(&base.kept).positions(|(new, old)| new != old).collect_vec());
        let worthwhile = |(base, changed): &(&Distances, Vec<usize>)| {
            changed.len() < own.len() && base.turnover + size(changed) < MOST_TURNOVER * size(&own)
        };
        let (mut products, mut norms, turnover, changed) =
            match known.map(update).filter(worthwhile).min_by_key(|(_, changed)| changed.len()) {
                Some((base, changed)) => (base.products.clone(), base.norms.clone(), base.turnover, changed),
                None => (vec![0.0; rows * tested], vec![0.0; rows], 0.0, own),
            };
        let mut left = Vec::new();
        let mut right = Vec::new();
        for slab in changed.chunks(SLAB) {
            left.clear();
            right.clear();
            for &column in slab {
                let sign = if kept[column] { 1.0 } else { -1.0 };
                let values = &self.train[column * rows..][..rows];
                norms.iter_mut().zip(values).for_each(|(norm, value)| *norm += sign * value * value);
                left.extend_from_slice(values);
                right.extend(self.test[column * tested..][..tested].iter().map(|value| sign * value));
            }
            let left = MatRef::from_column_major_slice(&left, rows, slab.len());
            let right = MatRef::from_row_major_slice(&right, slab.len(), tested);
            matmul(
                MatMut::from_column_major_slice_mut(&mut products, rows, tested),
                Accum::Add,
                left,
                right,
                -2.0,
                Par::Seq,
            );
        }
        Distances { kept: kept.to_vec(), products, norms, turnover: turnover + size(&changed) }
    }

    /// For each test row, each class's share of the vote.
    pub fn votes(&self, distances: &Distances) -> Vec<f64> {
        const LANES: usize = 16;
        let rows = self.voters.len();
        let mut votes = vec![0.0; distances.products.len() / rows * self.classes];
        let mut nearest = Vec::new();
        for (products, votes) in distances.products.chunks(rows).zip(votes.chunks_mut(self.classes)) {
            nearest.clear();
            nearest.resize(self.k, (f32::INFINITY, 0));
            for (chunk, (products, norms)) in products.chunks(LANES).zip(distances.norms.chunks(LANES)).enumerate() {
                let farthest = nearest[self.k - 1].0;
                let sums = products.iter().zip(norms).map(|(product, norm)| product + norm);
                // Most chunks hold no nearer row, and this test is vectorised.
                if sums.clone().fold(false, |any, distance| any | (distance < farthest)) {
                    for (distance, row) in sums.zip(chunk * LANES..).filter(|(distance, _)| *distance < farthest) {
                        nearest.insert(nearest.partition_point(|other| other.0 <= distance), (distance, row));
                        nearest.pop();
                    }
                }
            }
            nearest.iter().for_each(|&(_, row)| votes[self.voters[row].0] += self.voters[row].1);
            let total: f64 = votes.iter().sum();
            votes.iter_mut().for_each(|vote| *vote /= total);
        }
        votes
    }
}
