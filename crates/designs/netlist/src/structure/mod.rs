//! What a netlist's wiring says about it, with no regard to names.

mod connectivity;
mod controls;
mod problems;
mod scoap;

pub use connectivity::{Connectivity, PinRef};
pub use controls::{Clock, Controls, Reset, ScanChain, ScanEnable};
pub use problems::{Problem, ProblemKind, problems};
pub use scoap::{Access, Scoap};
