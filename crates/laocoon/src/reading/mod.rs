//! The options that say how to read each kind of input.

pub mod designs;
pub mod golden;
pub mod tables;
pub mod traces;
