//! What every command takes from whoever runs it.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use laocoon_learn::External;

use crate::options::options;

options! {
    /// The options that every command has.
    pub struct SharedOptions {
        /// Seed for anything random.
        seed: u64 = 0,
        /// Also write an HTML report.
        report: Option<PathBuf> = None,
    }
}

/// How far a stage of the work has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub done: usize,
    pub total: usize,
    /// Of a network in training.
    pub loss: Option<f64>,
}

/// Follows one stage from any thread, and is dropped when the stage ends.
pub type Meter = Box<dyn Fn(Progress) + Send + Sync>;

/// Hears how a command is going. Each method does nothing unless it is replaced.
pub trait Caller: Send + Sync {
    /// What was skipped, assumed or written.
    fn note(&self, _note: &dyn Display) {}

    /// Something went wrong that the result does not show.
    fn warn(&self, _warning: &dyn Display) {}

    /// A stage begins, such as "Reading".
    fn meter(&self, _stage: &str) -> Option<Meter> {
        None
    }

    /// Whether a network in training should store its checkpoint and stop.
    fn is_interrupted(&self) -> bool {
        false
    }

    /// Whether training has made progress that no checkpoint holds.
    fn set_unsaved(&self, _unsaved: bool) {}

    /// The caller's own classifier of this name, which an option may name in place of a model.
    fn classifier(&self, _name: &str) -> Option<External> {
        None
    }

    /// Where a checkpoint goes when the options name neither it nor an output.
    fn spare_checkpoint(&self) -> Option<PathBuf> {
        None
    }
}

struct Silent;

impl Caller for Silent {}

/// Processes that can each open a [`Job`](crate::Job).
pub trait Workers: Send + Sync {
    /// How many parts they work on at once.
    fn count(&self) -> usize;

    /// What [`Job::part`](crate::Job::part) gives for each of the parts of this job, in order.
    fn run(&self, job: Vec<u8>, parts: usize) -> Result<Vec<Vec<u8>>, Box<dyn std::error::Error + Send + Sync>>;
}

/// The default has seed 0, writes no report, tells nobody, and works in this process, on the Rayon pool in use.
#[derive(Clone)]
pub struct Session {
    pub shared: SharedOptions,
    pub caller: Arc<dyn Caller>,
    pub workers: Option<Arc<dyn Workers>>,
}

impl Default for Session {
    fn default() -> Self {
        Self { shared: SharedOptions::default(), caller: Arc::new(Silent), workers: None }
    }
}
