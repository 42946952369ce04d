//! The few things that every other crate shares: the [`Verdict`] and its [`FalseAlarmRate`], the wording of lists
//! and counts, [`Moments`], the envelope of [`stored`] files, and the choice of vector instructions. It knows nothing of
//! chips, gates or learning.
//!
//! ```
//! use laocoon_core::{counted, first_few};
//!
//! assert_eq!(first_few(["ro1", "ro2", "ro3", "ro4"], 2), "ro1, ro2 and 2 more");
//! assert_eq!(first_few(["ro1", "ro2"], 2), "ro1, ro2");
//! assert_eq!([counted(1, "ring"), counted(4, "ring")], ["1 ring", "4 rings"]);
//! ```

mod diagnostic;
pub mod inputs;
mod moments;
mod provenance;
pub mod stop;
pub mod stored;
pub mod text;
mod verdict;
mod wording;

pub use diagnostic::{Coded, Reason, Setting, Spelling, Warnings, spelled};
pub use moments::Moments;
pub use provenance::{InputFile, Provenance};
pub use verdict::{FalseAlarmRate, Verdict};
pub use wording::{counted, first_few};

/// Runs `body`, and what it inlines, with the widest vector instructions that the processor has.
///
/// Taking `body` as `FnOnce` spares it a shim, which would be compiled for the oldest instruction set.
/// Every heavy loop comes through here, so this is also where a job [stops](stop).
#[inline(always)]
pub fn vectorised<R>(body: impl FnOnce() -> R) -> R {
    stop::check();
    pulp::Arch::new().dispatch(body)
}

/// [`vectorised()`] on an expression, which is compiled for each instruction set.
#[macro_export]
macro_rules! vectorised {
    ($body:expr) => {
        $crate::vectorised(
            #[inline(always)]
            || $body,
        )
    };
}
