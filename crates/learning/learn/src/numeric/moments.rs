//! Means, variances and scatter, summed about a centre so that an offset costs no digits.

use faer::Accum;
use laocoon_core::Moments;

use super::product::{matrix, product};
use super::{sum_blocks, sum_rows, vectorised};
use crate::features::Features;

/// The weighted mean and variance of each column in one set of rows.
pub struct ColumnMoments {
    pub weight: f64,
    pub means: Vec<f64>,
    pub variances: Vec<f64>,
}

impl ColumnMoments {
    pub fn of(features: &Features) -> Self {
        Self::of_sets(features, 1, |_| (0, 1.0)).remove(0)
    }

    /// `member` gives a row's set and weight; no set may be empty.
    pub fn of_sets(features: &Features, sets: usize, member: impl Fn(usize) -> (usize, f64) + Sync) -> Vec<Self> {
        let columns = features.columns();
        // Summing about one of the set's own rows makes a constant column's variance exactly 0.
        let first_row = |set| (0..features.rows()).find(|&row| member(row).0 == set).expect("a row in each set");
        let origins: Vec<&[f64]> = (0..sets).map(|set| features.row(first_row(set))).collect();
        let width = 2 * columns + 1;
        let totals = sum_rows(features, sets * width, |rows, totals| {
            vectorised!(for row in rows {
                let (set, weight) = member(row);
                let (sums, rest) = totals[set * width..][..width].split_at_mut(columns);
                let (squares, total) = rest.split_at_mut(columns);
                total[0] += weight;
                add_offsets(sums, squares, features.row(row), origins[set], weight);
            })
        });
        let moments = |(totals, origin): (&[f64], &[f64])| {
            let weight = totals[2 * columns];
            // The sums are divided by the weight, so they stand for a count of one.
            let column =
                |c: usize| Moments::about_pivot(1, origin[c], totals[c] / weight, [totals[columns + c] / weight]);
            let (means, variances) =
                (0..columns).map(column).map(|moments| (moments.mean(), moments.central_moment(2))).unzip();
            Self { weight, means, variances }
        };
        totals.chunks_exact(width).zip(origins).map(moments).collect()
    }
}

#[inline(always)]
fn add_offsets(sums: &mut [f64], squares: &mut [f64], row: &[f64], origin: &[f64], weight: f64) {
    for ((sum, square), (value, origin)) in sums.iter_mut().zip(squares).zip(row.iter().zip(origin)) {
        let offset = value - origin;
        *sum += weight * offset;
        *square += weight * offset * offset;
    }
}

pub fn column_means(features: &Features) -> Vec<f64> {
    ColumnMoments::of(features).means
}

/// Rows laid end to end, each less `centre`.
pub fn centred(rows: &[f64], centre: &[f64]) -> Vec<f64> {
    let mut output = Vec::with_capacity(rows.len());
    vectorised!(for row in rows.chunks_exact(centre.len()) {
        output.extend(row.iter().zip(centre).map(|(value, centre)| value - centre));
    });
    output
}

/// The sum of `d × dᵀ` over rows, where `deviations` lays the `d` of a range of rows end to end.
pub fn scatter(
    rows: usize,
    columns: usize,
    deviations: impl Fn(std::ops::Range<usize>) -> Vec<f64> + Sync,
) -> Vec<f64> {
    const STEP: usize = 256;
    sum_blocks(rows, columns * columns, |range, totals| {
        for start in range.clone().step_by(STEP) {
            let block = deviations(start..range.end.min(start + STEP));
            let block = matrix(&block, columns);
            product(totals, Accum::Add, block.transpose(), block);
        }
    })
}
