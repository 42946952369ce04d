//! A function's keywords as the library's typed options, and their help.

use laocoon::{Described, Options};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::{depythonize, pythonize};

use crate::errors::refused;

/// `laocoon._core.Keyword`.
#[derive(IntoPyObject)]
pub struct Keyword<'py> {
    name: &'static str,
    help: String,
    default: Bound<'py, PyAny>,
    choices: Vec<&'static str>,
}

pub fn described<T: Options>(py: Python<'_>) -> PyResult<Vec<Keyword<'_>>> {
    let defaults = pythonize(py, &T::default())?;
    let keyword = |Described { groups, name, help, choices }| {
        let group = groups.iter().try_fold(defaults.clone(), |outer, group| outer.get_item(group))?;
        Ok(Keyword { name, help, default: group.get_item(name)?, choices })
    };
    T::described().into_iter().map(keyword).collect()
}

/// Keywords are flat, where options come in groups.
fn place(options: &Bound<PyDict>, option: &Described, value: &Bound<PyAny>) -> PyResult<()> {
    let mut group = options.clone().into_any();
    for name in &option.groups {
        group = group.call_method1("setdefault", (name, PyDict::new(options.py())))?;
    }
    group.set_item(option.name, value)
}

/// Takes those of the keywords that are options of a `T`.
pub fn options<T: Options>(keywords: &Bound<PyDict>) -> PyResult<T> {
    let given = PyDict::new(keywords.py());
    let mut options = T::default();
    for option in T::described() {
        let Some(value) = keywords.get_item(option.name)? else { continue };
        place(&given, &option, &value)?;
        // After each keyword, so that an error can name it.
        options = depythonize(&given).map_err(|cause| {
            refused(keywords.py(), "invalid-value", format!("invalid value {value:?} for `{}`: {cause}", option.name))
        })?;
    }
    Ok(options)
}
