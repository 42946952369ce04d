//! Simulators, Trojan insertion, attacks and reproductions.
