//! Fitted transforms of plain matrices, for the scikit-learn estimators.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Context;
use itertools::Itertools;
use laocoon_learn::{Components, Features, Pca, Scaler};
use laocoon_tables::ReadError;
use laocoon_traces::{Block, Buffer, Capture, Preprocessing, Step, TraceInfo, TraceSet, TraceSource};
use numpy::{PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use crate::arrays::{borrow, to_numpy, view};
use crate::errors::raised;
use crate::threads::{self, Threads};

#[derive(Serialize, Deserialize)]
enum Kind {
    Scaler(Scaler),
    Pca(Pca),
    Traces(Preprocessing),
}

#[pyclass(frozen, module = "laocoon._core")]
#[derive(Serialize, Deserialize)]
pub struct Transform {
    kind: Kind,
    /// The columns that come out.
    #[pyo3(get)]
    width: usize,
}

#[derive(FromPyObject)]
enum Kept {
    Count(usize),
    Share(f64),
}

struct Rows(Arc<dyn TraceSource>);

impl TraceSource for Rows {
    fn info(&self) -> &TraceInfo {
        self.0.info()
    }

    fn read<'a>(&'a self, traces: Range<usize>, buffer: &'a mut Buffer) -> Result<Block<'a>, ReadError> {
        self.0.read(traces, buffer)
    }
}

fn traces_of(rows: &Bound<PyAny>, sample_period_s: Option<f64>) -> PyResult<TraceSet> {
    Ok(Capture::new("X", None, None, Rows(borrow(rows, sample_period_s)?)).traces)
}

#[pymethods]
impl Transform {
    #[staticmethod]
    fn scaler(py: Python, scaling: &str, rows: PyReadonlyArray2<f64>, threads: Threads) -> PyResult<Self> {
        let rows = view(&rows)?;
        threads::run(py, threads, || {
            let scaler = Scaler::fit(serde_json::from_value(scaling.into()).context("scaling")?, rows)?;
            Ok(Self { width: scaler.columns(), kind: Kind::Scaler(scaler) })
        })
    }

    #[staticmethod]
    fn pca(py: Python, components: Kept, rows: PyReadonlyArray2<f64>, threads: Threads) -> PyResult<Self> {
        let keep = match components {
            Kept::Count(count) => Components::Count(count),
            Kept::Share(share) => Components::Share(share),
        };
        let rows = view(&rows)?;
        let pca = threads::run(py, threads, || Ok(Pca::fit(rows, keep)?))?;
        Ok(Self { width: pca.components(), kind: Kind::Pca(pca) })
    }

    #[staticmethod]
    fn preprocessing(
        py: Python,
        steps: Vec<String>,
        rows: PyReadonlyArray2<f64>,
        sample_period_s: Option<f64>,
        threads: Threads,
    ) -> PyResult<Self> {
        let matrix = view(&rows)?;
        let traces = traces_of(rows.as_any(), sample_period_s)?;
        threads::run(py, threads, || {
            // Fitting reads few of the rows, and all must be sound.
            Features::new(matrix)?;
            let step = |text: &String| text.parse().map_err(anyhow::Error::msg).context(format!("`{text}`"));
            let steps: Vec<Step> = steps.iter().map(step).try_collect()?;
            let averages = steps.iter().any(|step| matches!(step, Step::Average { .. }));
            anyhow::ensure!(!averages, "a transform keeps every row, so it cannot average; `features` can");
            let fitted = Preprocessing::fit(&steps, &traces)?;
            Ok(Self { width: fitted.apply(&traces)?.info().samples, kind: Kind::Traces(fitted) })
        })
    }

    /// From a pickle.
    #[new]
    fn new(stored: &[u8]) -> PyResult<Self> {
        serde_json::from_slice(stored).context("the stored transform is damaged").map_err(raised)
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        Ok((serde_json::to_vec(self).map_err(raised)?,))
    }

    fn apply<'py>(
        &self,
        py: Python<'py>,
        rows: PyReadonlyArray2<f64>,
        threads: Threads,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let matrix = view(&rows)?;
        let traces = traces_of(rows.as_any(), None)?;
        let transformed = threads::run(py, threads, || {
            Ok(match &self.kind {
                Kind::Scaler(scaler) => scaler.transform(matrix)?,
                Kind::Pca(pca) => pca.transform(matrix)?,
                Kind::Traces(preprocessing) => {
                    // For the same message on NaN as the others give.
                    Features::new(matrix)?;
                    preprocessing.apply(&traces)?.to_matrix()?
                }
            })
        })?;
        to_numpy(py, transformed)
    }

    /// Of principal components: their axes, and each one's share of the variance.
    fn axes<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyArray2<f64>>, Vec<f64>)> {
        let Kind::Pca(pca) = &self.kind else {
            return Err(crate::errors::Error::new_err("this transform has no axes"));
        };
        Ok((to_numpy(py, pca.axes().to_owned())?, pca.variance_shares().to_vec()))
    }
}
