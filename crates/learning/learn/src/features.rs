use std::borrow::Cow;
use std::ops::Range;
use std::slice::ChunksExact;

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use laocoon_core::vectorised;

/// Squares and sums of squares of values up to this size stay finite.
const LARGEST_VALUE: f64 = 1e100;

/// A matrix that has been checked: not empty, finite, and stored row by row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Features<'a> {
    values: Cow<'a, [f64]>,
    columns: usize,
}

#[derive(Deserialize)]
struct Unchecked {
    values: Vec<f64>,
    columns: usize,
}

impl TryFrom<Unchecked> for Features<'_> {
    type Error = Error;

    fn try_from(Unchecked { values, columns }: Unchecked) -> Result<Self> {
        Self::from_rows(values, columns)
    }
}

impl<'a> Features<'a> {
    /// Checks `matrix`, copying it only if it is not stored row by row.
    pub fn new(matrix: ArrayView2<'a, f64>) -> Result<Self> {
        let values = matrix.to_slice().map_or_else(|| matrix.iter().copied().collect(), Cow::Borrowed);
        Self::checked(values, matrix.dim())
    }

    /// Checks rows of `columns` values laid end to end.
    pub fn from_rows(values: Vec<f64>, columns: usize) -> Result<Self> {
        let rows = values.len().checked_div(columns).unwrap_or(0);
        if rows * columns != values.len() {
            return Err(Error::Width { expected: columns, found: values.len() - rows * columns });
        }
        Self::checked(values.into(), (rows, columns))
    }

    fn checked(values: Cow<'a, [f64]>, (rows, columns): (usize, usize)) -> Result<Self> {
        if values.is_empty() {
            return Err(Error::Empty { rows, columns });
        }
        let usable = |value: &f64| value.abs() <= LARGEST_VALUE;
        let sound = |part: &[f64]| vectorised!(part.iter().filter(|v| usable(v)).count() == part.len());
        if !values.par_chunks(1 << 17).all(sound) {
            let at = values.iter().take_while(|v| usable(v)).count();
            return Err(Error::BadValue { row: at / columns + 1, column: at % columns + 1, value: values[at] });
        }
        Ok(Self { values, columns })
    }

    pub fn rows(&self) -> usize {
        self.values.len() / self.columns
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    #[inline]
    pub fn row(&self, index: usize) -> &[f64] {
        &self.values[index * self.columns..][..self.columns]
    }

    pub fn iter(&self) -> ChunksExact<'_, f64> {
        self.values.chunks_exact(self.columns)
    }

    pub fn view(&self) -> ArrayView2<'_, f64> {
        ArrayView2::from_shape((self.rows(), self.columns), &self.values).expect("whole rows")
    }

    pub fn into_array(self) -> Array2<f64> {
        Array2::from_shape_vec((self.rows(), self.columns), self.values.into_owned()).expect("whole rows")
    }

    /// The same matrix without a copy.
    pub fn borrowed(&self) -> Features<'_> {
        Features { values: Cow::Borrowed(&self.values), columns: self.columns }
    }

    pub(crate) fn to_owned_rows(&self) -> Features<'static> {
        Features {
            values: Cow::Owned(
                self.map_blocks(131_072 / self.columns + 1, self.columns, |rows, copy| copy.copy_from_slice(rows)),
            ),
            columns: self.columns,
        }
    }

    pub fn select_rows(&self, rows: &[usize]) -> Result<Features<'static>> {
        if rows.is_empty() {
            return Err(Error::Empty { rows: 0, columns: self.columns });
        }
        let mut values = vec![0.0; rows.len() * self.columns];
        let copies = values.par_chunks_mut(self.columns).zip(rows).with_min_len(self.rows_in_a_share());
        copies.for_each(|(copy, &row)| copy.copy_from_slice(self.row(row)));
        Ok(Features { values: values.into(), columns: self.columns })
    }

    pub fn select_columns(&self, columns: &[usize]) -> Result<Features<'static>> {
        let mut values = Vec::with_capacity(self.rows() * columns.len());
        self.iter().for_each(|row| values.extend(columns.iter().map(|&column| row[column])));
        Features::from_rows(values, columns.len())
    }

    /// Whether any value passes `test`. Without an early exit, the inner loop is vectorised.
    pub fn any(&self, test: impl Fn(f64) -> bool + Sync) -> bool {
        self.values
            .par_chunks(1 << 17)
            .any(|part| vectorised!(part.iter().fold(false, |any, &value| any | test(value))))
    }

    /// The rows, shared among threads in runs that are worth a thread.
    pub fn par_iter(&self) -> impl IndexedParallelIterator<Item = &[f64]> {
        self.values.par_chunks(self.columns).with_min_len(self.rows_in_a_share())
    }

    fn rows_in_a_share(&self) -> usize {
        65_536 / self.columns + 1
    }

    pub(crate) fn values(&self) -> &[f64] {
        &self.values
    }

    pub(crate) fn block(&self, rows: Range<usize>) -> &[f64] {
        &self.values[rows.start * self.columns..rows.end * self.columns]
    }

    pub(crate) fn require_columns(&self, expected: usize) -> Result<()> {
        if self.columns == expected { Ok(()) } else { Err(Error::Width { expected, found: self.columns }) }
    }

    /// Calls `fill` in parallel with each block of rows and its `width` zeroed outputs a row.
    pub(crate) fn map_blocks(
        &self,
        block_rows: usize,
        width: usize,
        fill: impl Fn(&[f64], &mut [f64]) + Sync,
    ) -> Vec<f64> {
        let mut output = vec![0.0; self.rows() * width];
        output
            .par_chunks_mut(block_rows * width)
            .zip(self.values.par_chunks(block_rows * self.columns))
            .inspect(|_| laocoon_core::stop::check())
            .for_each(|(output, block)| fill(block, output));
        output
    }

    /// Calls `fill` in parallel with each row and its `width` zeroed outputs.
    pub(crate) fn map_rows(&self, width: usize, fill: impl Fn(&[f64], &mut [f64]) + Sync) -> Vec<f64> {
        self.map_blocks((65_536 / self.columns).clamp(1, 1024), width, |block, output| {
            vectorised!(for (row, output) in block.chunks_exact(self.columns).zip(output.chunks_exact_mut(width)) {
                fill(row, output);
            })
        })
    }
}
