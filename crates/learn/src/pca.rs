use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, consistent, require};
use crate::features::Features;
use crate::numeric::{centred, column_means, multiply, multiply_transposed, scatter, symmetric_eigen};

/// How many principal components to keep. Those without variance are never kept.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Components {
    /// At most this many.
    Count(usize),
    /// The fewest that explain this share of the variance.
    Share(f64),
}

/// Principal components, each signed so that its largest loading is positive.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pca {
    means: Vec<f64>,
    axes: Vec<f64>,
    variance_shares: Vec<f64>,
}

impl Pca {
    pub fn fit(matrix: ArrayView2<f64>, keep: Components) -> Result<Self> {
        Self::of(&Features::new(matrix)?, keep)
    }

    pub(crate) fn of(features: &Features, keep: Components) -> Result<Self> {
        let (rows, columns) = (features.rows(), features.columns());
        let means = column_means(features);
        // With more columns than rows, the rows' dot products are the smaller problem.
        let (variance_shares, mut axes) = if columns > rows {
            let deviations = centred(features.values(), &means);
            let mut gram = vec![0.0; rows * rows];
            gram.par_chunks_mut(128 * rows)
                .zip(deviations.par_chunks(128 * columns))
                .for_each(|(gram, block)| multiply_transposed(gram, block, &deviations, columns));
            let (eigenvalues, mut vectors) = symmetric_eigen(&gram, rows)?;
            let shares = kept_shares(&eigenvalues, keep)?;
            vectors.truncate(shares.len() * rows);
            for (vector, eigenvalue) in vectors.chunks_exact_mut(rows).zip(eigenvalues) {
                vector.iter_mut().for_each(|value| *value /= eigenvalue.sqrt());
            }
            let mut axes = vec![0.0; shares.len() * columns];
            multiply(&mut axes, &vectors, &deviations, rows);
            (shares, axes)
        } else {
            let scatter = scatter(rows, columns, |range| centred(features.block(range), &means));
            let (eigenvalues, mut axes) = symmetric_eigen(&scatter, columns)?;
            let shares = kept_shares(&eigenvalues, keep)?;
            axes.truncate(shares.len() * columns);
            (shares, axes)
        };
        for axis in axes.chunks_exact_mut(columns) {
            let largest = axis.iter().fold(0.0f64, |top, &value| if value.abs() > top.abs() { value } else { top });
            axis.iter_mut().for_each(|value| *value *= largest.signum());
        }
        Ok(Self { means, axes, variance_shares })
    }

    pub fn columns(&self) -> usize {
        self.means.len()
    }

    pub fn components(&self) -> usize {
        self.variance_shares.len()
    }

    /// Each kept component's share of all the variance.
    pub fn variance_shares(&self) -> &[f64] {
        &self.variance_shares
    }

    /// Components by columns.
    pub fn axes(&self) -> ArrayView2<'_, f64> {
        ArrayView2::from_shape((self.components(), self.columns()), &self.axes).expect("an axis for each component")
    }

    pub fn transform(&self, matrix: ArrayView2<f64>) -> Result<Array2<f64>> {
        Ok(self.apply(&Features::new(matrix)?)?.into_array())
    }

    pub(crate) fn apply(&self, features: &Features) -> Result<Features<'static>> {
        features.require_columns(self.columns())?;
        let projected = features.map_blocks(256, self.components(), |block, output| {
            multiply_transposed(output, &centred(block, &self.means), &self.axes, self.columns());
        });
        Features::from_rows(projected, self.components())
    }

    pub(crate) fn check(&self) -> Result<()> {
        consistent(
            !self.axes.is_empty() && self.axes.len() == self.components() * self.columns(),
            "its principal components are malformed",
        )
    }
}

fn kept_shares(eigenvalues: &[f64], keep: Components) -> Result<Vec<f64>> {
    // Eigenvalues this far below the first are rounding.
    let real = eigenvalues.iter().take_while(|&&value| value > 1e-13 * eigenvalues[0].abs());
    let total: f64 = real.clone().sum();
    let mut shares: Vec<f64> = real.map(|value| value / total).collect();
    let expected = "a count from 1 up, or a share of the variance above 0 and up to 1";
    let count = match keep {
        Components::Count(count) => require(count > 0, "components", expected).map(|()| count)?,
        Components::Share(share) => {
            require(share > 0.0 && share <= 1.0, "components", expected)?;
            let mut explained = 0.0;
            let short = shares.iter().take_while(|&part| {
                explained += part;
                explained < share
            });
            short.count() + 1
        }
    };
    shares.truncate(count);
    if shares.is_empty() { Err(Error::NoVariation) } else { Ok(shares) }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use ndarray::{Axis, concatenate};

    use super::*;

    #[test]
    fn wide_and_tall_routes_agree() {
        let wide =
            Array2::from_shape_fn((6, 10), |(row, column)| 1e6 + ((row * row + 3) as f64 * (column + 1) as f64).sin());
        // Repeating the rows changes the route but not the components.
        let tall = concatenate![Axis(0), wide, wide];
        let [a, b] = [&wide, &tall].map(|matrix| Pca::fit(matrix.view(), Components::Share(1.0)).unwrap());
        assert_eq!((a.components(), b.components()), (5, 5));
        for (a, b) in a.transform(wide.view()).unwrap().iter().zip(&b.transform(wide.view()).unwrap()) {
            assert_abs_diff_eq!(a, b, epsilon = 1e-8);
        }
    }

    #[test]
    fn constant_data_has_no_components() {
        let constant = Array2::from_elem((4, 3), 0.1);
        assert_eq!(Pca::fit(constant.view(), Components::Share(0.95)), Err(Error::NoVariation));
    }
}
