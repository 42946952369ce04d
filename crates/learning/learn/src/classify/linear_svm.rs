use serde::{Deserialize, Serialize};

use super::linear::{Batch, Linear};
use super::svm::{fits_whole, solve_whole};
use crate::contract::Learner;
use crate::dataset::Dataset;
use crate::error::{Result, require_positive};
use crate::numeric::{column_means, dot, gram, mixed_rows, vectorised};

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

impl LinearSvm {
    /// The smaller problem where columns outnumber rows: a hard margin, with `1 / 2c` added to each row's own product.
    fn fit_dual(&self, data: &Dataset, first_class: usize) -> Result<Linear> {
        require_positive(self.c, "c")?;
        let means = column_means(data.features());
        let mut products = gram(&Vec::from_iter(data.features().iter()), &means);
        products
            .iter_mut()
            .step_by(data.rows() + 1)
            .zip(data.weights())
            .for_each(|(own, weight)| *own += 0.5 / (self.c * weight));
        let mut shares = Vec::new();
        let mut biases = Vec::new();
        for class in first_class..data.classes() {
            let limits: Vec<f64> =
                data.labels().iter().map(|&label| if label == class { f64::MAX } else { f64::MIN }).collect();
            let solution = solve_whole(&products, &limits)?;
            shares.extend(solution.coefficients);
            biases.push(solution.bias);
        }
        Ok(Linear::about(&means, mixed_rows(data.features(), &means, &shares), biases))
    }
}

impl Learner for LinearSvm {
    type Model = Linear;

    fn fit(&self, data: &Dataset, _seed: u64) -> Result<Linear> {
        let first_class = usize::from(data.classes() == 2);
        if data.columns() > data.rows() && fits_whole(data.rows(), data.columns()) {
            return self.fit_dual(data, first_class);
        }
        Linear::fit(data, self.c, 0.0, 2.0, |Batch { scores, labels, weights }| {
            let mut losses = vec![0.0; labels.len()];
            let mut total = 0.0;
            vectorised!(for (scores, class) in scores.chunks_exact_mut(labels.len()).zip(first_class..) {
                for ((score, loss), (&label, weight)) in
                    scores.iter_mut().zip(&mut losses).zip(labels.iter().zip(weights))
                {
                    let sign = if label == class { 1.0 } else { -1.0 };
                    let shortfall = (1.0 - sign * *score).max(0.0);
                    *loss = shortfall * shortfall;
                    *score = -2.0 * sign * weight * shortfall;
                }
                total += dot(&losses, weights);
            });
            total
        })
    }
}
