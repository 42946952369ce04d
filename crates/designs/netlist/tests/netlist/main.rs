//! Tests through the crate's public interface.

mod cells;
mod formats;
mod fpga;
mod fuzz;
mod liberty;
mod lowering;
mod other_formats;
mod support;
mod verilog;
mod words;
mod writer;
