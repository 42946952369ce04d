//! Progress and checkpoints of a network in training.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use laocoon_learn::neural::{self, Monitor, Unwatched};
use laocoon_report::write_atomically;

use crate::error::{About, Refusal, Result, require};
use crate::options::options;
use crate::run::Run;
use crate::session::{Caller, Meter, Progress};

/// The most work that a crash or a power cut can lose, beyond the round in hand.
const SAVE_EVERY: Duration = Duration::from_secs(30);

options! {
    /// How unfinished training is kept.
    pub struct CheckpointOptions {
        /// Where to keep the state of unfinished training [default: the output, with `.checkpoint` added].
        checkpoint: Option<PathBuf> = None,
        /// Go on from the checkpoint.
        resume: bool = false,
    }
}

impl CheckpointOptions {
    /// Runs `job` with a monitor. Its checkpoint is named if the job fails, and goes when the outputs land.
    pub(crate) fn watch<T>(
        &self,
        output: Option<&Path>,
        run: &Run,
        job: impl FnOnce(Arc<dyn Monitor>) -> Result<T>,
    ) -> Result<T> {
        let caller = run.session.caller.clone();
        let beside_output = output.map(|path| path.with_added_extension("checkpoint"));
        let Some(file) = self.checkpoint.clone().or(beside_output).or(caller.spare_checkpoint()) else {
            require(!self.resume, Refusal::NothingToResume)?;
            return job(Arc::new(Unwatched));
        };
        run.outputs.reserve(&file)?;
        run.outputs.check()?;
        let mut resume = None;
        if self.resume {
            // Not noted as an input: this is the one file that is read and then replaced.
            resume = Some(std::fs::read(&file).about(format!("cannot resume from {}", file.display()))?);
        } else if self.checkpoint.is_some() {
            require(!file.exists(), Refusal::CheckpointExists(file.clone()))?;
        }
        let watcher = Arc::new(Watcher { file: file.clone(), resume, caller, state: Mutex::default() });
        let outcome = job(watcher.clone());
        let is_saved = std::mem::take(&mut *watcher.state()).is_saved;
        match outcome {
            Err(error) if is_saved => Err(error.with_checkpoint(file)),
            Err(error) if self.resume => Err(error.about(format!("resuming from {}", file.display()))),
            Ok(made) if is_saved => {
                run.outputs.remove(&file);
                Ok(made)
            }
            outcome => outcome,
        }
    }
}

#[derive(Default)]
struct State {
    meter: Option<Meter>,
    /// When training began, or the last checkpoint was written.
    since: Option<Instant>,
    is_saved: bool,
}

struct Watcher {
    file: PathBuf,
    resume: Option<Vec<u8>>,
    caller: Arc<dyn Caller>,
    state: Mutex<State>,
}

impl Watcher {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Monitor for Watcher {
    fn progress(&self, neural::Progress { done, total, loss }: neural::Progress) {
        self.caller.set_unsaved(true);
        let mut state = self.state();
        state.since.get_or_insert_with(Instant::now);
        if state.meter.is_none() {
            state.meter = self.caller.meter("Minibatches");
        }
        if let Some(meter) = &state.meter {
            meter(Progress { done, total, loss: Some(loss) });
        }
    }

    fn interrupted(&self) -> bool {
        self.caller.is_interrupted()
    }

    fn resume_from(&self) -> Option<&[u8]> {
        self.resume.as_deref()
    }

    fn wants_checkpoint(&self, stopping: bool) -> bool {
        let mut state = self.state();
        if stopping {
            state.meter = None;
        }
        stopping || state.since.is_some_and(|since| since.elapsed() >= SAVE_EVERY)
    }

    /// A checkpoint that cannot be written is no reason to give up training.
    fn save(&self, checkpoint: &[u8]) {
        let written = write_atomically(&self.file, |file| file.write_all(checkpoint));
        if let Err(error) = &written {
            self.caller.warn(error);
        }
        let mut state = self.state();
        state.is_saved |= written.is_ok();
        state.since = Some(Instant::now());
        self.caller.set_unsaved(false);
    }
}
