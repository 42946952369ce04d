//! Tests through the crate's public interface.

mod cells;
mod formats;
mod fuzz;
mod liberty;
mod lowering;
mod support;
mod verilog;
mod words;
mod writer;
