//! scikit-learn's classifiers as the library's models. Their methods run on the library's threads, which take the GIL.

use std::sync::Arc;

use laocoon_learn::{Classifier, Dataset, Error, External, ExternalModel, Features, FitExternal, Result, ScoreScale};
use laocoon_train::Detector;
use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::arrays::to_numpy;
use crate::errors::raised;

fn in_python<T>(call: impl FnOnce(Python) -> PyResult<T>) -> Result<T> {
    laocoon_core::stop::check();
    Python::attach(|py| call(py).map_err(|error| Error::External(error.to_string())))
}

/// `laocoon._classifiers.Unfitted`.
struct Unfitted(Py<PyAny>);

pub fn external(name: &str, unfitted: Py<PyAny>) -> External {
    External::new(name, Arc::new(Unfitted(unfitted)))
}

impl FitExternal for Unfitted {
    fn fit(&self, data: &Dataset, seed: u64) -> Result<ExternalModel> {
        in_python(|py| {
            let rows = to_numpy(py, data.features().view().to_owned())?;
            let [labels, groups] = [data.labels(), data.groups()].map(|numbers| PyArray1::from_slice(py, numbers));
            let weights = PyArray1::from_slice(py, data.weights());
            let fitted: Fitted = self.0.call_method1(py, "fit", (rows, labels, weights, groups, seed))?.extract(py)?;
            Ok(ExternalModel::new(Arc::new(fitted)))
        })
    }
}

/// `laocoon._classifiers.Fitted`.
#[derive(FromPyObject)]
pub struct Fitted {
    name: String,
    width: usize,
    columns: Option<Vec<String>>,
    labels: Vec<String>,
    gives_margins: bool,
    scores: Py<PyAny>,
}

impl Fitted {
    pub fn into_detector(self) -> PyResult<Detector> {
        let name = self.name.clone();
        let columns = self.columns.clone();
        let labels = self.labels.clone();
        Detector::around(&name, ExternalModel::new(Arc::new(self)), columns, &labels).map_err(raised)
    }
}

impl Classifier for Fitted {
    fn columns(&self) -> usize {
        self.width
    }

    fn classes(&self) -> usize {
        self.labels.len()
    }

    fn scale(&self) -> ScoreScale {
        if self.gives_margins { ScoreScale::Margin } else { ScoreScale::Share }
    }

    fn raw_scores(&self, features: &Features) -> Result<Vec<f64>> {
        in_python(|py| {
            let scores = self.scores.call1(py, (to_numpy(py, features.view().to_owned())?,))?;
            Ok(scores.extract::<PyReadonlyArray2<f64>>(py)?.as_slice()?.to_vec())
        })
    }

    fn check(&self) -> Result<()> {
        Ok(())
    }
}
