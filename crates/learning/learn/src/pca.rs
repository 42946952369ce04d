use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, consistent, require};
use crate::features::Features;
use crate::numeric::{
    centred, column_means, dot, gram, leading_eigen, mixed_rows, multiply_transposed, scatter, symmetric_eigen,
};
use crate::random::generator;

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
        let rows = features.rows();
        let columns = features.columns();
        let means = column_means(features);
        // With more columns than rows, the rows' dot products are the smaller problem.
        let (variance_shares, mut axes) = if columns > rows {
            let (shares, vectors) = kept_components(gram(&Vec::from_iter(features.iter()), &means), rows, keep)?;
            let axes = mixed_rows(features, &means, &vectors);
            (shares, axes)
        } else {
            kept_components(scatter(rows, columns, |range| centred(features.block(range), &means)), columns, keep)?
        };
        for axis in axes.chunks_exact_mut(columns) {
            let largest = axis.iter().fold(0.0f64, |top, &value| if value.abs() > top.abs() { value } else { top });
            let factor = largest.signum() / dot(axis, axis).sqrt();
            axis.iter_mut().for_each(|value| *value *= factor);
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

/// The kept eigenvalues of a matrix of products, as shares of their sum, and the eigenvectors.
fn kept_components(mut products: Vec<f64>, size: usize, keep: Components) -> Result<(Vec<f64>, Vec<f64>)> {
    /// Shares below this are rounding.
    const NO_VARIANCE: f64 = 1e-13;
    let total: f64 = products.iter().step_by(size + 1).sum();
    if !total.is_normal() {
        return Err(Error::NoVariation);
    }
    products.iter_mut().for_each(|product| *product /= total);
    let expected = "a count from 1 up, or a share of the variance above 0 and up to 1";
    let (wanted, (mut shares, mut vectors)) = match keep {
        Components::Count(count) => {
            require(count > 0, "components", expected)?;
            (1.0, leading_eigen(&products, size, count.min(size), 1e-7, &mut generator(0, 0))?)
        }
        Components::Share(share) => {
            require(share > 0.0 && share <= 1.0, "components", expected)?;
            (share, symmetric_eigen(&products, size)?)
        }
    };
    let mut explained = 0.0;
    shares.retain(|&share| {
        let needed = explained < wanted && share > NO_VARIANCE;
        explained += share.max(0.0);
        needed
    });
    vectors.truncate(shares.len() * size);
    Ok((shares, vectors))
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
    fn a_few_components_of_many_match_the_full_decomposition() {
        let matrix = Array2::from_shape_fn((200, 300), |(row, column)| {
            ((row * row + 3) as f64 * (column + 1) as f64).sin() / (column + 1) as f64
        });
        let [few, all] =
            [Components::Count(3), Components::Share(1.0)].map(|keep| Pca::fit(matrix.view(), keep).unwrap());
        for (a, b) in few.axes().iter().zip(all.axes()) {
            assert_abs_diff_eq!(a, b, epsilon = 1e-6);
        }
    }

    #[test]
    fn constant_data_has_no_components() {
        let constant = Array2::from_elem((4, 3), 0.1);
        assert_eq!(Pca::fit(constant.view(), Components::Share(0.95)), Err(Error::NoVariation));
    }
}
