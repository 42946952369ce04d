use serde::{Deserialize, Serialize};

use crate::contract::{Classifier, Learner, ScoreScale};
use crate::dataset::Dataset;
use crate::error::{Result, consistent, require_positive};
use crate::features::Features;
use crate::numeric::{ColumnMoments, weighted_squared_distance};

/// Gaussian naive Bayes: within a class, each column is an independent normal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NaiveBayes {
    /// The share of the largest column's variance that is added to every variance.
    pub smoothing: f64,
}

impl Default for NaiveBayes {
    fn default() -> Self {
        Self { smoothing: 1e-9 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Gaussian {
    /// The log of the prior times the density at the mean.
    log_peak: f64,
    means: Vec<f64>,
    precisions: Vec<f64>,
}

/// A fitted [`NaiveBayes`]. Its scores are log joint densities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gaussians {
    classes: Vec<Gaussian>,
}

impl Learner for NaiveBayes {
    type Model = Gaussians;

    fn fit(&self, data: &Dataset, _seed: u64) -> Result<Gaussians> {
        require_positive(self.smoothing, "smoothing")?;
        let classes =
            ColumnMoments::of_sets(data.features(), data.classes(), |row| (data.labels()[row], data.weights()[row]));
        let total: f64 = classes.iter().map(|class| class.weight).sum();
        let overall_variance = |column: usize| {
            let mean: f64 = classes
                .iter()
                .map(|class| class.weight / total * (class.means[column] - classes[0].means[column]))
                .sum();
            let about_mean = |class: &ColumnMoments| {
                class.variances[column] + (class.means[column] - classes[0].means[column] - mean).powi(2)
            };
            classes.iter().map(|class| class.weight / total * about_mean(class)).sum::<f64>()
        };
        let floor = self.smoothing * (0..data.columns()).map(overall_variance).fold(0.0, f64::max);
        let floor = if floor.is_normal() { floor } else { 1.0 };
        let gaussian = |class: ColumnMoments| {
            let precisions: Vec<f64> = class.variances.iter().map(|variance| (variance + floor).recip()).collect();
            let log_height: f64 =
                precisions.iter().map(|precision| 0.5 * (precision / std::f64::consts::TAU).ln()).sum();
            Gaussian { log_peak: (class.weight / total).ln() + log_height, means: class.means, precisions }
        };
        Ok(Gaussians { classes: classes.into_iter().map(gaussian).collect() })
    }
}

impl Classifier for Gaussians {
    fn columns(&self) -> usize {
        self.classes.first().map_or(0, |class| class.means.len())
    }

    fn classes(&self) -> usize {
        self.classes.len()
    }

    fn scale(&self) -> ScoreScale {
        ScoreScale::Margin
    }

    fn raw_scores(&self, features: &Features) -> Result<Vec<f64>> {
        Ok(features.map_rows(
            self.classes(),
            #[inline(always)]
            |row, scores| {
                for (score, class) in scores.iter_mut().zip(&self.classes) {
                    *score = class.log_peak - 0.5 * weighted_squared_distance(row, &class.means, &class.precisions);
                }
            },
        ))
    }

    fn check(&self) -> Result<()> {
        let fits = |class: &Gaussian| [class.means.len(), class.precisions.len()] == [self.columns(); 2];
        consistent(self.classes() > 1 && self.classes.iter().all(fits), "its class means are malformed")
    }
}
