//! What logistic regression and the linear SVM share: the fitted model and how it is found.

use serde::{Deserialize, Serialize};

use crate::contract::{Classifier, ScoreScale};
use crate::dataset::Dataset;
use crate::error::{Result, consistent, require, require_positive};
use crate::features::Features;
use crate::numeric::{Moments, add_scaled, dot, minimise, multiply, multiply_transposed, sum_blocks};

/// The steepest slope of the mean loss, per standard deviation of a column, at which fitting stops.
const TOLERANCE: f64 = 1e-6;

/// A weighted sum of the columns for each class. Of two classes, the first scores 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Linear {
    coefficients: Vec<f64>,
    intercepts: Vec<f64>,
}

/// Some rows, for a loss to judge.
pub(super) struct Batch<'a> {
    /// Each output's score of each row. The loss replaces them with its weighted slopes.
    pub scores: &'a mut [f64],
    pub labels: &'a [usize],
    pub weights: &'a [f64],
}

impl Linear {
    /// Minimises `c × Σ loss + (1 - l1_ratio) |w|² / 2 + l1_ratio |w|₁`; intercepts go unpenalised.
    /// `curvature` is roughly the loss's second derivative, which evens out the problem.
    pub(super) fn fit(
        data: &Dataset,
        c: f64,
        l1_ratio: f64,
        curvature: f64,
        loss: impl Fn(Batch) -> f64 + Sync,
    ) -> Result<Self> {
        require_positive(c, "c")?;
        require((0.0..=1.0).contains(&l1_ratio), "l1_ratio", "from 0 to 1")?;
        let (columns, outputs) = (data.columns(), if data.classes() == 2 { 1 } else { data.classes() });
        let size = columns * outputs;
        let Moments { weight, means, variances } =
            Moments::of_sets(data.features(), 1, |row| (0, data.weights()[row])).remove(0);
        let (l1, l2) = (l1_ratio / (c * weight), (1.0 - l1_ratio) / (c * weight));
        // The search runs on centred, rescaled columns. The objective is the same in any units.
        let unit = |&variance: &f64| if variance > 0.0 { (curvature * variance + l2).sqrt().recip() } else { 0.0 };
        let units: Vec<f64> = variances.iter().map(unit).cycle().take(size).collect();
        let intercept_unit = curvature.sqrt().recip();
        let model_at = |point: &[f64]| {
            let coefficients: Vec<f64> = point.iter().zip(&units).map(|(value, unit)| value * unit).collect();
            let intercept = |(own, value): (&[f64], &f64)| value * intercept_unit - dot(own, &means);
            Self {
                intercepts: coefficients.chunks_exact(columns).zip(&point[size..]).map(intercept).collect(),
                coefficients,
            }
        };
        let penalties: Vec<f64> = units.iter().map(|unit| l1 * unit).chain(vec![0.0; outputs]).collect();
        let best = minimise(&penalties, TOLERANCE, |point| {
            let model = model_at(point);
            let mut totals = model.loss_and_slopes(data, &loss);
            totals.iter_mut().for_each(|total| *total /= weight);
            let value =
                totals.pop().expect("the loss comes last") + 0.5 * l2 * dot(&model.coefficients, &model.coefficients);
            let (slopes, intercept_slopes) = totals.split_at_mut(size);
            for (at, slope) in slopes.iter_mut().enumerate() {
                *slope = (*slope - means[at % columns] * intercept_slopes[at / columns] + l2 * model.coefficients[at])
                    * units[at];
            }
            intercept_slopes.iter_mut().for_each(|slope| *slope *= intercept_unit);
            (value, totals)
        });
        Ok(model_at(&best))
    }

    /// The slopes by coefficient, then those by intercept, then the loss.
    fn loss_and_slopes(&self, data: &Dataset, loss: &(impl Fn(Batch) -> f64 + Sync)) -> Vec<f64> {
        let (size, outputs) = (self.coefficients.len(), self.intercepts.len());
        // A batch stays in the cache between its two products.
        let batch_rows = (16_384 / data.columns()).max(32);
        sum_blocks(data.rows(), size + outputs + 1, |range, totals| {
            let (mut scores, mut slopes) = (Vec::new(), vec![0.0; size]);
            for rows in range.clone().step_by(batch_rows).map(|start| start..range.end.min(start + batch_rows)) {
                let (block, count) = (data.features().block(rows.clone()), rows.len());
                scores.resize(outputs * count, 0.0);
                multiply_transposed(&mut scores, &self.coefficients, block, data.columns());
                for (scores, intercept) in scores.chunks_exact_mut(count).zip(&self.intercepts) {
                    scores.iter_mut().for_each(|score| *score += intercept);
                }
                totals[size + outputs] += loss(Batch {
                    scores: &mut scores,
                    labels: &data.labels()[rows.clone()],
                    weights: &data.weights()[rows],
                });
                multiply(&mut slopes, &scores, block, count);
                add_scaled(totals, 1.0, &slopes);
                for (total, scores) in totals[size..].iter_mut().zip(scores.chunks_exact(count)) {
                    *total += ndarray::aview1(scores).sum();
                }
            }
        })
    }

    /// A row of coefficients for each class, laid end to end; for two classes, the second's only.
    pub fn coefficients(&self) -> &[f64] {
        &self.coefficients
    }
}

impl Classifier for Linear {
    fn columns(&self) -> usize {
        self.coefficients.len() / self.intercepts.len().max(1)
    }

    fn classes(&self) -> usize {
        self.intercepts.len().max(2)
    }

    fn scale(&self) -> ScoreScale {
        ScoreScale::Margin
    }

    fn raw_scores(&self, features: &Features) -> Result<Vec<f64>> {
        let first = self.classes() - self.intercepts.len();
        Ok(features.map_rows(self.classes(), |row, scores| {
            let outputs = self.coefficients.chunks_exact(row.len()).zip(&self.intercepts);
            scores[first..]
                .iter_mut()
                .zip(outputs)
                .for_each(|(score, (own, intercept))| *score = dot(own, row) + intercept);
        }))
    }

    fn check(&self) -> Result<()> {
        let sound = self.columns() > 0 && self.columns() * self.intercepts.len() == self.coefficients.len();
        consistent(sound, "its coefficients are malformed")
    }
}
