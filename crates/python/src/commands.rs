//! The command line's commands, on inputs that may be in memory.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use clap::ArgAction;
use itertools::Itertools;
use laocoon::{Caller, Request};
use laocoon_tables::{Frame, TextColumn, syntax};
use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;

use crate::cluster::PythonWorkers;
use crate::output::Output;
use crate::threads::{self, Threads};
use crate::{arrays, raised};

/// Runs the command line itself, and returns its exit status.
#[pyfunction]
pub fn main(py: Python, words: Vec<OsString>) -> u8 {
    py.detach(|| laocoon::terminal::run(words))
}

/// Whether a column of this name says whose reading a row is, and so is text even if it holds numbers.
#[pyfunction]
pub fn has_role(name: &str) -> bool {
    syntax::role(name).is_some()
}

#[derive(IntoPyObject)]
pub struct CommandOption {
    flag: String,
    help: String,
    /// `None` for a switch.
    value_name: Option<String>,
    repeats: bool,
    default: Vec<String>,
    choices: Vec<String>,
}

/// The options of a command, such as `["simulate", "rings"]`.
#[pyfunction]
pub fn options(command: Vec<String>) -> PyResult<Vec<CommandOption>> {
    let grammar = Request::grammar();
    let found = command.iter().try_fold(&grammar, |outer, name| outer.find_subcommand(name));
    let own = found.ok_or_else(|| PyKeyError::new_err(command.join(" ")))?.get_arguments();
    let describe = |argument: &clap::Arg| {
        let takes_value = argument.get_action().takes_values();
        let value_name = argument.get_value_names().into_iter().flatten().join(" ");
        let choices = argument.get_possible_values().into_iter().filter(|_| takes_value);
        Some(CommandOption {
            flag: argument.get_long()?.to_owned(),
            help: argument.get_help().map(ToString::to_string).unwrap_or_default(),
            value_name: takes_value.then_some(value_name),
            repeats: matches!(argument.get_action(), ArgAction::Append),
            default: argument.get_default_values().iter().map(|value| value.display().to_string()).collect(),
            choices: choices.map(|choice| choice.get_name().to_owned()).collect(),
        })
    };
    Ok(own.chain(grammar.get_arguments()).filter_map(describe).collect())
}

/// `laocoon._data.Held`.
#[derive(FromPyObject)]
pub struct Held<'py> {
    values: Bound<'py, PyAny>,
    columns: Option<Vec<String>>,
    /// Each column's name, its distinct values, and each row's place among those.
    texts: Vec<(String, Vec<String>, PyReadonlyArray1<'py, u32>)>,
    holds_traces: bool,
    sample_period_s: Option<f64>,
}

#[pyfunction]
#[pyo3(signature = (words, held, models, workers, threads))]
pub fn run(
    py: Python,
    words: Vec<OsString>,
    held: HashMap<PathBuf, Held>,
    models: HashMap<PathBuf, PyRef<Output>>,
    workers: Option<(Py<PyAny>, usize)>,
    threads: Threads,
) -> PyResult<Output> {
    let request = Request::parse(words).map_err(raised)?;
    let (mut caller, mut frames) = (Caller::default(), HashMap::new());
    for (name, Held { values, columns, texts, holds_traces, sample_period_s }) in held {
        let numbers = arrays::borrow(&values, sample_period_s)?;
        if columns.is_none() {
            caller.arrays.insert(name.clone(), numbers.clone());
        }
        let text = |(name, levels, codes): (String, Vec<String>, PyReadonlyArray1<u32>)| {
            PyResult::Ok(TextColumn::new(&name, codes.as_slice()?.iter().map(|&code| &levels[code as usize])))
        };
        let texts = texts.into_iter().map(text).try_collect()?;
        frames.insert(name, Frame { columns, texts, holds_traces, values: Arc::new(move || numbers.to_matrix()) });
    }
    caller.frames = frames.into();
    caller.models = models.into_iter().map(|(name, model)| PyResult::Ok((name, model.detector()?))).try_collect()?;
    let notes = caller.notes.clone();
    let output = threads::run_with_mailbox(py, threads, |mailbox| {
        caller.workers = workers.map(|(run, count)| Arc::new(PythonWorkers { run: run.into(), count, mailbox }) as _);
        request.run(caller)
    })?;
    let notes = std::mem::take(&mut *notes.lock().expect("nothing panics with it"));
    Ok(Output { output, notes, threads })
}
