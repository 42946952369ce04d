//! Squared distances between rows.

use std::ops::Range;

use super::{centred, column_means, dot, gram, multiply_transposed, vectorised};
use crate::features::Features;

/// Rows prepared for distances by matrix product. They are centred, or an offset would eat the digits.
pub struct Points {
    stored: Stored,
    squared_norms: Vec<f64>,
}

enum Stored {
    Rows {
        values: Vec<f64>,
        columns: usize,
    },
    /// With more columns than rows, all the products take less room, and symmetry halves the work.
    Products(Vec<f64>),
}

impl Points {
    pub fn new(features: &Features) -> Self {
        Self::in_order(features, 0..features.rows())
    }

    pub fn in_order(features: &Features, order: impl Iterator<Item = usize>) -> Self {
        let columns = features.columns();
        let means = column_means(features);
        let rows: Vec<&[f64]> = order.map(|row| features.row(row)).collect();
        if columns > rows.len() {
            let products = gram(&rows, &means);
            return Self {
                squared_norms: products.iter().step_by(rows.len() + 1).copied().collect(),
                stored: Stored::Products(products),
            };
        }
        let values = centred(&rows.concat(), &means);
        Self {
            squared_norms: values.chunks_exact(columns).map(|row| dot(row, row)).collect(),
            stored: Stored::Rows { values, columns },
        }
    }

    /// The mean squared distance between two rows.
    pub fn mean_squared_distance(&self) -> f64 {
        2.0 * self.squared_norms.iter().sum::<f64>() / self.squared_norms.len() as f64
    }

    /// Writes `map` of the squared distance from each row of `from` to each row of `to`.
    pub fn distances(&self, from: Range<usize>, to: Range<usize>, output: &mut [f64], map: impl Fn(f64) -> f64) {
        match &self.stored {
            Stored::Rows { values, columns } => {
                let block = |rows: &Range<usize>| &values[rows.start * columns..rows.end * columns];
                multiply_transposed(output, block(&from), block(&to), *columns);
            }
            Stored::Products(products) => {
                let rows = products.chunks_exact(self.squared_norms.len()).skip(from.start);
                output
                    .chunks_exact_mut(to.len())
                    .zip(rows)
                    .for_each(|(output, row)| output.copy_from_slice(&row[to.clone()]));
            }
        }
        let to_norms = &self.squared_norms[to];
        vectorised!(for (row, from_norm) in output.chunks_exact_mut(to_norms.len()).zip(&self.squared_norms[from]) {
            for (value, to_norm) in row.iter_mut().zip(to_norms) {
                let norms = from_norm + to_norm;
                let squared = from_norm + to_norm - 2.0 * *value;
                // What is left of the distance between equal rows is rounding.
                *value = map(if squared > 1e-15 * norms { squared } else { 0.0 });
            }
        });
    }
}
