//! Simulators, Trojan insertion, attacks and reproductions.

pub mod insert;
mod random;
pub mod reproduce;
pub mod rings;
pub mod traces;
