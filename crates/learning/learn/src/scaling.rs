use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::error::{Result, consistent};
use crate::features::Features;
use crate::numeric::ColumnMoments;

/// How columns are brought to one scale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scaling {
    /// Columns stay as they are.
    None,
    /// Mean 0 and standard deviation 1.
    #[default]
    Standard,
    /// From 0 to 1.
    MinMax,
}

/// A fitted scaling. A column that was constant is shifted to 0 and not stretched.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scaler {
    pub(crate) centres: Vec<f64>,
    pub(crate) spreads: Vec<f64>,
}

impl Scaler {
    pub fn fit(scaling: Scaling, matrix: ArrayView2<f64>) -> Result<Self> {
        Ok(Self::of(scaling, &Features::new(matrix)?))
    }

    pub(crate) fn of(scaling: Scaling, features: &Features) -> Self {
        let (centres, mut spreads): (Vec<f64>, Vec<f64>) = match scaling {
            Scaling::None => (vec![0.0; features.columns()], vec![1.0; features.columns()]),
            Scaling::Standard => {
                let moments = ColumnMoments::of(features);
                (moments.means, moments.variances.into_iter().map(f64::sqrt).collect())
            }
            Scaling::MinMax => {
                let mut ranges = vec![(f64::MAX, f64::MIN); features.columns()];
                for row in features.iter() {
                    ranges
                        .iter_mut()
                        .zip(row)
                        .for_each(|(range, &value)| *range = (range.0.min(value), range.1.max(value)));
                }
                ranges.into_iter().map(|(low, high)| (low, high - low)).unzip()
            }
        };
        for (spread, centre) in spreads.iter_mut().zip(&centres) {
            // A spread within the last digits of the values is rounding, whatever their unit.
            if *spread <= 8.0 * f64::EPSILON * centre.abs() + f64::MIN_POSITIVE {
                *spread = 1.0;
            }
        }
        Self { centres, spreads }
    }

    pub fn columns(&self) -> usize {
        self.centres.len()
    }

    pub fn transform(&self, matrix: ArrayView2<f64>) -> Result<Array2<f64>> {
        Ok(self.apply(&Features::new(matrix)?)?.into_array())
    }

    pub(crate) fn apply(&self, features: &Features) -> Result<Features<'static>> {
        features.require_columns(self.columns())?;
        let scaled = features.map_rows(self.columns(), |row, output| {
            for ((output, value), (centre, spread)) in
                output.iter_mut().zip(row).zip(self.centres.iter().zip(&self.spreads))
            {
                *output = (value - centre) / spread;
            }
        });
        Features::from_rows(scaled, self.columns())
    }

    pub(crate) fn check(&self) -> Result<()> {
        consistent(
            self.spreads.len() == self.columns() && self.spreads.iter().all(|&spread| spread > 0.0),
            "its scaling is malformed",
        )
    }
}

/// Each column at mean 0 and standard deviation 1.
pub fn standardise(matrix: ArrayView2<f64>) -> Result<Array2<f64>> {
    Scaler::fit(Scaling::Standard, matrix)?.transform(matrix)
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use ndarray::array;

    use super::*;

    #[test]
    fn a_constant_column_becomes_zeros_and_keeps_its_unit() {
        let constant = array![[0.1], [0.1], [0.1]];
        for scaling in [Scaling::Standard, Scaling::MinMax] {
            let scaler = Scaler::fit(scaling, constant.view()).unwrap();
            assert_eq!(scaler.transform(constant.view()).unwrap(), array![[0.0], [0.0], [0.0]]);
            assert_eq!(scaler.transform(array![[0.6]].view()).unwrap(), array![[0.5]]);
        }
    }

    #[test]
    fn tiny_values_and_large_offsets_are_not_constant() {
        let scaled = standardise(array![[1e-18, 1e9 + 1.0], [3e-18, 1e9 + 3.0]].view()).unwrap();
        for (found, expected) in scaled.iter().zip([-1.0, -1.0, 1.0, 1.0]) {
            assert_abs_diff_eq!(*found, expected, epsilon = 1e-12);
        }
    }
}
