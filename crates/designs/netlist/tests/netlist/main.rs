//! Tests through the crate's public interface.

mod cells;
mod delivery;
mod formats;
mod fpga;
mod fuzz;
mod hidden;
mod liberty;
mod lowering;
mod other_formats;
mod support;
mod verilog;
mod words;
mod writer;
