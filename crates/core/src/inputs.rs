//! Which files have been read, so that no output replaces one.
//!
//! Readers [`note`] each file that they open, on whichever thread. A [`Ledger`] holds all that was noted while it was
//! open. Jobs that run side by side in one process see each other's files, which errs on the safe side.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

type Files = Mutex<HashSet<PathBuf>>;

static OPEN_LEDGERS: Mutex<Vec<Weak<Files>>> = Mutex::new(Vec::new());

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Records that a file is an input.
pub fn note(path: &Path) {
    for files in locked(&OPEN_LEDGERS).iter().filter_map(Weak::upgrade) {
        locked(&files).insert(path.to_owned());
    }
}

/// The files that were read since it was opened.
#[derive(Clone, Debug)]
pub struct Ledger(Arc<Files>);

impl Ledger {
    pub fn open() -> Self {
        let files = Arc::default();
        let mut ledgers = locked(&OPEN_LEDGERS);
        ledgers.retain(|ledger| ledger.strong_count() > 0);
        ledgers.push(Arc::downgrade(&files));
        Self(files)
    }

    /// As the readers spelled them, in order of name.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut files: Vec<_> = locked(&self.0).iter().cloned().collect();
        files.sort();
        files
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ledger_holds_what_any_thread_read_after_it_was_opened() {
        note(Path::new("before.csv"));
        let ledger = Ledger::open();
        std::thread::spawn(|| note(Path::new("after.csv"))).join().unwrap();
        assert_eq!(ledger.files(), [Path::new("after.csv")]);
    }
}
