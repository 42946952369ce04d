//! `gainesis`.
