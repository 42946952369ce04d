//! How well a classifier does on one split with some of the columns.

use std::sync::Arc;

use crate::validate::{Split, members};
use crate::{Classifier, Dataset, Error, Features, Learner, Pipeline, Result};
use itertools::Itertools;

use super::neighbours::{Distances, Neighbours};

/// A search compares thousands of subsets, so each side of its split has at most about this many rows.
const MOST_ROWS: usize = 2000;

#[derive(Clone)]
pub(crate) struct Score {
    /// The mean over the classes of the share that is misjudged.
    pub error: f64,
    /// The same for the squared shortfall of the true class's probability, which tells apart subsets that tie.
    pub loss: f64,
    /// What a like subset can be worked out from.
    pub distances: Option<Arc<Distances>>,
}

enum Engine<'a> {
    Neighbours(Neighbours),
    Any { pipeline: &'a Pipeline, train: Dataset<'static>, test: Features<'static>, seed: u64 },
}

pub(crate) struct Evaluator<'a> {
    engine: Engine<'a>,
    pub columns: usize,
    classes: usize,
    /// Each test row's class, and its share of the score.
    truths: Vec<(usize, f64)>,
}

/// Evenly spaced rows of each class; a rare class keeps all of its own.
fn thinned(data: &Dataset, rows: &[usize]) -> Vec<usize> {
    let by_class = members(&rows.iter().map(|&row| data.labels()[row]).collect_vec());
    let most = if rows.len() > MOST_ROWS { MOST_ROWS.div_ceil(by_class.len()) } else { rows.len() };
    let spaced = |places: &Vec<usize>| {
        let count = most.min(places.len());
        (0..count).map(|place| rows[places[place * places.len() / count]]).collect_vec()
    };
    by_class.iter().flat_map(spaced).sorted_unstable().collect()
}

impl<'a> Evaluator<'a> {
    pub fn new(pipeline: &'a Pipeline, data: &Dataset, split: &Split, seed: u64) -> Result<Self> {
        let train_rows = thinned(data, &split.train);
        let test_rows = thinned(data, &split.test);
        let engine = match Neighbours::new(pipeline, data, &train_rows, &test_rows) {
            Some(neighbours) => Engine::Neighbours(neighbours),
            None => Engine::Any {
                pipeline,
                train: data.select_rows(&train_rows)?.0,
                test: data.features().select_rows(&test_rows)?,
                seed,
            },
        };
        let sizes = test_rows.iter().map(|&row| data.labels()[row]).counts();
        let truth = |&row: &usize| (data.labels()[row], 1.0 / (sizes.len() * sizes[&data.labels()[row]]) as f64);
        Ok(Self {
            engine,
            columns: data.columns(),
            classes: data.classes(),
            truths: test_rows.iter().map(truth).collect(),
        })
    }

    pub fn is_quick(&self) -> bool {
        matches!(self.engine, Engine::Neighbours(_))
    }

    /// `known` are scores of other subsets, which may save work.
    pub fn score(&self, kept: &[bool], known: &[&Score]) -> Result<Score> {
        let worst = Score { error: 1.0, loss: 1.0, distances: None };
        let (probabilities, distances) = match &self.engine {
            _ if !kept.contains(&true) => return Ok(worst),
            Engine::Neighbours(neighbours) => {
                let distances = neighbours.distances(kept, known.iter().filter_map(|score| score.distances.as_deref()));
                (neighbours.votes(&distances), Some(Arc::new(distances)))
            }
            Engine::Any { pipeline, train, test, seed } => {
                let columns = kept.iter().positions(|&kept| kept).collect_vec();
                let model = match pipeline.fit(&train.with_features(train.features().select_columns(&columns)?)?, *seed)
                {
                    Err(Error::NoVariation) => return Ok(worst),
                    model => model?,
                };
                (model.probabilities(test.select_columns(&columns)?.view())?.into_iter().collect(), None)
            }
        };
        let mut score = Score { error: 0.0, loss: 0.0, distances };
        for (row, &(truth, share)) in probabilities.chunks(self.classes).zip(&self.truths) {
            let predicted = (1..row.len()).fold(0, |best, class| if row[class] > row[best] { class } else { best });
            score.error += if predicted == truth { 0.0 } else { share };
            score.loss += share * (1.0 - row[truth]).powi(2);
        }
        Ok(score)
    }
}

#[cfg(test)]
mod tests {
    use crate::Knn;
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn the_quick_path_and_its_updates_agree_with_the_plain_classifier() {
        let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(3);
        let labels = (0..150).map(|row| [0, 0, 1, 2, 0][row % 5]).collect_vec();
        let cell = |(label, column): (&usize, i32)| {
            1e6 + 10_f64.powi(column % 3) * (rng.random::<f64>() + 0.1 * *label as f64)
        };
        let values = labels.iter().cartesian_product(0..300).map(cell).collect();
        let data = Dataset::from_features(Features::from_rows(values, 300).unwrap(), labels).unwrap();
        let split = Split { train: (0..100).collect(), test: (100..150).collect() };
        for pipeline in [Pipeline::new(Knn::default()), Pipeline::bare(Knn::default())] {
            let quick = Evaluator::new(&pipeline, &data, &split, 0).unwrap();
            let train = data.select_rows(&split.train).unwrap().0;
            let test = data.features().select_rows(&split.test).unwrap();
            let plain = Evaluator {
                engine: Engine::Any { pipeline: &pipeline, train, test, seed: 0 },
                truths: quick.truths.clone(),
                ..quick
            };
            let mut kept = vec![true; 300];
            let mut last = quick.score(&kept, &[]).unwrap();
            for _ in 0..30 {
                (0..20).for_each(|_| kept[rng.random_range(0..300)] = rng.random_bool(0.3));
                last = quick.score(&kept, &[&last]).unwrap();
                let expected = plain.score(&kept, &[]).unwrap();
                assert!(quick.is_quick() && last.error == expected.error && (last.loss - expected.loss).abs() < 1e-12);
            }
        }
    }
}
