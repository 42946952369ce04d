//! Verilog as text: enough of its syntax to find places to edit, and the edits themselves.

mod edits;
mod outline;
mod parser;
mod tokens;

pub(super) use edits::Edits;
pub(super) use outline::{Assignment, Case, Context, Declaration, Instance, Outline, Process, Timing};
pub(super) use parser::outlines;
pub use tokens::included_files;
pub(super) use tokens::{Source, Tokens, names_in};
