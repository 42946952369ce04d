//! What logistic regression and the linear SVM share: the fitted model and how it is found.

use itertools::izip;
use serde::{Deserialize, Serialize};

use crate::contract::{Classifier, ScoreScale};
use crate::dataset::Dataset;
use crate::error::{Result, consistent, require, require_positive};
use crate::features::Features;
use crate::numeric::{ColumnMoments, add_scaled, dot, minimise, multiply, multiply_transposed, sum_rows, vectorised};

/// A table of up to this many values costs so little that it is fitted a hundred times more closely.
const SMALL_TABLE: usize = 1_000_000;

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
    /// From the scores at `centre`.
    pub(super) fn about(centre: &[f64], coefficients: Vec<f64>, mut intercepts: Vec<f64>) -> Self {
        intercepts
            .iter_mut()
            .zip(coefficients.chunks_exact(centre.len()))
            .for_each(|(intercept, own)| *intercept -= dot(own, centre));
        Self { coefficients, intercepts }
    }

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
        let columns = data.columns();
        let outputs = if data.classes() == 2 { 1 } else { data.classes() };
        let size = columns * outputs;
        let ColumnMoments { weight, means, variances } =
            ColumnMoments::of_sets(data.features(), 1, |row| (0, data.weights()[row])).remove(0);
        let l1 = l1_ratio / (c * weight);
        let l2 = (1.0 - l1_ratio) / (c * weight);
        // The search runs on centred, rescaled columns. The objective is the same in any units.
        let unit = |&variance: &f64| if variance > 0.0 { (curvature * variance + l2).sqrt().recip() } else { 0.0 };
        let units: Vec<f64> = variances.iter().map(unit).cycle().take(size).collect();
        let intercept_unit = curvature.sqrt().recip();
        let model_at = |point: &[f64]| {
            let coefficients: Vec<f64> = point.iter().zip(&units).map(|(value, unit)| value * unit).collect();
            Self::about(&means, coefficients, point[size..].iter().map(|value| value * intercept_unit).collect())
        };
        let penalties: Vec<f64> = units.iter().map(|unit| l1 * unit).chain(vec![0.0; outputs]).collect();
        let best = minimise(&penalties, data.rows() * data.columns() <= SMALL_TABLE, |point| {
            let model = model_at(point);
            let mut totals = model.loss_and_slopes(data, &loss);
            totals.iter_mut().for_each(|total| *total /= weight);
            let value =
                totals.pop().expect("the loss comes last") + 0.5 * l2 * dot(&model.coefficients, &model.coefficients);
            let (slopes, intercept_slopes) = totals.split_at_mut(size);
            let outputs =
                izip!(slopes.chunks_exact_mut(columns), model.coefficients.chunks_exact(columns), &*intercept_slopes);
            for (slopes, coefficients, intercept_slope) in outputs {
                for (slope, coefficient, mean, unit) in izip!(slopes, coefficients, &means, &units) {
                    *slope = (*slope - mean * intercept_slope + l2 * coefficient) * unit;
                }
            }
            intercept_slopes.iter_mut().for_each(|slope| *slope *= intercept_unit);
            (value, totals)
        });
        Ok(model_at(&best))
    }

    /// The slopes by coefficient, then those by intercept, then the loss.
    fn loss_and_slopes(&self, data: &Dataset, loss: &(impl Fn(Batch) -> f64 + Sync)) -> Vec<f64> {
        let size = self.coefficients.len();
        let outputs = self.intercepts.len();
        // A batch stays in the cache between its two products.
        let batch_rows = (16_384 / data.columns()).max(4 * outputs);
        sum_rows(data.features(), size + outputs + 1, |range, totals| {
            let mut scores = Vec::new();
            let mut slopes = Vec::new();
            for rows in range.clone().step_by(batch_rows).map(|start| start..range.end.min(start + batch_rows)) {
                let block = data.features().block(rows.clone());
                let count = rows.len();
                scores.resize(outputs * count, 0.0);
                // With one output the work is reading the rows, which plain loops do fastest.
                let each_row = || block.chunks_exact(data.columns());
                if outputs == 1 {
                    vectorised!(for (score, row) in scores.iter_mut().zip(each_row()) {
                        *score = dot(row, &self.coefficients);
                    });
                } else {
                    multiply_transposed(&mut scores, &self.coefficients, block, data.columns());
                }
                for (scores, intercept) in scores.chunks_exact_mut(count).zip(&self.intercepts) {
                    scores.iter_mut().for_each(|score| *score += intercept);
                }
                totals[size + outputs] += loss(Batch {
                    scores: &mut scores,
                    labels: &data.labels()[rows.clone()],
                    weights: &data.weights()[rows],
                });
                if outputs == 1 {
                    vectorised!(for (&slope, row) in scores.iter().zip(each_row()) {
                        add_scaled(totals, slope, row);
                    });
                } else {
                    slopes.resize(size, 0.0);
                    multiply(&mut slopes, &scores, block, count);
                    add_scaled(totals, 1.0, &slopes);
                }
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
