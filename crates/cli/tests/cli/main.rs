//! Runs the real binary in a fresh folder, as a user would.

mod designs;
mod learning;
mod neural;
mod traces;
mod workspace;
