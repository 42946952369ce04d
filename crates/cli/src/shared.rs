//! The flags that every command takes, and what commands ask of whoever runs them.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use clap::ValueEnum;
use laocoon_core::stop;
use laocoon_report::Document;
use laocoon_train::Detector;

use crate::cluster::Cluster;
use crate::outputs::{Claim, Outputs};
use crate::request::Caller;
use crate::terminal::{Bar, tell};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Csv,
    /// For `scan`: the ICCAD 2025 contest's list of gates
    Iccad,
    /// For `scan`: SARIF 2.1.0
    Sarif,
}

pub const ONLY_FOR_SCAN: &str = "the formats iccad and sarif are for `scan` only";

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Shared options")]
pub struct Shared {
    /// What to print
    #[arg(long, global = true, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// Also write an HTML report
    #[arg(long, global = true, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
    /// Seed for anything random
    #[arg(long, global = true, default_value_t = 0, value_name = "N")]
    pub seed: u64,
    /// Threads to use [default: every core]
    #[arg(long, global = true, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// No progress bars or notes
    #[arg(long, short, global = true)]
    pub quiet: bool,
    /// The program that runs the command, if that is not a terminal.
    #[arg(skip)]
    pub caller: Option<Arc<Caller>>,
    #[arg(skip = Arc::new(Outputs::open()))]
    pub outputs: Arc<Outputs>,
    /// Notes that are true only once the outputs have landed.
    #[arg(skip)]
    announcements: Arc<Mutex<Vec<String>>>,
}

impl Shared {
    /// With no flag given.
    pub fn of(caller: Caller) -> Self {
        Self {
            format: Format::Text,
            report: None,
            seed: 0,
            threads: None,
            quiet: false,
            caller: Some(caller.into()),
            outputs: Outputs::open().into(),
            announcements: Arc::default(),
        }
    }

    pub fn cluster(&self) -> Option<Cluster> {
        self.caller.as_ref()?.workers.clone().map(Cluster)
    }

    pub fn is_terminal(&self) -> bool {
        self.caller.is_none()
    }

    /// `--report *.csv` and the like must not cost anyone their data.
    pub fn check_report(&self) -> anyhow::Result<()> {
        let Some(path) = &self.report else { return Ok(()) };
        let is_page =
            path.extension().is_none_or(|extension| extension.to_string_lossy().to_lowercase().starts_with("htm"));
        anyhow::ensure!(
            is_page || !path.is_file(),
            "{} exists and is not an HTML file; name another --report",
            path.display()
        );
        Ok(())
    }

    pub fn write_page(&self, page: &Claim, document: &Document) -> anyhow::Result<()> {
        self.outputs.write(page, |file| file.write_all(document.to_html().as_bytes()))?;
        self.announce(format!("Wrote {}", page.path().display()));
        Ok(())
    }

    pub fn announce(&self, text: String) {
        self.announcements.lock().expect("nothing panics with it").push(text);
    }

    pub fn land(&self) -> anyhow::Result<()> {
        self.outputs.land()?;
        self.announcements.lock().expect("nothing panics with it").drain(..).for_each(|text| self.note(text));
        Ok(())
    }

    /// A model file, or the caller's model of that name.
    pub fn model(&self, path: &Path) -> anyhow::Result<Arc<Detector>> {
        match self.caller.as_ref().and_then(|caller| caller.models.get(path)) {
            Some(model) => Ok(model.clone()),
            None => Ok(Detector::load(path)?.into()),
        }
    }

    /// A line beside the result: on stderr, unless `--quiet`.
    pub fn note(&self, text: impl AsRef<str>) {
        match &self.caller {
            Some(caller) => caller.notes.lock().expect("nothing panics with it").push(text.as_ref().to_owned()),
            None if self.quiet => {}
            None => tell(text.as_ref()),
        }
    }

    /// A note that `--quiet` does not silence.
    pub fn warn(&self, text: &str) {
        Self { quiet: false, ..self.clone() }.note(format!("warning: {text}"));
    }

    /// A callback for steps done and steps in all. It draws a bar on a terminal, until it is dropped.
    pub fn progress(&self, job: &str) -> impl Fn(usize, usize) + Sync + use<> {
        let bar = self.progress_with_note(job);
        move |done, total| bar(done, total, String::new())
    }

    /// [`Self::progress`] with a note after the time left.
    pub fn progress_with_note(&self, job: &str) -> impl Fn(usize, usize, String) + Send + Sync + use<> {
        let bar = (self.is_terminal() && !self.quiet).then(|| Bar::new(job));
        move |done, total, note| match &bar {
            Some(bar) => bar.advance(done, total, note),
            None => stop::check(),
        }
    }
}
