//! A command's result, in whichever form Python asks for.

use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;
use laocoon::Outcome;
use laocoon_report::{Cell, write_atomically};
use laocoon_tables::{Table, TextColumn};
use laocoon_traces::TraceSource;
use laocoon_train::Detector;
use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;

use crate::Error;
use crate::arrays::to_numpy;
use crate::threads::{self, Threads};

#[pyclass(frozen, module = "laocoon._core")]
pub struct Output {
    pub output: laocoon::Output,
    #[pyo3(get)]
    pub notes: Vec<String>,
    pub threads: Threads,
}

/// As a name, its distinct values, and each row's place among those.
type Text<'py> = (String, Vec<String>, Bound<'py, PyArray1<u32>>);
/// The numeric columns' names, their values, and the text columns.
type Rows<'py> = (Vec<String>, Bound<'py, PyArray2<f64>>, Vec<Text<'py>>);
/// Their samples, owners and sample period.
type Traces<'py> = (Bound<'py, PyArray2<f64>>, Vec<Text<'py>>, Option<f64>);

fn texts<'py>(py: Python<'py>, texts: &[TextColumn]) -> Vec<Text<'py>> {
    let levels = |text: &TextColumn| text.levels().map_into().collect();
    texts.iter().map(|text| (text.name().to_owned(), levels(text), PyArray1::from_slice(py, text.codes()))).collect()
}

#[derive(IntoPyObject)]
enum Value<'a> {
    Number(f64),
    Text(&'a str),
}

impl Output {
    fn of_model(detector: Arc<Detector>, file: PathBuf) -> Self {
        Self { output: laocoon::Output::of_model(detector, file), notes: Vec::new(), threads: None }
    }

    pub fn detector(&self) -> PyResult<Arc<Detector>> {
        self.output.made.model.clone().ok_or_else(|| Error::new_err("this result holds no model"))
    }
}

#[pymethods]
impl Output {
    /// Of a command that gives one.
    #[getter]
    fn verdict(&self) -> &'static str {
        match self.output.outcome {
            Outcome::Done => "clear",
            Outcome::Suspect => "suspect",
            Outcome::Inconclusive | Outcome::Incomplete => "inconclusive",
        }
    }

    /// `html`, or anything that `--format` takes.
    fn render(&self, py: Python, format: &str) -> PyResult<String> {
        threads::run(py, self.threads, || {
            if format == "html" {
                return Ok(self.output.document().to_html());
            }
            let mut text = Vec::new();
            self.output.write_as(format, &mut text)?;
            Ok(String::from_utf8(text)?)
        })
    }

    /// The table of `--format csv`: each column's name, and its cells as an array if they are all numbers.
    fn columns<'py>(&self, py: Python<'py>) -> PyResult<Vec<(String, Bound<'py, PyAny>)>> {
        let table = threads::run(py, self.threads, || Ok(self.output.csv()))?;
        let column = |(place, name): (usize, &String)| {
            let cells = table.rows.iter().map(|row| match &row[place] {
                Cell::Number(number, _) => Value::Number(*number),
                Cell::Text(text) | Cell::Toned(_, text) => Value::Text(text),
            });
            let number = |cell| match cell {
                Value::Number(number) => Some(number),
                Value::Text(text) => text.is_empty().then_some(f64::NAN),
            };
            let has_numbers = cells.clone().any(|cell| matches!(cell, Value::Number(_)));
            let cells = match cells.clone().map(number).collect::<Option<Vec<_>>>().filter(|_| has_numbers) {
                Some(numbers) => PyArray1::from_vec(py, numbers).into_any(),
                None => cells.collect_vec().into_pyobject(py)?,
            };
            Ok((name.clone(), cells))
        };
        table.header.iter().enumerate().map(column).collect()
    }

    /// The rows that were made or read.
    fn rows<'py>(&self, py: Python<'py>) -> PyResult<Option<Rows<'py>>> {
        let with_values = |table: Arc<Table>| (table.values().to_owned(), table);
        let found = threads::run(py, self.threads, || Ok(self.output.rows()?.map(with_values)))?;
        let Some((values, table)) = found else { return Ok(None) };
        Ok(Some((table.columns().to_vec(), to_numpy(py, values)?, texts(py, table.texts()))))
    }

    /// The traces that were made or read.
    fn traces<'py>(&self, py: Python<'py>, golden: bool) -> PyResult<Option<Traces<'py>>> {
        let made = &self.output.made;
        let Some(traces) = (if golden { &made.golden } else { &made.traces }) else { return Ok(None) };
        let (values, owners) = threads::run(py, self.threads, || Ok((traces.to_matrix()?, traces.texts())))?;
        Ok(Some((to_numpy(py, values)?, texts(py, &owners), traces.info().sample_period_s)))
    }

    fn model(&self) -> Option<Self> {
        Some(Self::of_model(self.output.made.model.clone()?, PathBuf::new()))
    }

    fn model_bytes(&self, py: Python) -> PyResult<Vec<u8>> {
        let (detector, mut bytes) = (self.detector()?, Vec::new());
        threads::run(py, self.threads, || Ok(detector.write(&mut bytes)?))?;
        Ok(bytes)
    }

    #[staticmethod]
    fn model_from_bytes(py: Python, bytes: &[u8]) -> PyResult<Self> {
        let detector = threads::run(py, None, || Detector::from_bytes(bytes).map_err(anyhow::Error::msg))?;
        Ok(Self::of_model(detector.into(), PathBuf::new()))
    }

    #[staticmethod]
    fn load_model(py: Python, path: PathBuf) -> PyResult<Self> {
        Ok(Self::of_model(threads::run(py, None, || Ok(Detector::load(&path)?))?.into(), path))
    }

    /// Writes a file whole or not at all.
    #[staticmethod]
    fn save(py: Python, path: PathBuf, bytes: &[u8]) -> PyResult<()> {
        Ok(py.detach(|| write_atomically(&path, |file| file.write_all(bytes)))?)
    }
}
