//! Paths, arrays, frames and models as the library's inputs.

use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;
use laocoon::{Data, Frame, Input, ModelInput};
use laocoon_tables::{TextColumn, syntax};
use laocoon_traces::TraceSource;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::arrays;
use crate::classifiers::Fitted;
use crate::output::Output;

/// Whether a column of this name says whose reading a row is, and so is text even if it holds numbers.
#[pyfunction]
pub fn has_role(name: &str) -> bool {
    syntax::role(name).is_some()
}

/// `laocoon._data.Held`.
#[derive(FromPyObject)]
pub struct Held<'py> {
    name: String,
    values: Bound<'py, PyAny>,
    columns: Option<Vec<String>>,
    /// Each column's name, its distinct values, and each row's place among those.
    texts: Vec<(String, Vec<String>, PyReadonlyArray1<'py, u32>)>,
    holds_traces: bool,
    sample_period_s: Option<f64>,
}

#[derive(FromPyObject)]
pub enum PathOrHeld<'py> {
    Path(PathBuf),
    Held(Held<'py>),
}

#[derive(FromPyObject)]
pub enum PathOrModel<'py> {
    Path(PathBuf),
    Model(PyRef<'py, Output>),
    Classifier(Fitted),
}

impl PathOrModel<'_> {
    pub fn into_input(self) -> PyResult<ModelInput> {
        Ok(match self {
            Self::Path(path) => ModelInput::Path(path),
            Self::Model(output) => ModelInput::Memory(output.detector()?),
            Self::Classifier(fitted) => ModelInput::Memory(fitted.into_detector()?.into()),
        })
    }
}

fn borrowed(Held { name, values, columns, texts, holds_traces, sample_period_s }: Held) -> PyResult<Data> {
    let numbers = arrays::borrow(&values, sample_period_s)?;
    let samples: Option<Arc<dyn TraceSource>> = if columns.is_none() { Some(numbers.clone()) } else { None };
    let text = |(name, levels, codes): (String, Vec<String>, PyReadonlyArray1<u32>)| {
        PyResult::Ok(TextColumn::new(&name, codes.as_slice()?.iter().map(|&code| &levels[code as usize])))
    };
    let texts = texts.into_iter().map(text).try_collect()?;
    let frame = Frame { columns, texts, holds_traces, values: Arc::new(move || numbers.to_matrix()) };
    Ok(Data { name, frame, samples })
}

pub fn inputs(given: Vec<PathOrHeld>) -> PyResult<Vec<Input>> {
    let input = |given| match given {
        PathOrHeld::Path(path) => Ok(Input::Path(path)),
        PathOrHeld::Held(held) => borrowed(held).map(Input::Memory),
    };
    given.into_iter().map(input).collect()
}
