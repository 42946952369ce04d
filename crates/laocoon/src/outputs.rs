//! The files of one command. They land together or not at all, never replace an input, and never share a name.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use laocoon_core::Coded;
use laocoon_core::inputs::Ledger;
use laocoon_report::{Draft, NewFolders, land};

/// Why a command's files could not be written.
#[derive(Debug, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum OutputError {
    #[error("{} is an input; name another output", .0.display())]
    OutputIsInput(PathBuf),
    #[error("{} is named for two outputs, which must be different files", .0.display())]
    OutputNamedTwice(PathBuf),
    #[error("cannot make the folder {}: a file has that name", .0.display())]
    FolderIsFile(PathBuf),
    #[error(transparent)]
    CannotWrite(#[from] io::Error),
}

impl Coded for OutputError {
    fn code(&self) -> &'static str {
        self.into()
    }
}

type Result<T> = std::result::Result<T, OutputError>;

/// What is the same for every name of a file, links included.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    #[cfg(unix)]
    Inode(u64, u64),
    Place(PathBuf),
}

impl Identity {
    /// `None` for a pipe or a device, which writing does not replace.
    fn of(path: &Path) -> Option<Self> {
        let place = place_of(path);
        match path.metadata().or_else(|_| place.metadata()) {
            Ok(metadata) if !metadata.is_file() && !metadata.is_dir() => None,
            #[cfg(unix)]
            Ok(metadata) => {
                use std::os::unix::fs::MetadataExt;
                Some(Self::Inode(metadata.dev(), metadata.ino()))
            }
            _ => Some(Self::Place(place)),
        }
    }
}

/// Where a path leads, or will lead once its folders are made.
fn place_of(path: &Path) -> PathBuf {
    if let Ok(place) = path.canonicalize() {
        return place;
    }
    let mut place = PathBuf::new();
    for step in std::path::absolute(path).unwrap_or_default().components() {
        match step {
            Component::ParentDir => _ = place.pop(),
            step => place.push(step),
        }
        place = place.canonicalize().unwrap_or(place);
    }
    place
}

/// A name that [`Outputs`] has set aside for one file.
pub(crate) struct Claim(PathBuf);

impl Claim {
    pub fn path(&self) -> &Path {
        &self.0
    }
}

/// Claim each file as soon as its name is known, and [check](Self::check) once the inputs are read: a bad name is then
/// refused before the work. Dropping this leaves every file as it was.
pub(crate) struct Outputs {
    ledger: Ledger,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    claimed: HashMap<Identity, PathBuf>,
    /// Claims of which it is not yet known that they can be written.
    unprobed: Vec<PathBuf>,
    /// The places of the folders that may be made.
    folders: Vec<PathBuf>,
    drafts: Vec<Draft>,
    /// After the drafts, so that they are empty when they are dropped.
    new_folders: Vec<NewFolders>,
}

impl State {
    /// Whether this file's folder is missing, and may be made.
    fn needs_folder(&self, file: &Path) -> bool {
        let Some(folder) = file.parent() else { return false };
        let folder = Path::new(".").join(folder);
        !folder.is_dir() && self.folders.iter().any(|allowed| allowed.starts_with(place_of(&folder)))
    }
}

impl Outputs {
    /// Everything that is read from now on is an input.
    pub fn open() -> Self {
        Self { ledger: Ledger::open(), state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn claim(&self, path: &Path) -> Result<Claim> {
        self.reserve(path)?;
        self.state().unprobed.push(path.to_owned());
        Ok(Claim(path.to_owned()))
    }

    /// Sets aside the name of a file that is written while the work goes on, as a checkpoint is.
    pub fn reserve(&self, path: &Path) -> Result<()> {
        let Some(identity) = Identity::of(path) else { return Ok(()) };
        match self.state().claimed.insert(identity, path.to_owned()) {
            Some(_) => Err(OutputError::OutputNamedTwice(path.to_owned())),
            None => Ok(()),
        }
    }

    /// Lets this folder be made, if a file is written into it.
    pub fn allow_folder(&self, folder: &Path) -> Result<()> {
        let place = place_of(&Path::new(".").join(folder));
        if place.ancestors().any(|step| step.exists() && !step.is_dir()) {
            return Err(OutputError::FolderIsFile(folder.to_owned()));
        }
        self.state().folders.push(place);
        Ok(())
    }

    /// Refuses any claim on a file that has been read, or that cannot be written.
    pub fn check(&self) -> Result<()> {
        let mut state = self.state();
        // Only a file that is there can have been read.
        if state.claimed.values().any(|path| place_of(path).exists()) {
            let inputs = self.ledger.files().into_iter().filter(|input| input.exists());
            if let Some(output) = inputs.filter_map(|input| Identity::of(&input)).find_map(|it| state.claimed.get(&it))
            {
                return Err(OutputError::OutputIsInput(output.clone()));
            }
        }
        for path in std::mem::take(&mut state.unprobed) {
            let place = place_of(&path);
            if state.folders.iter().any(|folder| folder.starts_with(&place)) && !place.exists() {
                return Err(OutputError::OutputNamedTwice(path));
            }
            if !state.needs_folder(&path) {
                Draft::probe(&path)?;
            }
        }
        Ok(())
    }

    pub fn write(&self, claim: &Claim, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let mut state = self.state();
        if let Some(folder) = claim.0.parent()
            && state.needs_folder(&claim.0)
        {
            state.new_folders.push(NewFolders::make(folder)?);
        }
        drop(state);
        let draft = Draft::write(&claim.0, fill)?;
        let mut state = self.state();
        state.unprobed.retain(|path| *path != claim.0);
        state.drafts.push(draft);
        Ok(())
    }

    /// Removes the file when the others land.
    pub fn remove(&self, path: &Path) {
        self.state().drafts.push(Draft::removal(path));
    }

    pub fn is_input(&self, path: &Path) -> bool {
        let Some(identity) = Identity::of(path) else { return false };
        self.ledger.files().iter().any(|input| Identity::of(input).as_ref() == Some(&identity))
    }

    /// Whether a file is neither an input nor an output of this command.
    pub fn is_bystander(&self, path: &Path) -> bool {
        let is_output = Identity::of(path).is_none_or(|identity| self.state().claimed.contains_key(&identity));
        !is_output && !self.is_input(path)
    }

    pub fn land(&self) -> Result<()> {
        self.check()?;
        let mut state = std::mem::take(&mut *self.state());
        Ok(land(std::mem::take(&mut state.drafts))?)
    }
}
