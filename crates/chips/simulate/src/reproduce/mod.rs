//! The papers' experiments, run again.

pub mod attention_networks;
pub mod gainesis;
pub mod golden_free_rings;
pub mod supervised_rings;
pub mod whale_selection;
