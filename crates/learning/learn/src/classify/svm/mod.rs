mod kernel;
mod solver;

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use kernel::Kernel;
pub use kernel::KernelKind;
pub(super) use solver::{fits_whole, solve_whole};

use crate::contract::{Classifier, Learner, ScoreScale};
use crate::dataset::Dataset;
use crate::error::{Result, consistent, require, require_positive};
use crate::features::Features;
use crate::numeric::{ColumnMoments, centred};
use crate::validate::members;

/// A support vector machine with the hinge loss; for several classes, one for each pair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Svm {
    pub kernel: KernelKind,
    /// The weight of the loss against the margin.
    pub c: f64,
    /// By default, 1 over the number of columns times the variance of all values.
    pub gamma: Option<f64>,
    /// The power of the polynomial kernel.
    pub degree: u8,
    /// The constant in the polynomial and sigmoid kernels.
    pub offset: f64,
}

impl Default for Svm {
    fn default() -> Self {
        Self { kernel: KernelKind::Rbf, c: 1.0, gamma: None, degree: 3, offset: 0.0 }
    }
}

/// One class's support vectors, and their coefficients against each other class in turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Side {
    vectors: Vec<f64>,
    coefficients: Vec<f64>,
}

/// A fitted [`Svm`]. With several classes, a score is the pairs won, plus up to a third for the margins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SupportVectors {
    kernel: Kernel,
    /// Subtracted from every row. Only the RBF kernel allows one, which spares its digits.
    centre: Vec<f64>,
    sides: Vec<Side>,
    /// One for each pair of classes; a positive decision is for the later class.
    biases: Vec<f64>,
}

fn pairs(classes: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..classes).tuple_combinations()
}

impl Learner for Svm {
    type Model = SupportVectors;

    fn fit(&self, data: &Dataset, _seed: u64) -> Result<SupportVectors> {
        let moments = ColumnMoments::of(data.features());
        let kernel = Kernel {
            kind: self.kernel,
            gamma: self.gamma.unwrap_or_else(|| usual_gamma(&moments)),
            degree: self.degree,
            offset: self.offset,
        };
        require_positive(self.c, "c")?;
        require_positive(kernel.gamma, "gamma")?;
        require(self.degree > 0, "degree", "at least 1")?;
        let centre = if self.kernel == KernelKind::Rbf { moments.means } else { vec![0.0; data.columns()] };
        let gather = |rows: &[usize]| {
            data.features().select_rows(rows).map_or(Vec::new(), |rows| centred(rows.values(), &centre))
        };
        let classes = members(data.labels());
        let solve = |&(first, second): &(usize, usize)| {
            let rows = classes[first].iter().merge(&classes[second]).copied().collect_vec();
            let sign = |row: usize| if data.labels()[row] == second { 1.0 } else { -1.0 };
            let limits = rows.iter().map(|&row| sign(row) * self.c * data.weights()[row]).collect_vec();
            let solution = if fits_whole(rows.len(), data.columns()) {
                let values = rows.iter().map(|&row| data.features().row(row)).collect_vec();
                solve_whole(&solver::kernel_matrix(kernel, &values, &centre), &limits)
            } else {
                solver::solve(kernel, &gather(&rows), &limits)
            };
            Ok((solution?, rows))
        };
        let solutions: Vec<_> = pairs(data.classes()).collect_vec().par_iter().map(solve).collect::<Result<_>>()?;
        let rivals = data.classes() - 1;
        let mut by_row = vec![0.0; data.rows() * rivals];
        for ((first, second), (solution, rows)) in pairs(data.classes()).zip(&solutions) {
            for (&row, &coefficient) in rows.iter().zip(&solution.coefficients) {
                by_row[row * rivals + if data.labels()[row] == first { second - 1 } else { first }] = coefficient;
            }
        }
        let side = |rows: &Vec<usize>| {
            let support = rows
                .iter()
                .copied()
                .filter(|row| by_row[row * rivals..][..rivals].iter().any(|&value| value != 0.0))
                .collect_vec();
            let coefficients =
                (0..rivals).cartesian_product(&support).map(|(rival, row)| by_row[row * rivals + rival]).collect();
            Side { vectors: gather(&support), coefficients }
        };
        let sides = classes.iter().map(side).collect();
        Ok(SupportVectors {
            kernel,
            centre,
            sides,
            biases: solutions.iter().map(|(solution, _)| solution.bias).collect(),
        })
    }
}

fn usual_gamma(moments: &ColumnMoments) -> f64 {
    let grand_mean = moments.means.iter().sum::<f64>() / moments.means.len() as f64;
    let spread: f64 = moments
        .means
        .iter()
        .zip(&moments.variances)
        .map(|(mean, variance)| variance + (mean - grand_mean).powi(2))
        .sum();
    if spread.is_normal() { spread.recip() } else { 1.0 }
}

impl Classifier for SupportVectors {
    fn columns(&self) -> usize {
        self.centre.len()
    }

    fn classes(&self) -> usize {
        self.sides.len()
    }

    fn scale(&self) -> ScoreScale {
        ScoreScale::Margin
    }

    fn raw_scores(&self, features: &Features) -> Result<Vec<f64>> {
        let classes = self.classes();
        let rivals = self.classes() - 1;
        Ok(features.map_blocks(kernel::BLOCK_ROWS, classes, |block, scores| {
            let rows = centred(block, &self.centre);
            let norms = kernel::squared_norms(&rows, self.columns());
            let part = |side: &Side| {
                let mut sums = vec![0.0; norms.len() * rivals];
                self.kernel.add_expansion(
                    &mut sums,
                    (&rows, &norms),
                    (&side.vectors, &kernel::squared_norms(&side.vectors, self.columns())),
                    &side.coefficients,
                );
                sums
            };
            let parts = self.sides.iter().map(part).collect_vec();
            for (row, scores) in scores.chunks_exact_mut(classes).enumerate() {
                let mut leads = vec![0.0; classes];
                for ((first, second), bias) in pairs(classes).zip(&self.biases) {
                    let decision = parts[first][row * rivals + second - 1] + parts[second][row * rivals + first] + bias;
                    scores[if decision > 0.0 { second } else { first }] += 1.0;
                    leads[first] -= decision;
                    leads[second] += decision;
                }
                match leads[..] {
                    [_, decision] => scores.copy_from_slice(&[0.0, decision]),
                    _ => scores
                        .iter_mut()
                        .zip(leads)
                        .for_each(|(score, lead)| *score += lead / (3.0 * (lead.abs() + 1.0))),
                }
            }
        }))
    }

    fn check(&self) -> Result<()> {
        let fits = |side: &Side| {
            side.vectors.len().is_multiple_of(self.columns())
                && side.vectors.len() / self.columns() * (self.classes() - 1) == side.coefficients.len()
        };
        let sound = self.columns() > 0
            && self.classes() > 1
            && self.biases.len() == pairs(self.classes()).count()
            && self.sides.iter().all(fits);
        consistent(sound, "its support vectors are malformed")
    }
}
