//! Verdicts from power and EM traces.
