//! The word-level check, which finds the Trojans that people write.
//!
//! It holds each rare condition and each control register off in turn, and sees what the design then does without. A
//! feature leaves a loss behind, and a Trojan none. A learned model ranks what is found. A netlist's words are
//! recovered from its gates first.

mod activity;
mod analysis;
mod candidates;
mod check;
mod comparisons;
mod describe;
mod dormant;
mod effects;
mod examine;
mod features;
mod flow;
mod gates;
mod graph;
mod liveness;
mod loops;
mod machines;
mod model;
mod parts;
mod ranking;
mod rarity;
mod recovery;
mod registers;
mod reset;
mod sieve;
mod source;
mod tie_off;
pub mod training;
mod view;

pub(super) use check::WordLevelModel;
pub(super) use graph::{Kind, Role};
pub(super) use view::{Carrier, WordView};
