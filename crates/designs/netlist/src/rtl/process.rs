//! Runs a program within limits, and never lets it outlive us.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::options::{FrontEnd, Step};
use crate::source::{self, Cause};

/// On a busy machine, processor time passes this much more slowly than the clock's.
const CLOCK_ALLOWANCE: u32 = 10;
const LONGEST_PAUSE: Duration = Duration::from_millis(20);
const LOG_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub processor_time: Duration,
    pub memory_bytes: u64,
}

pub(super) struct Outcome {
    pub ending: Ending,
    /// Its standard error.
    pub log: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Success,
    Failure,
    OutOfTime,
}

/// Ends the child when a job is stopped, or gives it up.
struct Guard(Child);

impl Drop for Guard {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub(super) fn unable(error: io::Error) -> Cause {
    Cause::Invalid(format!("the RTL front end could not be run: {error}"))
}

/// The folders of the runs in progress. They hold copies of the design.
static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn folders() -> MutexGuard<'static, Vec<PathBuf>> {
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a program that is about to end with no unwinding, as on a signal. No folder is made while `leave` runs.
pub fn discard_front_end_folders_and(leave: impl FnOnce()) {
    let folders = folders();
    folders.iter().for_each(|folder| _ = std::fs::remove_dir_all(folder));
    leave();
}

pub(super) struct Folder(TempDir);

impl Folder {
    pub fn new() -> Result<Self, Cause> {
        let mut folders = folders();
        let folder = tempfile::Builder::new().prefix("laocoon-").tempdir().map_err(unable)?;
        folders.push(folder.path().to_owned());
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        folders().retain(|folder| folder != self.path());
    }
}

/// A program's message, which may quote the design, made fit to show.
pub(super) fn shown(message: &str) -> String {
    const LONGEST: usize = 300;
    message.chars().filter(|c| !c.is_control()).take(LONGEST).collect()
}

/// Puts the program under a Landlock ruleset. It does not start if that fails.
#[cfg(target_os = "linux")]
pub(super) fn confine(command: &mut Command, rules: std::os::fd::OwnedFd) {
    use std::os::fd::AsRawFd;
    use std::os::unix::process::CommandExt;

    // SAFETY: between `fork` and `exec` this only makes system calls, on a descriptor that it owns.
    #[allow(unsafe_code)]
    unsafe {
        command.pre_exec(move || {
            let is_confined = libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0
                && libc::syscall(libc::SYS_landlock_restrict_self, rules.as_raw_fd(), 0) == 0;
            if is_confined { Ok(()) } else { Err(io::Error::last_os_error()) }
        });
    }
}

/// Relative folders of the `PATH` are passed over: the working folder may be the delivery.
pub(super) fn on_path(program: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH")?;
    let file = format!("{program}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&folders).map(|folder| folder.join(&file)).find(|path| path.is_absolute() && path.is_file())
}

/// As [`run`], with its progress announced.
pub(super) fn run_in_view(
    command: &mut Command,
    folder: &Path,
    limits: Limits,
    front_end: &FrontEnd,
) -> io::Result<Outcome> {
    let start = Instant::now();
    let mut announce =
        |_: &Path| front_end.announce(Step::Running { elapsed: start.elapsed(), limit: limits.processor_time });
    let outcome = run(command, folder, limits, &mut announce);
    front_end.announce(Step::Finished);
    outcome
}

/// Its output goes to the files `stdout` and `stderr` in `folder`, which is also its working folder. `watch` is
/// shown the latter now and then.
pub(super) fn run(
    command: &mut Command,
    folder: &Path,
    limits: Limits,
    watch: &mut dyn FnMut(&Path),
) -> io::Result<Outcome> {
    let log = folder.join("stderr");
    command.current_dir(folder).env("TMPDIR", folder);
    command.stdin(Stdio::null()).stdout(File::create(folder.join("stdout"))?).stderr(File::create(&log)?);
    #[cfg(unix)]
    unix::restrain(command, limits);
    let mut child = Guard(command.spawn()?);
    let start = Instant::now();
    let ending = loop {
        laocoon_core::stop::check();
        match child.0.try_wait()? {
            Some(status) if status.success() => break Ending::Success,
            #[cfg(unix)]
            Some(status) if unix::ran_out_of_time(status) => break Ending::OutOfTime,
            Some(_) => break Ending::Failure,
            None if start.elapsed() / CLOCK_ALLOWANCE > limits.processor_time => break Ending::OutOfTime,
            None => {
                watch(&log);
                std::thread::sleep((start.elapsed() / 20).clamp(Duration::from_millis(1), LONGEST_PAUSE));
            }
        }
    };
    drop(child);
    Ok(Outcome { ending, log: source::decode(&source::read_start(&log, LOG_BYTES)?) })
}

#[cfg(unix)]
mod unix {
    use std::io;
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::process::{Command, ExitStatus};

    use super::Limits;

    pub fn restrain(command: &mut Command, limits: Limits) {
        let seconds = limits.processor_time.as_secs().clamp(1, u32::MAX.into());
        let wanted = [
            (libc::RLIMIT_CPU, seconds),
            // This counts the memory that can be written, and not the addresses that WebAssembly merely reserves.
            (libc::RLIMIT_DATA, limits.memory_bytes),
            (libc::RLIMIT_FSIZE, crate::limits::FILE_BYTES),
            (libc::RLIMIT_CORE, 0),
        ];
        #[cfg(target_os = "linux")]
        let parent = std::process::id();
        // SAFETY: between `fork` and `exec` this only makes system calls, on values of its own.
        #[allow(unsafe_code)]
        unsafe {
            command.pre_exec(move || {
                for (resource, most) in wanted {
                    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
                    if libc::getrlimit(resource, &mut limit) != 0 {
                        return Err(io::Error::last_os_error());
                    }
                    limit.rlim_cur = limit.rlim_max.min(most as libc::rlim_t);
                    if libc::setrlimit(resource, &limit) != 0 {
                        return Err(io::Error::last_os_error());
                    }
                }
                #[cfg(target_os = "linux")]
                if libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) != 0 || libc::getppid() as u32 != parent {
                    return Err(io::Error::last_os_error());
                }
                Ok(())
            });
        }
    }

    pub fn ran_out_of_time(status: ExitStatus) -> bool {
        status.signal() == Some(libc::SIGXCPU)
    }
}
