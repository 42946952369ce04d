//! The papers' experiments, run again.

pub mod supervised_rings;
