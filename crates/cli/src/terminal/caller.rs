use std::fmt::Display;
use std::path::PathBuf;

use laocoon::{Caller, Meter, Progress};

use super::bar::Bar;
use super::interrupt;
use super::streams::tell;

/// Shows on stderr how a command is going.
pub struct Terminal {
    /// Silences all but warnings.
    pub is_quiet: bool,
}

impl Caller for Terminal {
    fn note(&self, note: &dyn Display) {
        if !self.is_quiet {
            tell(&note.to_string());
        }
    }

    fn warn(&self, warning: &dyn Display) {
        tell(&format!("warning: {warning}"));
    }

    fn meter(&self, stage: &str) -> Option<Meter> {
        if self.is_quiet {
            return None;
        }
        let bar = Bar::new(stage);
        Some(Box::new(move |Progress { done, total, loss }| {
            bar.advance(done, total, loss.map(|loss| format!(", loss {loss:.4}")).unwrap_or_default());
        }))
    }

    fn is_interrupted(&self) -> bool {
        interrupt::requested()
    }

    fn set_unsaved(&self, unsaved: bool) {
        interrupt::set_unsaved(unsaved);
    }

    /// Only `augment` can train with no output, as it can print its rows.
    fn spare_checkpoint(&self) -> Option<PathBuf> {
        Some("augment.checkpoint".into())
    }
}
