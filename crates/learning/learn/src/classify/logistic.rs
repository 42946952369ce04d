use serde::{Deserialize, Serialize};

use super::linear::{Batch, Linear};
use crate::contract::Learner;
use crate::dataset::Dataset;
use crate::error::Result;
use crate::numeric::{dot, exp, ln_1p, softmax, vectorised};

/// Logistic regression; for several classes, multinomial.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Logistic {
    /// The weight of the loss against the penalty.
    pub c: f64,
    /// 0 is an L2 penalty, 1 is L1, and between them lies the elastic net.
    pub l1_ratio: f64,
}

impl Default for Logistic {
    fn default() -> Self {
        Self { c: 1.0, l1_ratio: 0.0 }
    }
}

impl Learner for Logistic {
    type Model = Linear;

    fn fit(&self, data: &Dataset, _seed: u64) -> Result<Linear> {
        Linear::fit(data, self.c, self.l1_ratio, 0.25, if data.classes() == 2 { binary_loss } else { multinomial_loss })
    }
}

fn binary_loss(Batch { scores, labels, weights }: Batch) -> f64 {
    let mut losses = vec![0.0; labels.len()];
    vectorised!({
        for ((score, loss), (&label, weight)) in scores.iter_mut().zip(&mut losses).zip(labels.iter().zip(weights)) {
            let sign = if label == 1 { 1.0 } else { -1.0 };
            let margin = sign * *score;
            let tail = exp(-score.abs());
            *loss = ln_1p(tail) - if margin < 0.0 { margin } else { 0.0 };
            *score = -sign * weight * if margin < 0.0 { 1.0 } else { tail } / (1.0 + tail);
        }
        dot(&losses, weights)
    })
}

fn multinomial_loss(Batch { scores, labels, weights }: Batch) -> f64 {
    let rows = labels.len();
    let mut row_scores = vec![0.0; scores.len() / rows];
    let mut total = 0.0;
    for (row, (&label, weight)) in labels.iter().zip(weights).enumerate() {
        row_scores.iter_mut().enumerate().for_each(|(class, score)| *score = scores[class * rows + row]);
        let own = row_scores[label];
        total += weight * (softmax(&mut row_scores) - own);
        row_scores[label] -= 1.0;
        row_scores.iter().enumerate().for_each(|(class, slope)| scores[class * rows + row] = weight * slope);
    }
    total
}
