//! Verilog out: the design, and models of its cells.

mod design;
mod models;
mod names;
mod writer;

pub use names::identifier;
pub use writer::{VerilogWriter, write_list};
