//! Tests through the crate's public interface.

mod metrics;
mod simulate;
mod structure;
#[path = "../../../netlist/tests/netlist/support.rs"]
#[expect(dead_code, reason = "the readers' tests use the rest")]
mod support;
