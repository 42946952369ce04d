//! Tests through the crate's public interface.

mod cells;
mod figures;
mod formats;
mod fuzz;
mod liberty;
mod lowering;
mod simulate;
mod structure;
mod support;
mod verilog;
mod words;
mod writer;
