//! `laocoon._core`, the extension module of the Python package. It converts arguments and results, and decides nothing.
//!
//! Commands call the [`laocoon`] library, as the command line does; estimators call the learning crates directly.
//! The module's types are in `python/laocoon/_core.pyi`.

mod arrays;
mod classifiers;
mod cluster;
mod commands;
mod errors;
mod inputs;
mod keywords;
mod models;
mod objects;
mod output;
mod threads;
mod transforms;

use std::path::PathBuf;

use pyo3::prelude::*;

/// As in the command line, for the same speed.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
fn _core(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    // An embedded Python may not know its own program.
    if let Ok(python) = module.py().import("sys")?.getattr("executable")?.extract::<PathBuf>()
        && python.is_file()
    {
        laocoon::use_python(python);
    }
    let error = module.py().get_type::<errors::Error>();
    error.setattr("code", "invalid-input")?;
    module.add("Error", error)?;
    module.add_class::<cluster::Job>()?;
    module.add_class::<models::Fitted>()?;
    module.add_class::<output::Output>()?;
    module.add_class::<transforms::Transform>()?;
    module.add_function(wrap_pyfunction!(inputs::has_role, module)?)?;
    module.add_function(wrap_pyfunction!(commands::main, module)?)?;
    module.add_function(wrap_pyfunction!(commands::options, module)?)?;
    module.add_function(wrap_pyfunction!(commands::run, module)?)?;
    module.add_function(wrap_pyfunction!(models::clusters, module)?)?;
    module.add_function(wrap_pyfunction!(models::registry, module)?)?;
    module.add_function(wrap_pyfunction!(models::select, module)?)
}
