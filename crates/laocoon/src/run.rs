//! One run of a command, from its first claim on a file to the landing of them all.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use laocoon_core::stop;
use laocoon_report::{Document, Report};

use crate::error::{Refusal, Result, require};
use crate::outputs::{Claim, Outputs};
use crate::session::{Progress, Session};

pub(crate) struct Run<'a> {
    pub session: &'a Session,
    pub seed: u64,
    pub outputs: Outputs,
    page: Option<Claim>,
    /// Notes that are true only once the outputs have landed.
    announcements: Mutex<Vec<String>>,
}

impl<'a> Run<'a> {
    pub fn begin(session: &'a Session) -> Result<Self> {
        let outputs = Outputs::open();
        let page = session.shared.report.as_deref().map(|path| claim_page(&outputs, path)).transpose()?;
        Ok(Self { session, seed: session.shared.seed, outputs, page, announcements: Mutex::default() })
    }

    /// For a command that cannot do without inputs.
    pub fn begin_on<T>(inputs: &[T], session: &'a Session) -> Result<Self> {
        require(!inputs.is_empty(), Refusal::NoInput)?;
        Self::begin(session)
    }

    /// Writes the report, if one is wanted, and lands every file.
    pub fn finish<R: Report>(self, result: R) -> Result<R> {
        if let Some(page) = &self.page {
            self.write_page(page, &result.document())?;
        }
        self.outputs.land()?;
        for text in self.announcements.into_inner().unwrap_or_else(PoisonError::into_inner) {
            self.session.caller.note(&text);
        }
        Ok(result)
    }

    pub fn claim(&self, path: &Option<PathBuf>) -> Result<Option<Claim>> {
        Ok(path.as_deref().map(|path| self.outputs.claim(path)).transpose()?)
    }

    /// Passes on what has just been read, unless an output would replace it. Every read goes through here, so that
    /// such an output is refused before the work.
    pub fn read<T, E: Into<crate::error::Error>>(&self, read: Result<T, E>) -> Result<T> {
        let input = read.map_err(Into::into)?;
        self.outputs.check()?;
        Ok(input)
    }

    /// Says that these files will be read, for work that reads as it goes.
    pub fn will_read(&self, files: &[PathBuf]) -> Result<()> {
        files.iter().for_each(|file| laocoon_core::inputs::note(file));
        Ok(self.outputs.check()?)
    }

    /// Writes a file, and notes so once it has landed.
    pub fn write_and_say(&self, claim: &Claim, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        self.outputs.write(claim, fill)?;
        self.announce(format!("Wrote {}", claim.path().display()));
        Ok(())
    }

    pub fn write_page(&self, page: &Claim, document: &Document) -> Result<()> {
        self.write_and_say(page, |file| file.write_all(document.to_html().as_bytes()))
    }

    pub fn announce(&self, text: String) {
        self.announcements.lock().unwrap_or_else(PoisonError::into_inner).push(text);
    }

    pub fn pass_on(&self, notes: &[impl Display]) {
        notes.iter().for_each(|note| self.session.caller.note(note));
    }

    /// A callback for steps done and steps in all, at which the job can also be stopped.
    pub fn progress(&self, stage: &str) -> impl Fn(usize, usize) + Sync + use<> {
        let meter = self.session.caller.meter(stage);
        move |done, total| {
            stop::check();
            if let Some(meter) = &meter {
                meter(Progress { done, total, loss: None });
            }
        }
    }
}

/// A slip such as a report named `*.csv` must not cost anyone their data.
fn claim_page(outputs: &Outputs, path: &Path) -> Result<Claim> {
    let is_page = path.extension().is_none_or(|ending| ending.to_string_lossy().to_lowercase().starts_with("htm"));
    require(is_page || !path.is_file(), Refusal::ReportIsNotHtml(path.to_owned()))?;
    Ok(outputs.claim(path)?)
}

/// Writes the session's report, if it names one, of a result that no command here made.
pub fn publish<R: Report>(result: R, session: &Session) -> Result<R> {
    Run::begin(session)?.finish(result)
}
