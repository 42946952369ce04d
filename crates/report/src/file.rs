//! Files that are written beside their place, and take it only when they are whole.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

const PREFIX: &str = ".laocoon";

/// The drafts on disk, and the folders that were made for them.
static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn discard(path: &Path) {
    // A folder that holds anything else stays.
    let _ = if path.is_dir() { fs::remove_dir(path) } else { fs::remove_file(path) };
}

/// Removes every unfinished file, and lets no other be begun or finished while `leave` ends the program.
pub fn discard_drafts_and(leave: impl FnOnce()) {
    let unfinished = unfinished();
    // Backwards, a folder comes after what it holds.
    unfinished.iter().rev().for_each(|path| discard(path));
    leave();
}

fn cannot_write(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
}

/// A draft, or a folder made for drafts. Dropping it removes it, unless it has landed.
struct Unfinished(PathBuf);

impl Unfinished {
    fn make<T>(path: &Path, make: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<(Self, T)> {
        let mut unfinished = unfinished();
        let made = make(path)?;
        unfinished.insert(path.to_owned());
        Ok((Self(path.to_owned()), made))
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        let mut unfinished = unfinished();
        if unfinished.remove(&self.0) {
            discard(&self.0);
        }
    }
}

/// The folders that had to be made for a path to exist. Dropping it removes those that are still empty.
pub struct NewFolders(Vec<Unfinished>);

impl NewFolders {
    pub fn make(folder: &Path) -> io::Result<Self> {
        let mut made = Self(Vec::new());
        let whole = std::path::absolute(folder)?;
        let missing: Vec<_> = whole.ancestors().take_while(|folder| !folder.is_dir()).collect();
        for step in missing.into_iter().rev() {
            // `new/..` is there once `new` is.
            if !step.is_dir() {
                let (step, ()) = Unfinished::make(step, |step| fs::create_dir(step)).map_err(|error| {
                    io::Error::new(error.kind(), format!("cannot make the folder {}: {error}", folder.display()))
                })?;
                // The innermost is dropped first.
                made.0.insert(0, step);
            }
        }
        Ok(made)
    }
}

/// A change to a file, which has no effect until it [lands](land).
pub struct Draft {
    /// As the user spelled it.
    name: PathBuf,
    change: Change,
}

enum Change {
    Replace {
        target: PathBuf,
        draft: Unfinished,
    },
    /// A pipe or a device must be written to, not replaced.
    Stream(File),
    Remove,
}

impl Draft {
    pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<Self> {
        let write = || {
            let (change, file) = begin(path)?;
            let mut output = BufWriter::with_capacity(1 << 16, file);
            fill(&mut output)?;
            output.into_inner()?.sync_all()?;
            Ok(Self { name: path.to_owned(), change })
        };
        write().map_err(|error| cannot_write(path, error))
    }

    pub fn removal(path: &Path) -> Self {
        Self { name: path.to_owned(), change: Change::Remove }
    }

    /// Fails as beginning to write this file would, and leaves nothing behind.
    pub fn probe(path: &Path) -> io::Result<()> {
        begin(path).map(drop).map_err(|error| cannot_write(path, error))
    }
}

fn begin(path: &Path) -> io::Result<(Change, File)> {
    let existing = fs::metadata(path).ok();
    let target = match &existing {
        Some(metadata) if metadata.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Some(metadata) if metadata.is_file() => path.canonicalize()?,
        Some(_) => {
            let spool = tempfile::tempfile()?;
            return Ok((Change::Stream(spool.try_clone()?), spool));
        }
        None => std::path::absolute(path)?,
    };
    let create = |draft: &Path| Unfinished::make(draft, |draft| File::create_new(draft));
    let mut builder = tempfile::Builder::new();
    let (draft, file) = builder.prefix(PREFIX).disable_cleanup(true).make_in(folder_of(&target)?, create)?.into_file();
    if let Some(metadata) = existing {
        file.set_permissions(metadata.permissions())?;
    }
    Ok((Change::Replace { target, draft }, file))
}

fn folder_of(file: &Path) -> io::Result<&Path> {
    Ok(file.parent().ok_or(io::ErrorKind::InvalidFilename)?)
}

/// Makes all of these changes or, after a failure, leaves every file as it was.
///
/// Pipes and devices come first, as what they were sent cannot be taken back.
pub fn land(mut drafts: Vec<Draft>) -> io::Result<()> {
    for Draft { name, change } in &mut drafts {
        if let Change::Stream(spool) = change {
            let sent = spool.rewind().and_then(|()| io::copy(spool, &mut File::create(&name)?));
            sent.map_err(|error| cannot_write(name, error))?;
        }
    }
    // While this is held, an interrupt waits.
    let mut unfinished = unfinished();
    let mut changed = Vec::new();
    for (place, draft) in drafts.iter().enumerate() {
        let is_last = place + 1 == drafts.len();
        if let Err(error) = apply(draft, is_last, &mut changed) {
            changed.into_iter().rev().for_each(Changed::undo);
            return Err(cannot_write(&draft.name, error));
        }
    }
    for Draft { change, .. } in &drafts {
        if let Change::Replace { draft, .. } = change {
            unfinished.remove(&draft.0);
        }
    }
    Ok(())
}

/// A file that has been changed, and what it was before. Dropping it makes the change final.
struct Changed {
    target: PathBuf,
    earlier: Option<TempPath>,
}

impl Changed {
    fn set_aside(target: &Path) -> io::Result<Self> {
        let target = std::path::absolute(target)?;
        if target.symlink_metadata().is_err() {
            return Ok(Self { target, earlier: None });
        }
        let earlier = tempfile::Builder::new().prefix(PREFIX).tempfile_in(folder_of(&target)?)?.into_temp_path();
        fs::rename(&target, &earlier)?;
        Ok(Self { target, earlier: Some(earlier) })
    }

    fn undo(self) {
        match self.earlier {
            Some(mut earlier) => {
                // If it cannot go back, it is at least not lost.
                earlier.disable_cleanup(true);
                let _ = fs::rename(&earlier, &self.target);
            }
            None => _ = fs::remove_file(&self.target),
        }
    }
}

fn apply(draft: &Draft, is_last: bool, changed: &mut Vec<Changed>) -> io::Result<()> {
    match &draft.change {
        Change::Replace { target, draft } => {
            // Nothing can fail after the last, so one rename replaces it.
            if !is_last {
                changed.push(Changed::set_aside(target)?);
            }
            fs::rename(&draft.0, target)?;
        }
        Change::Remove => changed.push(Changed::set_aside(&draft.name)?),
        Change::Stream(_) => {}
    }
    Ok(())
}

/// Writes a file whole or not at all: a failure or an interrupt leaves any earlier file as it was.
pub fn write_atomically(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    land(vec![Draft::write(path, fill)?])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names_in(folder: &Path) -> BTreeSet<String> {
        folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }

    #[test]
    fn a_failed_write_keeps_the_earlier_file_and_leaves_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.txt");
        write_atomically(&path, |output| output.write_all(b"first")).unwrap();
        let failure =
            write_atomically(&path, |output| output.write_all(b"half").and(Err(io::ErrorKind::StorageFull.into())));
        assert!(failure.unwrap_err().to_string().contains("out.txt"));
        assert_eq!(fs::read(&path).unwrap(), b"first");
        assert_eq!(names_in(folder.path()).len(), 1);
    }

    #[test]
    fn a_failure_while_landing_takes_back_every_change() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        let draft = |name: &str| Draft::write(&path(name), |output| output.write_all(b"new")).unwrap();
        fs::write(path("replaced"), "old").unwrap();
        fs::write(path("removed"), "old").unwrap();
        let drafts = vec![draft("replaced"), draft("added"), Draft::removal(&path("removed")), draft("blocked")];
        fs::create_dir(path("blocked")).unwrap();
        assert!(land(drafts).unwrap_err().to_string().contains("blocked"));
        assert_eq!(names_in(folder.path()), ["blocked", "removed", "replaced"].map(String::from).into());
        assert_eq!(fs::read(path("replaced")).unwrap(), b"old");
    }
}
