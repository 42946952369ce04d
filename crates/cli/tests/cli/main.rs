//! Runs the real binary in a fresh folder, as a user would.

mod designs;
mod learning;
mod neural;
mod screen;
mod traces;
mod workspace;
