//! Both ends of a cluster. Python only carries bytes between them.

use std::collections::HashMap;
use std::sync::mpsc::channel;
use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::Context;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;

use crate::errors::Error;
use crate::threads::{self, Mailbox, Threads};

/// A Python function from a job and its number of parts to their results.
pub struct PythonWorkers {
    pub run: Arc<Py<PyAny>>,
    pub count: usize,
    pub mailbox: Mailbox,
}

impl laocoon::Workers for PythonWorkers {
    fn count(&self) -> usize {
        self.count
    }

    fn run(&self, job: Vec<u8>, parts: usize) -> Result<Vec<Vec<u8>>, Box<dyn std::error::Error + Send + Sync>> {
        let run = self.run.clone();
        let (sender, receiver) = channel();
        self.mailbox.post(move |py| {
            let _ = sender.send(run.call1(py, (job, parts))?.extract(py)?);
            Ok(())
        });
        Ok(receiver.recv()?)
    }
}

/// A job on a worker. It travels as its description, and is opened where a part is first asked for.
#[pyclass(frozen, module = "laocoon._core")]
pub struct Job {
    description: PyBackedBytes,
    opened: Mutex<Option<Arc<laocoon::Job>>>,
    /// The parts in hand; `None` once the job is stopped.
    running: Mutex<Option<HashMap<usize, Mailbox>>>,
}

/// A stopped part may unwind while it holds a lock, and leaves what is inside sound.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

const STOPPED: &str = "the job was stopped";

impl Job {
    fn opened(&self) -> anyhow::Result<Arc<laocoon::Job>> {
        let mut opened = locked(&self.opened);
        let job = opened.take().map_or_else(|| laocoon::Job::open(&self.description).map(Arc::new), Ok)?;
        Ok(opened.insert(job).clone())
    }
}

#[pymethods]
impl Job {
    #[new]
    fn new(description: PyBackedBytes) -> Self {
        Self { description, opened: Mutex::default(), running: Mutex::new(Some(HashMap::new())) }
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyBytes>,) {
        (PyBytes::new(py, &self.description),)
    }

    fn part(&self, py: Python, part: usize, threads: Threads) -> PyResult<Vec<u8>> {
        let result = threads::run_with_mailbox(py, threads, |mailbox| {
            locked(&self.running).as_mut().context(STOPPED)?.insert(part, mailbox);
            Ok(self.opened()?.part(part)?)
        });
        locked(&self.running).as_mut().map(|running| running.remove(&part));
        result
    }

    /// Ends the parts in hand, and refuses any more.
    fn stop(&self) {
        for mailbox in locked(&self.running).take().unwrap_or_default().values() {
            mailbox.post(|_| Err(Error::new_err(STOPPED)));
        }
    }
}
