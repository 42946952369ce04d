//! Simulated ring-oscillator readings, and attacks on the detectors that judge them.

mod demo;
mod evasion;
mod physics;
pub mod real;
mod simulate;
mod trojan;

pub use demo::demo_lot;
pub use evasion::{Hidden, ScreenAttack, attack_screen};
pub use simulate::{Counter, Plan, Simulated, simulate};
pub use trojan::{Trojan, TrojanPlan};
