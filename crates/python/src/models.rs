//! Classifiers, selectors and clusterers on plain matrices, for the scikit-learn estimators.

use anyhow::Context;
use itertools::Itertools;
use laocoon_learn::cluster::{Cluster, Clusterer};
use laocoon_learn::select::Selector;
use laocoon_learn::{Classifier, Dataset, Entry, Error, Features, FittedPipeline, Learner, MODELS, Pipeline, neural};
use laocoon_tables::TextColumn;
use laocoon_train::Classes;
use ndarray::{Array2, ArrayView2, Axis, CowArray, Ix2};
use numpy::{PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::arrays::{to_numpy, view};
use crate::errors::raised;
use crate::threads::{self, Threads};

/// Each model's name, description, default settings and tuning grid.
#[pyfunction]
pub fn registry(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
    let describe = |entry: &Entry| {
        let settings = Pipeline::named(entry.name).map(|pipeline| pipeline.settings()).unwrap_or_default();
        json!({"name": entry.name, "about": entry.about, "settings": settings, "grid": entry.grid})
    };
    Ok(pythonize::pythonize(py, &MODELS.iter().map(describe).collect_vec())?)
}

/// `laocoon.estimators._base.Targets`.
#[derive(FromPyObject)]
pub struct Targets<'py> {
    names: Vec<String>,
    /// Each row's place in `names`.
    codes: PyReadonlyArray1<'py, usize>,
    groups: Option<PyReadonlyArray1<'py, usize>>,
    class_weights: Option<Vec<f64>>,
}

/// Targets with their classes numbered as `train` numbers them: the clean one first.
struct Numbered {
    of_names: Vec<usize>,
    labels: Vec<usize>,
    groups: Option<Vec<usize>>,
    weights: Option<Vec<f64>>,
}

impl Targets<'_> {
    fn numbered(&self) -> PyResult<Numbered> {
        // `train` takes `clean` and `golden` for one class, where scikit-learn must get both back.
        let as_train = Classes::of(&TextColumn::new("y", &self.names), &[]).map(|(_, numbers)| numbers).ok();
        let of_names = as_train.filter(|numbers| numbers.iter().all_unique());
        let of_names = of_names.unwrap_or_else(|| (0..self.names.len()).collect());
        let codes = self.codes.as_slice()?;
        Ok(Numbered {
            labels: codes.iter().map(|&code| of_names[code]).collect(),
            groups: self.groups.as_ref().map(|groups| groups.as_slice().map(<[_]>::to_vec)).transpose()?,
            weights: self.class_weights.as_ref().map(|weights| codes.iter().map(|&code| weights[code]).collect()),
            of_names,
        })
    }
}

impl Numbered {
    fn dataset<'a>(&mut self, rows: ArrayView2<'a, f64>) -> laocoon_learn::Result<Dataset<'a>> {
        let data = Dataset::new(rows, &self.labels)?;
        let data = self.groups.take().into_iter().try_fold(data, Dataset::with_groups)?;
        self.weights.take().into_iter().try_fold(data, Dataset::with_weights)
    }
}

/// Rows repeated until they are this long. An estimator must take any width, and a convolution has a least one.
fn widened(rows: ArrayView2<f64>, width: usize) -> CowArray<f64, Ix2> {
    match rows.ncols() {
        own if own == 0 || own >= width => rows.into(),
        own => Array2::from_shape_fn((rows.nrows(), width), |(row, column)| rows[[row, column % own]]).into(),
    }
}

#[pyclass(frozen, module = "laocoon._core")]
#[derive(Serialize, Deserialize)]
pub struct Fitted {
    pipeline: FittedPipeline,
    /// The model's number for each of the caller's classes.
    numbers: Vec<usize>,
    /// Which candidate won, where the model chose among several.
    #[pyo3(get)]
    choice: String,
}

#[pymethods]
impl Fitted {
    #[staticmethod]
    fn fit(
        py: Python,
        model: &str,
        settings: Vec<(String, String)>,
        rows: PyReadonlyArray2<f64>,
        targets: Targets,
        seed: u64,
        threads: Threads,
    ) -> PyResult<Self> {
        let rows = view(&rows)?;
        let mut targets = targets.numbered()?;
        threads::run(py, threads, || {
            let settings = settings.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect_vec();
            let recipe = Entry::named(model)?.configured(&settings, &[], false)?;
            let data = targets.dataset(rows)?;
            let winner = recipe.choose(&data, seed)?.winner;
            let pipeline = match winner.pipeline.fit(&data, seed) {
                Err(Error::Network(neural::Error::TooShort { needed, .. })) => {
                    winner.pipeline.fit(&data.with_features(Features::new(widened(rows, needed).view())?)?, seed)
                }
                fitted => fitted,
            }?;
            Ok(Self { pipeline, numbers: targets.of_names, choice: winner.label })
        })
    }

    /// From a pickle.
    #[new]
    fn new(stored: &[u8]) -> PyResult<Self> {
        let fitted: Self = serde_json::from_slice(stored).context("the stored model is damaged").map_err(raised)?;
        fitted.pipeline.check().map(|()| fitted).map_err(raised)
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        Ok((serde_json::to_vec(self).map_err(raised)?,))
    }

    fn scores<'py>(
        &self,
        py: Python<'py>,
        rows: PyReadonlyArray2<f64>,
        as_probabilities: bool,
        threads: Threads,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let rows = view(&rows)?;
        let model = &self.pipeline;
        let scores = threads::run(py, threads, || {
            let rows = widened(rows, model.columns());
            let scores = if as_probabilities { model.probabilities(rows.view()) } else { model.scores(rows.view()) }?;
            Ok(if self.numbers.is_sorted() { scores } else { scores.select(Axis(1), &self.numbers) })
        })?;
        to_numpy(py, scores)
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        rows: PyReadonlyArray2<f64>,
        threads: Threads,
    ) -> PyResult<Bound<'py, PyArray1<usize>>> {
        let rows = view(&rows)?;
        let model = &self.pipeline;
        let mut classes = threads::run(py, threads, || Ok(model.predict(widened(rows, model.columns()).view())?))?;
        let places = (0..self.numbers.len()).sorted_by_key(|&place| self.numbers[place]).collect_vec();
        classes.iter_mut().for_each(|class| *class = places[*class]);
        Ok(PyArray1::from_vec(py, classes))
    }

    fn importance(&self) -> Option<Vec<f64>> {
        self.pipeline.importance()
    }
}

/// `laocoon.estimators.Selector`.
#[derive(FromPyObject)]
pub struct SelectorSettings {
    method: String,
    evaluator: String,
    agents: Option<usize>,
    iterations: Option<usize>,
    count: Option<usize>,
}

/// The columns kept, what found them, and a swarm's best fitness at each iteration.
#[pyfunction]
pub fn select(
    py: Python,
    settings: SelectorSettings,
    rows: PyReadonlyArray2<f64>,
    targets: Targets,
    seed: u64,
    threads: Threads,
) -> PyResult<(Vec<usize>, String, Vec<f64>)> {
    let rows = view(&rows)?;
    let mut targets = targets.numbered()?;
    let usual = Selector::default();
    threads::run(py, threads, || {
        let selector = Selector {
            method: settings.method.parse().map_err(anyhow::Error::msg).context("method")?,
            evaluator: Pipeline::named(&settings.evaluator)?,
            agents: settings.agents.unwrap_or(usual.agents),
            iterations: settings.iterations.unwrap_or(usual.iterations),
            count: settings.count,
        };
        let selection = selector.select(&targets.dataset(rows)?, seed, &|_, _| laocoon_core::stop::check())?;
        Ok((selection.columns, selection.found_by, selection.convergence))
    })
}

#[pyfunction]
pub fn clusters(
    py: Python,
    method: &str,
    rows: PyReadonlyArray2<f64>,
    count: usize,
    seed: u64,
    threads: Threads,
) -> PyResult<Vec<usize>> {
    let rows = view(&rows)?;
    threads::run(py, threads, || {
        let method: Clusterer = serde_json::from_value(method.into()).context("method")?;
        Ok(method.cluster(rows, count, seed)?)
    })
}
