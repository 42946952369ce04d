//! What a classifier trains on, and its scaling.

use itertools::izip;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::kernels::{self, Matrix};
use crate::rows::Rows;

/// Rows that are read a minibatch at a time, each with its class and its weight in the loss.
#[derive(Clone, Copy)]
pub struct Examples<'a> {
    pub rows: &'a dyn Rows,
    pub labels: &'a [usize],
    pub weights: &'a [f64],
    /// The rows, in rising order, that are not trained on but choose the best epoch. With none, the last is kept.
    pub held_out: &'a [usize],
}

/// Brings each column to mean 0 and deviation 1 before its values lose digits to single precision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Standardiser {
    pub centres: Vec<f64>,
    pub factors: Vec<f64>,
}

impl Standardiser {
    /// One pass over the rows. A constant column gets the factor 0: nothing was learnt about it.
    pub fn fit(rows: &dyn Rows) -> Result<Self> {
        let count = rows.count();
        let [mut buffer, mut centres, mut squares] = [(); 3].map(|()| vec![0.0; rows.columns()]);
        for index in 0..count {
            let row = rows.row(index, &mut buffer)?;
            let share = 1.0 / (index + 1) as f64;
            for (value, centre, square) in izip!(row, &mut centres, &mut squares) {
                let gap = value - *centre;
                *centre += gap * share;
                *square += gap * (value - *centre);
            }
            if !squares.iter().fold(true, |all, square| all & square.is_finite()) {
                let column = squares.iter().take_while(|square| square.is_finite()).count();
                return Err(Error::BadValue { row: index + 1, column: column + 1, value: row[column] });
            }
        }
        let factor = |(square, centre): (&f64, &f64)| {
            let spread = (square / count as f64).sqrt();
            if spread > 8.0 * f64::EPSILON * centre.abs() + f64::MIN_POSITIVE { 1.0 / spread } else { 0.0 }
        };
        Ok(Self { factors: squares.iter().zip(&centres).map(factor).collect(), centres })
    }

    /// The chosen rows, standardised, as the columns of a matrix.
    pub fn batch(&self, rows: &dyn Rows, chosen: &[usize]) -> Result<Matrix> {
        let mut buffer = vec![0.0; rows.columns()];
        let mut failure = Ok(());
        let by_row = kernels::build(
            chosen.len(),
            rows.columns(),
            #[inline(always)]
            |index, output| match rows.row(chosen[index], &mut buffer) {
                Ok(row) => {
                    for (output, value, centre, factor) in izip!(output, row, &self.centres, &self.factors) {
                        *output = ((value - centre) * factor) as f32;
                    }
                }
                Err(error) => failure = Err(error),
            },
        );
        failure.map(|()| kernels::transpose(&by_row))
    }
}
