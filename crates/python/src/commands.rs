//! The library's functions, by the names that the package gives them.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fmt::Display;
use std::sync::{Arc, Mutex};

use laocoon::{Caller, Input, ModelInput, Options, Outcome, Refusal, Session, SharedOptions};
use laocoon_learn::External;
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::classifiers::external;
use crate::cluster::PythonWorkers;
use crate::errors::worded;
use crate::inputs::{PathOrHeld, PathOrModel, inputs};
use crate::keywords::{self, Keyword};
use crate::output::Output;
use crate::threads::{self, Threads};

/// For the package's `laocoon` script: runs the command line, and returns its exit status.
#[pyfunction]
pub fn main(py: Python, words: Vec<OsString>) -> u8 {
    py.detach(|| laocoon_cli::run(words))
}

/// `laocoon._commands.Call`.
#[derive(FromPyObject)]
pub struct Call<'py> {
    inputs: Vec<PathOrHeld<'py>>,
    golden: Vec<PathOrHeld<'py>>,
    baseline: Vec<PathOrHeld<'py>>,
    model: Option<PathOrModel<'py>>,
    keywords: Bound<'py, PyDict>,
    workers: Option<(Py<PyAny>, usize)>,
    threads: Threads,
    classifiers: HashMap<String, Py<PyAny>>,
}

/// Those of a call's arguments that may be in memory.
struct Given {
    inputs: Vec<Input>,
    golden: Vec<Input>,
    baseline: Vec<Input>,
    model: Option<ModelInput>,
}

struct PythonCaller {
    notes: Mutex<Vec<String>>,
    classifiers: HashMap<String, External>,
}

impl Caller for PythonCaller {
    fn classifier(&self, name: &str) -> Option<External> {
        self.classifiers.get(name).cloned()
    }

    fn note(&self, note: &dyn Display) {
        let note = worded(note);
        self.notes.lock().expect("nothing panics with it").push(note);
    }

    fn warn(&self, warning: &dyn Display) {
        self.note(&format_args!("warning: {warning}"));
    }
}

impl Call<'_> {
    fn run<O: Options + Send, R: Outcome>(
        self,
        command: fn(Given, O, &Session) -> laocoon::Result<R>,
    ) -> PyResult<Output> {
        let Self { keywords, workers, threads, classifiers, .. } = self;
        let options = keywords::options(&keywords)?;
        let shared = keywords::options(&keywords)?;
        let given = Given {
            inputs: inputs(self.inputs)?,
            golden: inputs(self.golden)?,
            baseline: inputs(self.baseline)?,
            model: self.model.map(PathOrModel::into_input).transpose()?,
        };
        let classifiers = classifiers.into_iter().map(|(name, unfitted)| (name.clone(), external(&name, unfitted)));
        let caller = Arc::new(PythonCaller { notes: Mutex::default(), classifiers: classifiers.collect() });
        let result = threads::run_with_mailbox(keywords.py(), threads, |mailbox| {
            let workers = workers.map(|(run, count)| Arc::new(PythonWorkers { run: run.into(), count, mailbox }) as _);
            Ok(command(given, options, &Session { shared, caller: caller.clone(), workers })?)
        })?;
        let notes = std::mem::take(&mut *caller.notes.lock().expect("nothing panics with it"));
        Ok(Output::new(result, notes, threads))
    }
}

macro_rules! commands {
    ($($name:literal: $options:ident => $call:expr,)*) => {
        /// The keywords of a command, such as `simulate rings`.
        #[pyfunction]
        pub fn options<'py>(py: Python<'py>, command: &str) -> PyResult<Vec<Keyword<'py>>> {
            let mut described = match command {
                $($name => keywords::described::<laocoon::$options>(py)?,)*
                _ => return Err(PyKeyError::new_err(command.to_owned())),
            };
            described.extend(keywords::described::<SharedOptions>(py)?);
            Ok(described)
        }

        #[pyfunction]
        pub fn run(command: &str, call: Call) -> PyResult<Output> {
            match command {
                $($name => call.run::<laocoon::$options, _>($call),)*
                _ => Err(PyKeyError::new_err(command.to_owned())),
            }
        }
    };
}

commands! {
    "augment": AugmentOptions => |given, options, session| laocoon::augment(&given.inputs, &options, session),
    "capture": CaptureOptions => |given, options, session| {
        laocoon::capture(given.inputs.first().and_then(Input::path).ok_or(Refusal::NoInput)?, &options, session)
    },
    "evaluate": EvaluateOptions => |given, options, session| laocoon::evaluate(&given.inputs, &options, session),
    "features": FeatureOptions => |given, options, session| laocoon::features(&given.inputs, &options, session),
    "harden": HardenOptions => |given, options, session| {
        laocoon::harden(&given.inputs, &laocoon::HardenOptions { like: given.model, ..options }, session)
    },
    "harden screen": HardenScreenOptions => |given, options, session| {
        laocoon::harden_screen(&given.inputs, &options, session)
    },
    "insert": InsertOptions => |given, options, session| {
        laocoon::insert(&Input::design_paths(&given.inputs)?, &options, session)
    },
    "inspect": InspectOptions => |given, options, session| laocoon::inspect(&given.inputs, &options, session),
    "predict": PredictOptions => |given, options, session| {
        laocoon::predict(&given.model.ok_or(Refusal::NoInput)?, &given.inputs, &options, session)
    },
    "reference": ReferenceOptions => |given, options, session| laocoon::reference(&given.inputs, &options, session),
    "scan": ScanOptions => |given, options, session| {
        laocoon::scan(&Input::design_paths(&given.inputs)?, &options, session)
    },
    "screen": ScreenOptions => |Given { inputs, golden, baseline, model }, options, session| {
        laocoon::screen(&inputs, &laocoon::ScreenOptions { golden, baseline, model, ..options }, session)
    },
    "select": SelectOptions => |given, options, session| laocoon::select(&given.inputs, &options, session),
    "sensors": SensorOptions => |given, options, session| {
        laocoon::sensors(&Input::design_paths(&given.inputs)?, &options, session)
    },
    "simulate rings": SimulateRingsOptions => |_, options, session| laocoon::simulate_rings(&options, session),
    "simulate traces": SimulateTracesOptions => |given, options, session| {
        laocoon::simulate_traces(&Input::design_paths(&given.inputs)?, &options, session)
    },
    "train": TrainOptions => |given, options, session| laocoon::train(&given.inputs, &options, session),
    "train scan": TrainScanOptions => |given, options, session| {
        laocoon::train_scan(&Input::design_paths(&given.inputs)?, &options, session)
    },
}
