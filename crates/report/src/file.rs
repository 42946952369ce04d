use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The files that are being written. Some may be gone already.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every unfinished file, and lets no other be begun or finished while `leave` ends the program.
pub fn discard_drafts_and(leave: impl FnOnce()) {
    let drafts = drafts();
    drafts.iter().for_each(|draft| _ = std::fs::remove_file(draft));
    leave();
}

/// Writes a file whole or not at all: a failure or an interrupt leaves any earlier file as it was.
pub fn write_atomically(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    replace(path, fill)
        .map_err(|error| io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display())))
}

fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let existing = std::fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        // A pipe or a device must be written to, not replaced.
        let mut output = BufWriter::new(std::fs::File::create(path)?);
        return fill(&mut output).and_then(|()| output.flush());
    }
    let path = if existing.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
    let folder = path.parent().ok_or(io::ErrorKind::InvalidFilename)?;
    let create = |draft: &Path| {
        let mut drafts = drafts();
        std::fs::File::create_new(draft).inspect(|_| drafts.push(draft.to_owned()))
    };
    let mut draft = tempfile::Builder::new().prefix(".laocoon").make_in(folder, create)?;
    if let Some(metadata) = existing {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    let mut output = BufWriter::with_capacity(1 << 16, draft.as_file_mut());
    fill(&mut output)?;
    output.into_inner()?.sync_all()?;
    let mut drafts = drafts();
    drafts.retain(|listed| listed != draft.path());
    draft.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_keeps_the_earlier_file_and_leaves_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.txt");
        write_atomically(&path, |output| output.write_all(b"first")).unwrap();
        let failure =
            write_atomically(&path, |output| output.write_all(b"half").and(Err(io::ErrorKind::StorageFull.into())));
        assert!(failure.unwrap_err().to_string().contains("out.txt"));
        assert_eq!(std::fs::read(&path).unwrap(), b"first");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
