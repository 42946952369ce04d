//! A progress bar, checkpoints and Ctrl-C for a network in training.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::Context;
use laocoon_learn::neural::{Monitor, Progress, Unwatched};
use laocoon_report::write_atomically;

use crate::shared::Shared;
use crate::terminal::interrupt;

/// The most work that a crash or a power cut can lose, beyond the round in hand.
const SAVE_EVERY: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
#[command(next_help_heading = "Training a network")]
pub struct WatchFlags {
    /// Where to keep the state of unfinished training [default: the output, with `.checkpoint` added]
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Go on from the checkpoint
    #[arg(long)]
    resume: bool,
}

impl WatchFlags {
    /// Runs `job` with a monitor. Its checkpoint is named if the job fails, and removed if it succeeds.
    pub fn watch<T>(
        &self,
        output: Option<&Path>,
        shared: &Shared,
        job: impl FnOnce(Arc<dyn Monitor>) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let Some(file) = self.checkpoint.clone().or(output.map(|path| path.with_added_extension("checkpoint"))) else {
            anyhow::ensure!(!self.resume, "--resume needs --checkpoint or --output");
            return job(Arc::new(Unwatched));
        };
        shared.outputs.reserve(&file)?;
        shared.outputs.check()?;
        // Not noted as an input: this is the one file that is read and then replaced.
        let resume = self.resume.then(|| std::fs::read(&file)).transpose();
        let resume = resume.with_context(|| format!("cannot resume from {}", file.display()))?;
        anyhow::ensure!(
            self.resume || self.checkpoint.is_none() || !file.exists(),
            "{} exists; add --resume, or remove it",
            file.display()
        );
        let watcher = Arc::new(Watcher { file, resume, shared: shared.clone(), state: Mutex::default() });
        let outcome = job(watcher.clone());
        let state = std::mem::take(&mut *watcher.state());
        let file = watcher.file.display();
        match outcome {
            Err(error) if state.saved => {
                Err(anyhow::anyhow!("{error:#}\nThe last good checkpoint is {file}; add --resume to go on from it."))
            }
            Err(error) if self.resume => Err(error.context(format!("resuming from {file}"))),
            Ok(_) if state.saved => {
                shared.outputs.remove(&watcher.file);
                outcome
            }
            outcome => outcome,
        }
    }
}

type Bar = Box<dyn Fn(usize, usize, String) + Send + Sync>;

#[derive(Default)]
struct State {
    bar: Option<Bar>,
    /// When training began, or the last checkpoint was written.
    since: Option<Instant>,
    saved: bool,
}

struct Watcher {
    file: PathBuf,
    resume: Option<Vec<u8>>,
    shared: Shared,
    state: Mutex<State>,
}

impl Watcher {
    fn state(&self) -> std::sync::MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics while it holds the state")
    }
}

impl Monitor for Watcher {
    fn progress(&self, Progress { done, total, loss }: Progress) {
        interrupt::set_unsaved(true);
        let mut state = self.state();
        state.since.get_or_insert_with(Instant::now);
        if self.shared.is_terminal() {
            let bar = state.bar.get_or_insert_with(|| Box::new(self.shared.progress_with_note("Minibatches")));
            bar(done, total, format!(", loss {loss:.4}"));
        }
    }

    fn interrupted(&self) -> bool {
        interrupt::requested()
    }

    fn resume_from(&self) -> Option<&[u8]> {
        self.resume.as_deref()
    }

    fn wants_checkpoint(&self, stopping: bool) -> bool {
        let mut state = self.state();
        state.bar.take_if(|_| stopping);
        stopping || state.since.is_some_and(|since| since.elapsed() >= SAVE_EVERY)
    }

    /// A checkpoint that cannot be written is no reason to give up training.
    fn save(&self, checkpoint: &[u8]) {
        let written = write_atomically(&self.file, |file| file.write_all(checkpoint))
            .map_err(|error| self.shared.warn(&error.to_string()));
        let mut state = self.state();
        (state.saved, state.since) = (state.saved || written.is_ok(), Some(Instant::now()));
        interrupt::set_unsaved(false);
    }
}
