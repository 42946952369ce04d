//! Runs the real binary in a fresh folder, as a user would.

mod bad_days;
mod deliveries;
mod designs;
mod golden_free;
mod learning;
mod neural;
mod outputs;
mod scan;
mod scan_training;
mod screen;
mod signoff;
mod traces;
mod workspace;
