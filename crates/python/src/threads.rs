//! Runs Rust work without the GIL, on threads that Ctrl-C can stop.
//!
//! Each job has a pool to itself, so stopping one leaves the others be. The calling thread waits, looks for signals,
//! and makes any call into Python that the job asks for.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use laocoon_core::stop::Switch;
use pyo3::prelude::*;

use crate::errors::raised;

const SIGNAL_POLL: Duration = Duration::from_millis(50);
/// What the command line's main thread has on Linux, and so what the readers' limits on nesting allow for.
const STACK_BYTES: usize = 8 << 20;
const MOST_IDLE_POOLS: usize = 16;

/// `None` for every core.
pub type Threads = Option<NonZeroUsize>;

type Call = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

/// Reaches the thread that waits for a job.
#[derive(Clone)]
pub struct Mailbox(Sender<Option<Call>>);

impl Mailbox {
    /// An error from `call` stops the job, and is raised in its place.
    pub fn post(&self, call: impl FnOnce(Python) -> PyResult<()> + Send + 'static) {
        let _ = self.0.send(Some(Box::new(call)));
    }
}

struct Pool {
    pool: rayon::ThreadPool,
    threads: Threads,
    switch: Switch,
    process: u32,
}

/// Starting threads would cost a small job more than its work.
static IDLE: Mutex<Vec<Pool>> = Mutex::new(Vec::new());

impl Pool {
    fn take(threads: Threads) -> anyhow::Result<Self> {
        let mut idle = IDLE.lock().expect("nothing panics with it");
        let process = std::process::id();
        // A fork inherits the pools, but not their threads.
        idle.extract_if(.., |pool| pool.process != process).for_each(std::mem::forget);
        if let Some(place) = idle.iter().rposition(|pool| pool.threads == threads) {
            return Ok(idle.remove(place));
        }
        let switch = Switch::default();
        let obeyed = switch.clone();
        let builder = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, NonZeroUsize::get));
        let builder = builder.stack_size(STACK_BYTES).thread_name(|_| "laocoon".into());
        Ok(Self { pool: builder.start_handler(move |_| obeyed.obey()).build()?, threads, switch, process })
    }

    fn give_back(self) {
        self.switch.release();
        let mut idle = IDLE.lock().expect("nothing panics with it");
        if idle.len() == MOST_IDLE_POOLS {
            idle.remove(0);
        }
        idle.push(self);
    }
}

pub fn run<T: Send>(py: Python, threads: Threads, work: impl FnOnce() -> anyhow::Result<T> + Send) -> PyResult<T> {
    run_with_mailbox(py, threads, |_| work())
}

/// Returns only once the work has ended or unwound, so the work may borrow.
pub fn run_with_mailbox<T: Send>(
    py: Python,
    threads: Threads,
    work: impl FnOnce(Mailbox) -> anyhow::Result<T> + Send,
) -> PyResult<T> {
    let pool = Pool::take(threads).map_err(raised)?;
    let mut ended = None;
    let mut interruption = None;
    py.detach(|| {
        let (sender, receiver) = channel();
        pool.pool.in_place_scope(|scope| {
            scope.spawn(|_| {
                ended = Some(catch_unwind(AssertUnwindSafe(|| work(Mailbox(sender.clone())))));
                let _ = sender.send(None);
            });
            let look_for_signals = |_| Some(Box::new(|py: Python| py.check_signals()) as Call);
            while let Some(call) = receiver.recv_timeout(SIGNAL_POLL).unwrap_or_else(look_for_signals) {
                if interruption.is_none() {
                    interruption = Python::try_attach(call).and_then(Result::err).inspect(|_| pool.switch.press());
                }
            }
        });
    });
    pool.give_back();
    match (interruption, ended.expect("the scope waits for its job")) {
        (Some(error), _) => Err(error),
        (None, Ok(result)) => result.map_err(raised),
        (None, Err(panic)) => resume_unwind(panic),
    }
}
