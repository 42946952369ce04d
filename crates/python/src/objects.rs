//! A result's fields as Python objects.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyType};
use serde_json::Value;

/// The same values as the result's JSON has, with each of its objects as a `record`, which is a kind of `dict`.
pub fn to_python<'py>(value: &Value, record: &Bound<'py, PyType>) -> PyResult<Bound<'py, PyAny>> {
    let py = record.py();
    match value {
        Value::Array(items) => {
            let items = items.iter().map(|item| to_python(item, record)).collect::<PyResult<Vec<_>>>()?;
            PyList::new(py, items)?.into_bound_py_any(py)
        }
        Value::Object(fields) => {
            let object = record.call0()?;
            fields.iter().try_for_each(|(name, field)| object.set_item(name, to_python(field, record)?))?;
            Ok(object)
        }
        plain => Ok(pythonize::pythonize(py, plain)?),
    }
}
