//! Simulators, Trojan insertion, attacks and reproductions.

pub use laocoon_insert as insert;
mod random;
pub mod reproduce;
pub mod rings;
pub mod traces;
