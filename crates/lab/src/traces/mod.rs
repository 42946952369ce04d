//! Simulated power and EM traces.
