//! Runs the real binary in a fresh folder, as a user would.

mod designs;
mod learning;
mod workspace;
