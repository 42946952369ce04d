//! Standard output and error, progress bars and signals.

mod bar;
mod caller;
pub mod interrupt;
mod streams;

pub use caller::Terminal;
pub use streams::{COULD_NOT_RUN, print, printed, tell};
