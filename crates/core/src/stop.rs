//! Stopping a job from outside, as Ctrl-C must where the program lives on afterwards.
//!
//! The job's threads [obey](Switch::obey) a switch. Once it is pressed, their next [`check`] unwinds with
//! [`Stopped`], which frees the job's memory and removes its unfinished files on the way. Long loops therefore need
//! no error path of their own. Do not check while a global is being initialised or a lock is held.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

/// How many switches are pressed. While none is, a check needs no thread-local lookup.
static PRESSED: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static OBEYED: OnceCell<Switch> = const { OnceCell::new() };
}

/// What a stopped job unwinds with.
#[derive(Debug)]
pub struct Stopped;

#[derive(Clone, Debug, Default)]
pub struct Switch(Arc<AtomicBool>);

impl Switch {
    /// Puts this thread under the switch for the rest of its life, unless it is under one already.
    pub fn obey(&self) {
        OBEYED.with(|obeyed| _ = obeyed.set(self.clone()));
    }

    pub fn press(&self) {
        if !self.0.swap(true, Relaxed) {
            PRESSED.fetch_add(1, Relaxed);
        }
    }

    /// Lets the threads take another job.
    pub fn release(&self) {
        if self.0.swap(false, Relaxed) {
            PRESSED.fetch_sub(1, Relaxed);
        }
    }
}

/// Whether this thread's job is to stop.
#[inline]
pub fn requested() -> bool {
    PRESSED.load(Relaxed) > 0 && own_switch_is_pressed()
}

/// Unwinds if this thread's job is to stop.
#[inline]
pub fn check() {
    if requested() {
        unwind();
    }
}

#[cold]
fn own_switch_is_pressed() -> bool {
    OBEYED.with(|obeyed| obeyed.get().is_some_and(|switch| switch.0.load(Relaxed)))
}

#[cold]
fn unwind() -> ! {
    std::panic::resume_unwind(Box::new(Stopped))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_switch_stops_its_own_threads_and_only_while_pressed() {
        let run_under = |switch: &Switch| {
            let switch = switch.clone();
            std::thread::spawn(move || (switch.obey(), check())).join()
        };
        let (ours, theirs) = (Switch::default(), Switch::default());
        ours.press();
        assert!(run_under(&ours).unwrap_err().is::<Stopped>());
        assert!(run_under(&theirs).is_ok());
        ours.release();
        assert!(run_under(&ours).is_ok());
    }
}
