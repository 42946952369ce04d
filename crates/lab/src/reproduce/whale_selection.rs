//! `whale-selection`.
