//! Ctrl-C and `kill`: unfinished files are removed, and a network in training first stores its checkpoint.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use laocoon::discard_front_end_folders_and;
use laocoon_report::discard_drafts_and;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

use super::streams::{COULD_NOT_RUN, tell};

/// A handler may only set a flag, and Windows has no way to wait for one.
const POLL: Duration = Duration::from_millis(20);

static TRAINS: AtomicBool = AtomicBool::new(false);
static UNSAVED: AtomicBool = AtomicBool::new(false);
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Where no handler can be set, a signal ends the program as it would any other.
pub fn watch() {
    let caught = Arc::new(AtomicUsize::new(0));
    let seen = caught.clone();
    let watcher = std::thread::Builder::new().name("signals".into()).spawn(move || {
        loop {
            std::thread::sleep(POLL);
            match seen.swap(0, SeqCst) {
                0 => {}
                signal => answer(signal as c_int),
            }
        }
    });
    if watcher.is_ok() {
        for signal in [SIGINT, SIGTERM] {
            let _ = flag::register_usize(signal, caught.clone(), signal as usize);
        }
    }
    // A write past a limit on file size then fails as one to a full disk does.
    #[cfg(unix)]
    let _ = flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}

/// The first signal lets training store its checkpoint; with nothing to store, or at the second, we leave at once.
fn answer(signal: c_int) {
    if !INTERRUPTED.swap(true, SeqCst) && UNSAVED.load(SeqCst) {
        return;
    }
    let leave = || {
        if TRAINS.load(SeqCst) {
            tell("error: interrupted; --resume goes on from the last checkpoint");
        } else {
            // Ending by the signal tells a shell to stop its loop too.
            let _ = low_level::emulate_default_handler(signal);
        }
        std::process::exit(COULD_NOT_RUN.into())
    };
    discard_front_end_folders_and(|| discard_drafts_and(leave));
}

/// Says whether training has made progress that no checkpoint holds.
pub fn set_unsaved(unsaved: bool) {
    TRAINS.store(true, SeqCst);
    UNSAVED.store(unsaved, SeqCst);
}

pub fn requested() -> bool {
    INTERRUPTED.load(SeqCst)
}
