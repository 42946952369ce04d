//! Simulated ring-oscillator readings, and attacks on the detectors that judge them.

mod demo;
mod physics;
mod simulate;
mod trojan;

pub use demo::demo_lot;
pub use simulate::{Counter, Plan, PlanError, Simulated, simulate};
pub use trojan::{Trojan, TrojanPlan};
