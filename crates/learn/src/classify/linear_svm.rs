use serde::{Deserialize, Serialize};

use super::linear::{Batch, Linear};
use crate::contract::Learner;
use crate::dataset::Dataset;
use crate::error::Result;
use crate::numeric::{dot, vectorised};

/// A linear SVM with the squared hinge loss, each class against the rest. Its time grows in step
/// with the rows; [`Svm`](crate::Svm) with the linear kernel has the plain hinge.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LinearSvm {
    /// The weight of the loss against the penalty.
    pub c: f64,
}

impl Default for LinearSvm {
    fn default() -> Self {
        Self { c: 1.0 }
    }
}

impl Learner for LinearSvm {
    type Model = Linear;

    fn fit(&self, data: &Dataset, _seed: u64) -> Result<Linear> {
        let first_class = usize::from(data.classes() == 2);
        Linear::fit(data, self.c, 0.0, 2.0, |Batch { scores, labels, weights }| {
            let (mut losses, mut total) = (vec![0.0; labels.len()], 0.0);
            vectorised!(for (scores, class) in scores.chunks_exact_mut(labels.len()).zip(first_class..) {
                for ((score, loss), (&label, weight)) in
                    scores.iter_mut().zip(&mut losses).zip(labels.iter().zip(weights))
                {
                    let sign = if label == class { 1.0 } else { -1.0 };
                    let shortfall = (1.0 - sign * *score).max(0.0);
                    (*loss, *score) = (shortfall * shortfall, -2.0 * sign * weight * shortfall);
                }
                total += dot(&losses, weights);
            });
            total
        })
    }
}
