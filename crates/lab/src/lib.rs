//! Simulators, Trojan insertion, attacks and reproductions.

pub mod insert;
pub mod reproduce;
pub mod rings;
pub mod traces;
