//! What a netlist's wiring says about it, with no regard to names.

mod controls;
mod problems;
mod scoap;
pub mod summary;

pub use controls::{Clock, Controls, Reset, ScanChain, ScanEnable};
pub use problems::{Problem, ProblemKind, problems};
pub use scoap::{Access, Scoap};
