//! Filters judge columns without a classifier.

use crate::{Dataset, Features};
use itertools::{Itertools, izip};
use statrs::distribution::{ContinuousCDF, FisherSnedecor};

/// The share of the significant columns that are expected to be there by chance.
const FALSE_DISCOVERIES: f64 = 0.02;
/// Redundancy is measured among at least this many of the most relevant columns, on at most this many rows.
const SHORTLIST: usize = 400;
const REDUNDANCY_ROWS: usize = 1000;

/// Each column's mean and variance over some rows. A constant column's variance is exactly 0.
pub(crate) fn moments(features: &Features, rows: &[usize]) -> (Vec<f64>, Vec<f64>) {
    let mut means = vec![0.0; features.columns()];
    let mut squares = vec![0.0; features.columns()];
    for (&row, count) in rows.iter().zip(1..) {
        let share = 1.0 / f64::from(count);
        for (mean, square, value) in izip!(&mut means, &mut squares, features.row(row)) {
            let gap = value - *mean;
            *mean += gap * share;
            *square += gap * (value - *mean);
        }
    }
    (means, squares.iter().map(|square| square / rows.len() as f64).collect())
}

/// A class's number of rows, and each column's mean and variance over them.
type ClassMoments = (f64, (Vec<f64>, Vec<f64>));

/// Each column's F statistic, which for two classes is the square of t.
pub struct FStatistics {
    f: Vec<f64>,
    freedoms: [f64; 2],
}

impl FStatistics {
    pub fn of_classes(classes: &[ClassMoments]) -> Self {
        let rows: f64 = classes.iter().map(|(count, _)| count).sum();
        let freedoms = [classes.len() as f64 - 1.0, rows - classes.len() as f64].map(|freedom| freedom.max(1.0));
        let f = |column: usize| {
            let gaps = || classes.iter().map(|(count, (means, _))| (count, means[column] - classes[0].1.0[column]));
            let centre = gaps().map(|(count, gap)| count * gap).sum::<f64>() / rows;
            let between: f64 = gaps().map(|(count, gap)| count * (gap - centre).powi(2)).sum();
            let within: f64 = classes.iter().map(|(count, (_, variances))| count * variances[column]).sum();
            if between > 0.0 { (between / freedoms[0] / (within / freedoms[1])).min(1e30) } else { 0.0 }
        };
        Self { f: (0..classes[0].1.0.len()).map(f).collect(), freedoms }
    }

    /// Every column, the most relevant first.
    pub fn ranked(&self) -> Vec<usize> {
        (0..self.f.len()).sorted_by(|&a, &b| self.f[b].total_cmp(&self.f[a])).collect()
    }

    /// The columns that pass Benjamini and Hochberg's test; perhaps none.
    pub fn significant(&self) -> Vec<usize> {
        let mut ranked = self.ranked();
        let null = FisherSnedecor::new(self.freedoms[0], self.freedoms[1]).expect("freedoms are positive");
        let p_values = ranked.iter().map(|&column| null.sf(self.f[column])).take_while(|&p| p <= FALSE_DISCOVERIES);
        let passing = p_values.zip(1..).filter(|&(p, rank)| p <= FALSE_DISCOVERIES * rank as f64 / self.f.len() as f64);
        ranked.truncate(passing.last().map_or(0, |(_, rank)| rank));
        ranked
    }
}

/// The filters on some rows.
pub(crate) struct Relevance<'a> {
    features: &'a Features<'a>,
    rows: Vec<usize>,
    pub statistics: FStatistics,
}

impl<'a> Relevance<'a> {
    pub fn new(data: &'a Dataset<'a>, rows: &[usize]) -> Self {
        let by_class = rows.iter().copied().into_group_map_by(|&row| data.labels()[row]).into_iter().sorted();
        let classes = by_class.map(|(_, rows)| (rows.len() as f64, moments(data.features(), &rows))).collect_vec();
        Self { features: data.features(), rows: rows.to_vec(), statistics: FStatistics::of_classes(&classes) }
    }

    /// In the order chosen, each column with the best ratio of F to its mean correlation with those before
    /// (Ding and Peng's FCQ).
    pub fn least_redundant(&self, count: usize) -> Vec<usize> {
        let rows = self.rows.iter().step_by(self.rows.len().div_ceil(REDUNDANCY_ROWS)).copied().collect_vec();
        let (means, variances) = moments(self.features, &rows);
        let unit_vector = |column: usize| {
            let factor =
                if variances[column] > 0.0 { (variances[column] * rows.len() as f64).sqrt().recip() } else { 0.0 };
            rows.iter()
                .map(|&row| (self.features.row(row)[column] - means[column]) * factor)
                .collect::<faer::Col<f64>>()
        };
        let mut open = self
            .statistics
            .ranked()
            .into_iter()
            .take(SHORTLIST.max(2 * count))
            .map(|column| (column, unit_vector(column), 0.0))
            .collect_vec();
        let mut chosen = Vec::new();
        while chosen.len() < count {
            let merit = |(column, _, correlation): &(usize, _, f64)| self.statistics.f[*column] / correlation.max(1e-3);
            let Some(best) = open.iter().map(merit).position_min_by(|a, b| b.total_cmp(a)) else { break };
            let (column, vector, _) = open.remove(best);
            open.iter_mut().for_each(|(_, other, correlation)| *correlation += (vector.transpose() * &*other).abs());
            chosen.push(column);
        }
        chosen
    }
}
