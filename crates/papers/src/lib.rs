//! Five published experiments, run again: each module gives its paper's tables beside ours, and lays them out.
//!
//! The papers draw on both chips and designs, so this crate stands above both. [`netlist_power`] joins the two: it
//! lets the trace simulator record a real netlist.

pub mod attention_networks;
mod error;
pub mod gainesis;
pub mod golden_free_rings;
pub mod netlist_power;
pub mod supervised_rings;
mod warning;
pub mod whale_selection;

pub use error::{Error, Fault};
pub use warning::Warning;
