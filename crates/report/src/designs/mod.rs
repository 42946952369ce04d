//! Reports on netlists and libraries.
