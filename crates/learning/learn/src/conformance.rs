//! The checks that every classifier passes, in this crate or another. They are for tests, and panic.

use std::fmt::Debug;

use ndarray::{Array2, Axis, s};
use rand::Rng;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::contract::{Classifier, Learner};
use crate::dataset::Dataset;
use crate::error::Error;
use crate::random::generator;

/// Where a model may depart from the rest.
#[derive(Clone, Copy, Debug)]
pub struct Expected {
    /// On well-separated classes.
    pub accuracy: f64,
    pub heeds_weights: bool,
    /// Enough rows that the model's work is shared among threads.
    pub parallel_rows: usize,
}

impl Default for Expected {
    fn default() -> Self {
        Self { accuracy: 0.93, heeds_weights: true, parallel_rows: 5000 }
    }
}

/// Four columns of noise with a standard deviation of 1. Each class is `gap` further along one of the first three.
pub fn blobs(rows: usize, classes: usize, gap: f64, seed: u64) -> (Array2<f64>, Vec<usize>) {
    let mut random = generator(seed, 0);
    let mut noise = || (0..3).map(|_| random.random_range(-1.0..1.0)).sum::<f64>();
    let matrix =
        Array2::from_shape_fn((rows, 4), |(row, column)| noise() + if column == row % classes { gap } else { 0.0 });
    (matrix, (0..rows).map(|row| row % classes).collect())
}

/// Runs every check.
pub fn check_learner<L: Learner>(learner: &L, expected: Expected)
where
    L::Model: Serialize + DeserializeOwned + Debug,
{
    for classes in [2, 3] {
        let (matrix, labels) = blobs(240, classes, 5.0, 1);
        let model = learner.fit(&Dataset::new(matrix.view(), &labels).unwrap(), 0).unwrap();
        assert_eq!((model.columns(), model.classes()), (4, classes));
        learns(&model, expected.accuracy);
        judges_rows_alone(&model);
        refuses_bad_rows(&model);
        survives_saving_and_damage(&model);
    }
    copes_with_degenerate_data(learner, expected.accuracy);
    ignores_the_thread_count(learner, expected.parallel_rows);
    if expected.heeds_weights {
        heeds_weights(learner);
    }
}

fn accuracy(model: &impl Classifier, (matrix, labels): &(Array2<f64>, Vec<usize>)) -> f64 {
    let predicted = model.predict(matrix.view()).unwrap();
    predicted.iter().zip(labels).filter(|(a, b)| a == b).count() as f64 / labels.len() as f64
}

fn learns(model: &impl Classifier, least: f64) {
    let test = blobs(300, model.classes(), 5.0, 2);
    assert!(accuracy(model, &test) >= least, "accuracy {}", accuracy(model, &test));
    let probabilities = model.probabilities(test.0.view()).unwrap();
    assert!(probabilities.iter().all(|&share| share >= 0.0));
    assert!(probabilities.sum_axis(Axis(1)).iter().all(|total| (total - 1.0).abs() < 1e-9));
}

fn judges_rows_alone(model: &impl Classifier) {
    let (matrix, _) = blobs(30, model.classes(), 2.0, 3);
    let together = model.scores(matrix.view()).unwrap();
    let alone = model.scores(matrix.slice(s![17..18, ..])).unwrap();
    // A matrix product may add up one row in another order than many.
    assert!((&alone.row(0) - &together.row(17)).iter().all(|gap| gap.abs() < 1e-5));
    let by_column = matrix.t().as_standard_layout().into_owned().reversed_axes();
    assert_eq!(model.scores(by_column.view()).unwrap(), together);
}

fn refuses_bad_rows(model: &impl Classifier) {
    assert_eq!(model.scores(Array2::zeros((2, 5)).view()), Err(Error::Width { expected: 4, found: 5 }));
    assert!(matches!(model.scores(Array2::zeros((0, 4)).view()), Err(Error::Empty { .. })));
    for bad in [f64::NAN, f64::INFINITY, 1e200] {
        let mut matrix = Array2::zeros((2, 4));
        matrix[[1, 2]] = bad;
        assert!(matches!(model.scores(matrix.view()), Err(Error::BadValue { row: 2, column: 3, .. })));
    }
    // Rows far from anything seen get scores or an error.
    _ = model.scores(Array2::from_elem((2, 4), -1e99).view());
}

fn survives_saving_and_damage<M: Classifier + Serialize + DeserializeOwned>(model: &M) {
    let (matrix, _) = blobs(9, model.classes(), 2.0, 4);
    let loaded: M = serde_json::from_str(&serde_json::to_string(model).unwrap()).unwrap();
    loaded.check().unwrap();
    assert_eq!(loaded.scores(matrix.view()), model.scores(matrix.view()));
    let saved = serde_json::to_value(model).unwrap();
    for (pointer, wrong) in damages(&saved, "") {
        let mut damaged = saved.clone();
        *damaged.pointer_mut(&pointer).unwrap() = wrong;
        if let Some(model) = M::deserialize(&damaged).ok().filter(|model| model.check().is_ok()) {
            _ = model.predict(matrix.view());
        }
    }
}

/// Places in a saved model, each with a wrong value to put there.
fn damages(value: &Value, pointer: &str) -> Vec<(String, Value)> {
    let here = |wrong: Vec<Value>| wrong.into_iter().map(|wrong| (pointer.to_owned(), wrong));
    match value {
        Value::Object(fields) => {
            fields.iter().flat_map(|(key, field)| damages(field, &format!("{pointer}/{key}"))).collect()
        }
        Value::Array(items) if !items.is_empty() => {
            let looked_at = if items.len() > 3 { 1 } else { items.len() };
            let inner = (0..looked_at).flat_map(|index| damages(&items[index], &format!("{pointer}/{index}")));
            here(vec![items[1..].into(), items[..0].into()]).chain(inner).collect()
        }
        Value::Number(number) if number.is_u64() => {
            here(vec![0.into(), 4_000_000_000u64.into(), u64::MAX.into()]).collect()
        }
        Value::Number(_) => here(vec![0.into(), (-1e308).into()]).collect(),
        _ => Vec::new(),
    }
}

fn copes_with_degenerate_data(learner: &impl Learner, least: f64) {
    let [train, test] = [5, 6].map(|seed| {
        let (mut matrix, labels) = blobs(240, 2, 5.0, seed);
        matrix.column_mut(3).fill(0.1);
        (matrix, labels)
    });
    let model = learner.fit(&Dataset::new(train.0.view(), &train.1).unwrap(), 0).unwrap();
    assert!(accuracy(&model, &test) >= least, "accuracy {} with a constant column", accuracy(&model, &test));
    // Nothing can be learned from these; they get a usable model or an error.
    let (pair, _) = blobs(2, 2, 5.0, 7);
    for matrix in [Array2::from_elem((12, 4), 0.1), pair, blobs(12, 2, 0.0, 8).0.slice_move(s![.., ..1])] {
        let labels: Vec<usize> = (0..matrix.nrows()).map(|row| row % 2).collect();
        if let Ok(model) = learner.fit(&Dataset::new(matrix.view(), &labels).unwrap(), 0) {
            model.check().unwrap();
            model.scores(matrix.view()).unwrap();
        }
    }
}

fn ignores_the_thread_count(learner: &impl Learner, rows: usize) {
    let (matrix, labels) = blobs(rows, 2, 3.0, 9);
    let data = Dataset::new(matrix.view(), &labels).unwrap();
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| learner.fit(&data, 11).unwrap().scores(matrix.view()).unwrap())
    });
    assert!(one == three, "scores depend on the thread count");
}

fn heeds_weights(learner: &impl Learner) {
    // Whole numbers overlap exactly, so that even a full tree has mixed leaves.
    let (matrix, labels) = blobs(400, 2, 0.7, 10);
    let matrix = matrix.mapv(f64::round);
    let [less, more] = [[4.0, 1.0], [1.0, 4.0]].map(|factors| {
        let data = Dataset::new(matrix.view(), &labels).unwrap().with_class_weights(&factors).unwrap();
        learner.fit(&data, 0).unwrap().predict(matrix.view()).unwrap().iter().sum::<usize>()
    });
    assert!(more > less + 20, "class 1 was predicted {less} times at low weight and {more} at high");
}
