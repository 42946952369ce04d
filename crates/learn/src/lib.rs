//! Classical learning on plain matrices.
