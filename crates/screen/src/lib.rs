//! Verdicts on chips.
