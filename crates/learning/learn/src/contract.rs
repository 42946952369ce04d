//! The one contract of every classifier. [`crate::conformance`] checks it.

use ndarray::{Array2, ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::features::Features;
use crate::numeric::softmax;

/// Settings that can be fitted. The same data and seed give the same model at any thread count.
pub trait Learner: Sync {
    type Model: Classifier;

    fn fit(&self, data: &Dataset, seed: u64) -> Result<Self::Model>;

    /// Whether a fit takes so much memory, however small its dataset, that several must take turns.
    fn fills_memory(&self) -> bool {
        false
    }
}

/// What a model's scores are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ScoreScale {
    /// Shares of a vote, which add up to 1.
    Share,
    /// Log odds or margins. They do not saturate, so they still rank rows that are all but certain.
    Margin,
}

/// A fitted model. It judges each row alone.
pub trait Classifier: Send + Sync {
    fn columns(&self) -> usize;

    fn classes(&self) -> usize;

    fn scale(&self) -> ScoreScale;

    /// A score for each class of each row, row after row. `features` has [`Self::columns`] columns.
    /// Models implement this; callers use [`Self::scores`].
    fn raw_scores(&self, features: &Features) -> Result<Vec<f64>>;

    /// Checks that a model read from a file can score without a panic.
    fn check(&self) -> Result<()>;

    /// Each column's share of the impurity that the model's splits removed, for models made of trees.
    fn importance(&self) -> Option<Vec<f64>> {
        None
    }

    /// The rows that have too little like them among those that the model learnt from, for models that can tell. Their scores are guesses.
    fn unfamiliar(&self, _features: &Features) -> Result<Vec<usize>> {
        Ok(Vec::new())
    }

    /// Rows by classes; the higher the score, the likelier the class.
    fn scores(&self, matrix: ArrayView2<f64>) -> Result<Array2<f64>> {
        self.scores_of(&Features::new(matrix)?)
    }

    /// [`Self::scores`] of a matrix that is already checked.
    fn scores_of(&self, features: &Features) -> Result<Array2<f64>> {
        features.require_columns(self.columns())?;
        let scores = self.raw_scores(features)?;
        if !scores.iter().all(|score| score.is_finite()) {
            return Err(Error::Numeric("scoring"));
        }
        Array2::from_shape_vec((features.rows(), self.classes()), scores)
            .map_err(|_| Error::Inconsistent("it gives the wrong number of scores"))
    }

    /// Scores that add up to 1 in each row. They are only as well calibrated as the model is.
    fn probabilities(&self, matrix: ArrayView2<f64>) -> Result<Array2<f64>> {
        let mut scores = self.scores(matrix)?;
        if self.scale() == ScoreScale::Margin {
            let values = scores.as_slice_mut().expect("scores are stored row by row");
            values.chunks_exact_mut(self.classes()).for_each(|row| _ = softmax(row));
        }
        Ok(scores)
    }

    fn predict(&self, matrix: ArrayView2<f64>) -> Result<Vec<usize>> {
        Ok(best_classes(self.scores(matrix)?.view()))
    }
}

/// The class with the highest score in each row; the first of those that tie.
pub fn best_classes(scores: ArrayView2<f64>) -> Vec<usize> {
    let best =
        |row: ArrayView1<f64>| (1..row.len()).fold(0, |best, class| if row[class] > row[best] { class } else { best });
    scores.rows().into_iter().map(best).collect()
}

/// For each row, how far the best other class scores above class 0. It is positive exactly where
/// another class is predicted.
pub fn margins(scores: ArrayView2<f64>) -> Vec<f64> {
    let margin = |row: ArrayView1<f64>| row.iter().skip(1).copied().fold(f64::MIN, f64::max) - row[0];
    scores.rows().into_iter().map(margin).collect()
}
