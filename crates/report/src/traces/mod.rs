//! Reports on traces.
