//! `laocoon.Error`, and messages as Python words them.

use std::fmt::Display;

use pyo3::prelude::*;

pyo3::create_exception!(
    laocoon,
    Error,
    pyo3::exceptions::PyValueError,
    "A job could not run. Its `code` names the cause, and stays the same when the message is reworded."
);

/// With each option spelled as its keyword.
pub fn worded(message: &dyn Display) -> String {
    laocoon::spelled(|name| format!("`{name}`"), || format!("{message:#}"))
}

pub fn refused(py: Python, code: &str, message: String) -> PyErr {
    let error = Error::new_err(message);
    match error.value(py).setattr("code", code) {
        Ok(()) => error,
        Err(failure) => failure,
    }
}

pub fn raised(error: impl Into<anyhow::Error>) -> PyErr {
    let error = error.into();
    let message = worded(&error);
    match error.downcast_ref::<laocoon::Error>() {
        Some(error) => Python::attach(|py| refused(py, error.code(), message)),
        None => Error::new_err(message),
    }
}
