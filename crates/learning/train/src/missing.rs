//! Empty cells are filled with the column's median in the rows trained on, fold by fold.

use itertools::Itertools;
use laocoon_learn::{Classifier, Dataset, Features, Learner, Result, ScoreScale};
use laocoon_tables::stats::median;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Stands for an empty cell in a [`Dataset`], which takes no NaN.
pub const MISSING: f64 = -1e100;
/// A median is taken over evenly spaced rows: as many as hold this many values, within these bounds.
const MEDIAN_VALUES: usize = 1 << 17;
const MEDIAN_ROWS: [usize; 2] = [64, 2000];

pub fn medians(features: &Features) -> Vec<f64> {
    let view = features.view();
    let [fewest, most] = MEDIAN_ROWS;
    let rows = (MEDIAN_VALUES / features.columns()).clamp(fewest, most);
    let middle = |column: ndarray::ArrayView1<f64>| {
        let over = |stride| {
            Some(median(column.iter().step_by(stride).copied().filter(|&value| value != MISSING)))
                .filter(|middle| !middle.is_nan())
        };
        over(column.len().div_ceil(rows)).or_else(|| over(1)).unwrap_or(0.0)
    };
    (0..features.columns()).into_par_iter().with_min_len(16).map(|column| middle(view.column(column))).collect()
}

pub fn filled<'a>(features: &'a Features, medians: &[f64]) -> Result<Features<'a>> {
    if !features.any(|value| value == MISSING) {
        return Ok(features.borrowed());
    }
    let values = features
        .iter()
        .flat_map(|row| row.iter().zip(medians).map(|(&value, &median)| if value == MISSING { median } else { value }));
    Features::from_rows(values.collect_vec(), features.columns())
}

/// The same rows, with each empty cell filled by its column's median among them.
pub fn imputed<'a>(data: &'a Dataset) -> Result<Dataset<'a>> {
    data.with_features(filled(data.features(), &medians(data.features()))?)
}

/// A learner that fills empty cells first, and reports each fit that it finishes.
pub struct Filling<'a, L> {
    pub learner: &'a L,
    pub on_fit: &'a (dyn Fn() + Sync),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Filled<M> {
    medians: Vec<f64>,
    pipeline: M,
}

impl<L: Learner> Learner for Filling<'_, L> {
    type Model = Filled<L::Model>;

    fn fit(&self, data: &Dataset, seed: u64) -> Result<Self::Model> {
        let medians = medians(data.features());
        let pipeline = self.learner.fit(&data.with_features(filled(data.features(), &medians)?)?, seed);
        (self.on_fit)();
        Ok(Filled { medians, pipeline: pipeline? })
    }
}

impl<M> Filled<M> {
    pub fn new(medians: Vec<f64>, pipeline: M) -> Self {
        Self { medians, pipeline }
    }

    pub fn inner(&self) -> &M {
        &self.pipeline
    }
}

impl<M: Classifier> Classifier for Filled<M> {
    fn columns(&self) -> usize {
        self.medians.len()
    }

    fn classes(&self) -> usize {
        self.pipeline.classes()
    }

    fn scale(&self) -> ScoreScale {
        self.pipeline.scale()
    }

    fn raw_scores(&self, features: &Features) -> Result<Vec<f64>> {
        self.pipeline.raw_scores(&filled(features, &self.medians)?)
    }

    fn check(&self) -> Result<()> {
        self.pipeline.check()?;
        if self.pipeline.columns() != self.columns() {
            return Err(laocoon_learn::Error::Inconsistent("its medians do not fit its columns"));
        }
        Ok(())
    }

    fn unfamiliar(&self, features: &Features) -> Result<Vec<usize>> {
        self.pipeline.unfamiliar(&filled(features, &self.medians)?)
    }

    fn importance(&self) -> Option<Vec<f64>> {
        self.pipeline.importance()
    }
}
