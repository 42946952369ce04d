//! `attention-networks`.
