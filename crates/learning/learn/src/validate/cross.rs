use ndarray::{Array2, Axis};
use rayon::prelude::*;
use serde::Serialize;

use super::metrics::{Metric, Outcomes};
use super::splits::{Split, groups_among, portion};
use crate::contract::{Classifier, Learner};
use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::random::{derive_seed, generator};

/// Fits on one side of a split and scores the other, with a column for every class of `data`.
/// A class that the training side lacks scores below the rest.
pub fn held_out_scores(learner: &impl Learner, data: &Dataset, split: &Split, seed: u64) -> Result<Array2<f64>> {
    laocoon_core::stop::check();
    let (scores, known) = match data.select_rows(&split.train) {
        Err(Error::OneClass) => (Array2::zeros((split.test.len(), 1)), vec![data.labels()[split.train[0]]]),
        subset => {
            let (train, known) = subset?;
            (learner.fit(&train, seed)?.scores_of(&data.features().select_rows(&split.test)?)?, known)
        }
    };
    if known.len() == data.classes() {
        return Ok(scores);
    }
    let lowest = scores.fold_axis(Axis(1), f64::MAX, |lowest, score| score.min(*lowest));
    Ok(Array2::from_shape_fn((split.test.len(), data.classes()), |(row, class)| {
        known.binary_search(&class).map_or((lowest[row] - 1.0).next_down(), |column| scores[[row, column]])
    }))
}

/// Each fit copies its rows, so those of a table over 256 MiB take turns, and share the threads within themselves.
fn splits_in_turn(learner: &impl Learner, data: &Dataset, splits: &[Split]) -> usize {
    if learner.fills_memory() || data.rows() * data.columns() > 1 << 25 { splits.len().max(1) } else { 1 }
}

/// What `learner` makes of every tested row, pooled over the splits in their order.
pub fn cross_validate(learner: &impl Learner, data: &Dataset, splits: &[Split], seed: u64) -> Result<Outcomes> {
    let scores: Vec<_> = splits
        .par_iter()
        .enumerate()
        .with_min_len(splits_in_turn(learner, data, splits))
        .map(|(index, split)| held_out_scores(learner, data, split, derive_seed(seed, index)))
        .collect();
    let mut outcomes = Outcomes::new(data.classes());
    for (split, scores) in splits.iter().zip(scores) {
        outcomes.add(data, &split.test, scores?.view());
    }
    Ok(outcomes)
}

/// A metric after training on a part of each split's training side.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CurvePoint {
    /// Means over the splits.
    pub rows: f64,
    pub groups: f64,
    /// On the rows trained on.
    pub training: Option<f64>,
    pub held_out: Option<f64>,
}

/// A point for each of `shares` of the training groups that is enough to fit on.
pub fn learning_curve(
    learner: &impl Learner,
    data: &Dataset,
    splits: &[Split],
    shares: &[f64],
    metric: Metric,
    seed: u64,
) -> Result<Vec<CurvePoint>> {
    let point = |&share: &f64| {
        let run = |(index, split): (usize, &Split)| {
            let train = portion(data, &split.train, share, &mut generator(seed, index));
            let both = Split { test: [train.as_slice(), &split.test].concat(), train };
            Ok((held_out_scores(learner, data, &both, derive_seed(seed, index))?, both))
        };
        let runs: Vec<Result<_>> =
            splits.par_iter().enumerate().with_min_len(splits_in_turn(learner, data, splits)).map(run).collect();
        let mut training = Outcomes::new(data.classes());
        let mut held_out = Outcomes::new(data.classes());
        let mut rows = 0;
        let mut groups = 0;
        for run in runs {
            let (scores, both) = run?;
            let (seen, unseen) = scores.view().split_at(Axis(0), both.train.len());
            training.add(data, &both.train, seen);
            held_out.add(data, &both.test[both.train.len()..], unseen);
            rows += both.train.len();
            groups += groups_among(data, &both.train).len();
        }
        let mean = |total: usize| total as f64 / splits.len() as f64;
        Ok(CurvePoint {
            rows: mean(rows),
            groups: mean(groups),
            training: training.value(metric),
            held_out: held_out.value(metric),
        })
    };
    let too_small = |point: &Result<CurvePoint>| {
        matches!(point, Err(Error::TooFew { .. } | Error::Empty { .. } | Error::NoVariation))
    };
    shares.iter().map(point).filter(|point| !too_small(point)).collect()
}
