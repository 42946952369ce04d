//! A command's result, in whichever form Python asks for.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;
use laocoon::{Choice, Format, Outcome, Report, Status, TrainedModel};
use laocoon_report::{Cell, DataTable, write_atomically};
use laocoon_tables::{Table, TextColumn};
use laocoon_traces::{TraceSet, TraceSource};
use laocoon_train::Detector;
use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::arrays::to_numpy;
use crate::errors::Error;
use crate::objects::to_python;
use crate::threads::{self, Threads};

/// An [`Outcome`] of any type.
trait AnyOutcome: Send + Sync {
    fn status(&self) -> Status;
    fn fields(&self) -> serde_json::Result<serde_json::Value>;
    fn write(&self, format: Format, output: &mut dyn Write) -> io::Result<()>;
    fn page(&self) -> String;
    fn csv(&self) -> DataTable;
    fn rows(&self) -> laocoon::Result<Option<Table>>;
    fn details(&self, name: &str) -> Option<Table>;
    fn figures(&self) -> serde_json::Result<serde_json::Value>;
    fn traces(&self, golden: bool) -> Option<&TraceSet>;
    fn model(&self) -> Option<Arc<Detector>>;
}

impl<R: Outcome> AnyOutcome for R {
    fn status(&self) -> Status {
        Outcome::status(self)
    }

    fn fields(&self) -> serde_json::Result<serde_json::Value> {
        serde_json::to_value(self)
    }

    fn write(&self, format: Format, output: &mut dyn Write) -> io::Result<()> {
        Outcome::write(self, format, output)
    }

    fn page(&self) -> String {
        self.document().to_html()
    }

    fn csv(&self) -> DataTable {
        Report::csv(self)
    }

    fn rows(&self) -> laocoon::Result<Option<Table>> {
        Outcome::rows(self)
    }

    fn details(&self, name: &str) -> Option<Table> {
        Outcome::details(self, name)
    }

    fn figures(&self) -> serde_json::Result<serde_json::Value> {
        serde_json::to_value(self.document().figures())
    }

    fn traces(&self, golden: bool) -> Option<&TraceSet> {
        if golden { self.golden_traces() } else { Outcome::traces(self) }
    }

    fn model(&self) -> Option<Arc<Detector>> {
        Outcome::model(self).cloned()
    }
}

#[pyclass(frozen, module = "laocoon._core")]
pub struct Output {
    result: Box<dyn AnyOutcome>,
    #[pyo3(get)]
    notes: Vec<String>,
    threads: Threads,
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
    pub fn new(result: impl Outcome, notes: Vec<String>, threads: Threads) -> Self {
        Self { result: Box::new(result), notes, threads }
    }

    fn of_model(detector: Arc<Detector>, file: PathBuf) -> Self {
        Self::new(TrainedModel { detector, file }, Vec::new(), None)
    }

    pub fn detector(&self) -> PyResult<Arc<Detector>> {
        self.result.model().ok_or_else(|| Error::new_err("this result holds no model"))
    }
}

#[pymethods]
impl Output {
    /// Of a command that gives one.
    #[getter]
    fn verdict(&self) -> &'static str {
        match self.result.status() {
            Status::Done => "clear",
            Status::Suspect => "suspect",
            Status::Inconclusive | Status::Incomplete => "inconclusive",
        }
    }

    /// The fields of its JSON, with each object as a `record`.
    fn fields<'py>(&self, record: &Bound<'py, PyType>) -> PyResult<Bound<'py, PyAny>> {
        to_python(&threads::run(record.py(), self.threads, || Ok(self.result.fields()?))?, record)
    }

    /// `html`, or the name of a [`Format`].
    fn render(&self, py: Python, format: &str) -> PyResult<String> {
        threads::run(py, self.threads, || {
            if format == "html" {
                return Ok(self.result.page());
            }
            let mut text = Vec::new();
            self.result.write(Format::by_name(format).map_err(anyhow::Error::msg)?, &mut text)?;
            Ok(String::from_utf8(text)?)
        })
    }

    /// Its CSV table: each column's name, and its cells as an array if they are all numbers.
    fn columns<'py>(&self, py: Python<'py>) -> PyResult<Vec<(String, Bound<'py, PyAny>)>> {
        let table = threads::run(py, self.threads, || Ok(self.result.csv()))?;
        let column = |(place, name): (usize, &String)| {
            let cells = table.rows.iter().map(|row| match &row[place] {
                Cell::Number(number, _) => Value::Number(*number),
                Cell::Text(text) | Cell::Toned(_, text) => Value::Text(text),
            });
            let number = |cell| match cell {
                Value::Number(number) => Some(number),
                Value::Text("") => Some(f64::NAN),
                Value::Text(_) => None,
            };
            let has_numbers = cells.clone().any(|cell| matches!(cell, Value::Number(_)));
            let cells = match cells.clone().map(number).collect::<Option<Vec<_>>>() {
                Some(numbers) if has_numbers => PyArray1::from_vec(py, numbers).into_any(),
                _ => cells.collect_vec().into_pyobject(py)?,
            };
            Ok((name.clone(), cells))
        };
        table.header.iter().enumerate().map(column).collect()
    }

    /// The charts and maps of its report, with each object as a `record`.
    fn figures<'py>(&self, record: &Bound<'py, PyType>) -> PyResult<Bound<'py, PyAny>> {
        to_python(&threads::run(record.py(), self.threads, || Ok(self.result.figures()?))?, record)
    }

    /// The rows that were made or read, or else its `details` of that name.
    #[pyo3(signature = (details = None))]
    fn rows<'py>(&self, py: Python<'py>, details: Option<&str>) -> PyResult<Option<Rows<'py>>> {
        let with_values = |table: Table| (table.values().to_owned(), table);
        let table = || details.map_or_else(|| self.result.rows(), |name| Ok(self.result.details(name)));
        let found = threads::run(py, self.threads, || Ok(table()?.map(with_values)))?;
        let Some((values, table)) = found else { return Ok(None) };
        Ok(Some((table.columns().to_vec(), to_numpy(py, values)?, texts(py, table.texts()))))
    }

    /// The traces that were made or read.
    fn traces<'py>(&self, py: Python<'py>, golden: bool) -> PyResult<Option<Traces<'py>>> {
        let Some(traces) = self.result.traces(golden) else { return Ok(None) };
        let (values, owners) = threads::run(py, self.threads, || Ok((traces.to_matrix()?, traces.texts())))?;
        Ok(Some((to_numpy(py, values)?, texts(py, &owners), traces.info().sample_period_s)))
    }

    fn model(&self) -> Option<Self> {
        Some(Self::of_model(self.result.model()?, PathBuf::new()))
    }

    fn model_bytes(&self, py: Python) -> PyResult<Vec<u8>> {
        let detector = self.detector()?;
        let mut bytes = Vec::new();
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
